"""Another run as a source: its observations, captioned from their measurements.

A word such as `small` or `fast` says in which third of its kind, in that run, a pattern lies.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from autotelic.errors import InputError
from autotelic.storage.reader import StoredRun
from autotelic.worlds.automata.settings import rule_name
from autotelic.worlds.footage.items import Item, Scene, Size
from autotelic.worlds.footage.stills import fitted
from autotelic.worlds.pictures import as_bytes

ROW = "row "
"""How the origin of such an item starts."""
_READ_TOGETHER = 200


def run_items(run: StoredRun) -> list[Item]:
    """Return an item for each experiment that did not fail."""
    if not run.count or "observation" not in run:
        raise InputError(f"memory.source={run.folder.path} is a run that has no observations")
    run.verify()
    stored, name = run["observation"], run.folder.path.name
    rows = np.flatnonzero(run["failed"][:] == 0) if "failed" in run else np.arange(run.count)
    if not len(rows):
        raise InputError(f"memory.source={run.folder.path} is a run whose experiments all failed")
    if stored.ndim > 2:
        look = partial(_grey, stored, run.attributes.get("world", {}).get("outcome_bounds"))
        captions = _lenia(run) if "traveller" in run else _textures(run, look)
        scenes = [partial(_picture, look, row) for row in rows.tolist()]
        captions = [captions[row] for row in rows]
    else:
        points = stored[:].reshape(run.count, -1)[rows][:, [0, min(1, stored.shape[-1] - 1)]]
        points = (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-12)
        heights = _thirds(points[:, 1], ("low", "level", "high"))
        captions = _joined(heights, _thirds(points[:, 0], ("left", "middle", "right")), "point")
        scenes = [partial(_dot, *point) for point in points.tolist()]
    return [
        Item(caption, name, f"{ROW}{row}", scene)
        for row, caption, scene in zip(rows.tolist(), captions, scenes, strict=True)
    ]


def _lenia(run: StoredRun) -> list[str]:
    from autotelic.worlds.lenia.motion import LEAST_SPEED

    kinds = np.array(["dead", "animal", "pattern", "traveller"])
    kinds = kinds[np.where(run["traveller"][:], 3, run["label"][:])]
    volume, density, speed = (run[x][:] for x in ("features/volume", "features/density", "speed"))
    motion = np.where(speed >= LEAST_SPEED, "drifting", np.where(kinds == "animal", "still", ""))
    pace = _thirds(speed, ("slow", "steady", "fast"), kinds)
    captions = _joined(
        _thirds(volume, ("small", "medium", "large"), kinds),
        np.where(kinds == "traveller", pace, motion),
        _thirds(density, ("faint", "soft", "dense"), kinds),
        kinds,
    )
    dead = np.where(volume < 0.5, "dead empty world", "dead full world")
    return np.where(kinds == "dead", dead, captions).tolist()


def _textures(run: StoredRun, look: Any) -> list[str]:
    measured = []
    for first in range(0, run.count, _READ_TOGETHER):
        grey = look(slice(first, first + _READ_TOGETHER)).astype(np.int16)
        axes = tuple(range(1, grey.ndim))
        measured.append([grey.mean(axes), np.abs(np.diff(grey, axis=2)).mean(axes)])
    brightness, detail = np.concatenate(measured, axis=1)
    rules = [""] * run.count
    if "params/rule" in run:
        name = rule_name if run.settings["recipe"] == "life" else str
        rules = [f"of rule {name(rule)}" for rule in run["params/rule"][:].tolist()]
    return _joined(
        _thirds(brightness, ("dark", "dim", "bright")),
        _thirds(detail / (brightness + 1e-9), ("smooth", "coarse", "fine")),
        "pattern",
        rules,
    )


def _thirds(values: NDArray[Any], names: Sequence[str], kinds: Any = 0) -> NDArray[np.str_]:
    places, kinds = np.zeros(len(values), int), np.broadcast_to(kinds, len(values))
    for kind in np.unique(kinds):
        peers = values[kinds == kind]
        low, high = np.quantile(peers, [1 / 3, 2 / 3])
        places[kinds == kind] = 1 + (peers > high) - (peers < low)
    return np.array(names)[places]


def _joined(*columns: Any) -> list[str]:
    return [" ".join(filter(None, row)) for row in zip(*np.broadcast_arrays(*columns), strict=True)]


def _grey(stored: Any, bounds: Any, rows: slice) -> NDArray[np.uint8]:
    return as_bytes(stored[rows], bounds and np.array(bounds))


def _picture(look: Any, row: int, size: Size) -> Scene:
    values = look(slice(row, row + 1))[0]
    colours = values if values.shape[2:] in ((), (3,)) else values[..., 0]
    return Scene(fitted(Image.fromarray(colours), size))


def _dot(x: float, y: float, size: Size) -> Scene:
    canvas = Image.new("L", (240, 240), 255)
    ImageDraw.Draw(canvas).circle((20 + 200 * x, 220 - 200 * y), 18, fill=0)
    return Scene(fitted(canvas, size))
