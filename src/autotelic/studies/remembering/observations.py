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
from autotelic.storage.commit import CAMERAS
from autotelic.storage.reader import StoredRun
from autotelic.worlds.automata.settings import rule_name
from autotelic.worlds.footage.items import Item, Reader, Scene, Size, dealt
from autotelic.worlds.footage.stills import fitted
from autotelic.worlds.pictures import as_bytes

_READ_TOGETHER = 200
_LIGHTS, _HEIGHTS = ("dark", "dim", "bright"), ("low", "level", "high")
_SIDES = ("left", "middle", "right")


def run_items(run: StoredRun) -> list[Item]:
    """Return an item for each experiment that did not fail, or each frame that is still held."""
    cameras = run.attributes.get("cameras", [])
    if not run.count or not (cameras or "observation" in run):
        raise InputError(f"memory.source={run.folder.path} is a run that has no observations")
    run.verify()
    if cameras:
        return dealt([_frames(run, camera, len(cameras) > 1) for camera in cameras])
    stored = run["observation"]
    rows = run.usable()
    if not len(rows):
        raise InputError(f"memory.source={run.folder.path} is a run whose experiments all failed")
    if stored.ndim > 2:
        look = partial(_grey, stored, run.attributes.get("world", {}).get("outcome_bounds"))
        captions = _lenia(run) if "traveller" in run else _textures(run, look)
        scenes = [partial(_picture, look, row) for row in rows.tolist()]
        captions = [captions[row] for row in rows]
    else:
        points = (
            stored[:].reshape(run.count, -1)[rows].take([0, 1], axis=1, mode="clip").astype(float)
        )
        points = (points - points.min(axis=0)) / (np.ptp(points, axis=0) + 1e-12)
        captions = _joined(_thirds(points[:, 1], _HEIGHTS), _thirds(points[:, 0], _SIDES), "point")
        scenes = [partial(_dot, *point) for point in points.tolist()]
    return _items(run, "", rows, captions, scenes)


def _items(
    run: StoredRun, camera: str, rows: NDArray[Any], captions: list[str], scenes: Sequence[Reader]
) -> list[Item]:
    """A row is known by its run's id: runs may share a name, and captions change as a run grows."""
    name, known = run.folder.path.name, f"{run.attributes['id']}/{camera}"
    where = f"{camera} in {name}" if camera else name
    return [
        Item(caption, name, f"row {row} of {where}", scene, f"{known}/{row}")
        for row, caption, scene in zip(rows.tolist(), captions, scenes, strict=True)
    ]


def _frames(run: StoredRun, camera: str, named: bool) -> list[Item]:
    group = f"{CAMERAS}{camera}"
    if not (span := run.commit.span(f"{group}/frame")):
        return []
    held, rows = slice(span.start, span.stop), np.array(span)
    whole = run[f"{group}/keep"][held] | (rows >= run.commit.extents[group]["thinned"])
    pan, tilt, alarms, alerts = (
        run[f"{group}/{name}"][held][whole] for name in ("pan", "tilt", "alarms", "alerts")
    )
    look = partial(_grey, run[f"{group}/frame"], None)
    captions = _joined(
        _thirds(_measured(look, span)[0][whole], _LIGHTS),
        _bands(tilt, _HEIGHTS),
        _bands(pan, _SIDES),
        np.select([alerts > 0, alarms > 0], ["alert", "alarm"], "view"),
        f"from {camera}" if named else "",
    )
    scenes = [partial(_picture, look, row) for row in rows[whole].tolist()]
    return _items(run, camera, rows[whole], captions, scenes)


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


def _measured(look: Any, rows: range) -> NDArray[np.float64]:
    """Return the brightness of each picture, and its detail."""
    measured = []
    for first in rows[::_READ_TOGETHER]:
        grey = look(slice(first, min(first + _READ_TOGETHER, rows.stop))).astype(np.int16)
        axes, steps = tuple(range(1, grey.ndim)), np.diff(grey, axis=2, prepend=grey[:, :, :1])
        measured.append([grey.mean(axes), np.abs(steps).mean(axes)])
    return np.concatenate(measured, axis=1)


def _textures(run: StoredRun, look: Any) -> list[str]:
    brightness, detail = _measured(look, range(run.count))
    rules = [""] * run.count
    if "params/rule" in run:
        name = rule_name if run.settings["recipe"] == "life" else str
        rules = [f"of rule {name(rule)}" for rule in run["params/rule"][:].tolist()]
    return _joined(
        _thirds(brightness, _LIGHTS),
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


def _bands(angles: NDArray[Any], names: Sequence[str]) -> NDArray[np.str_]:
    """Thirds of the range, since a camera may spend most of its frames on one direction."""
    offsets, sixth = angles - (angles.min() + angles.max()) / 2, max(np.ptp(angles) / 6, 1)
    return np.array(names)[1 + (offsets > sixth) - (offsets < -sixth)]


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
