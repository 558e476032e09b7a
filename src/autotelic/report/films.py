"""Replaying experiments as GIF or MP4."""

import math
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autotelic.errors import InputError
from autotelic.measures.species import Travellers, travellers
from autotelic.report.formats import looped
from autotelic.report.gallery import coloured
from autotelic.storage.durable import replace_file
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import automaton_of
from autotelic.worlds.lenia import Lenia
from autotelic.worlds.lenia.simulation import film
from autotelic.worlds.torus import centred, cropped, occupied

Frames = Iterable[NDArray[np.uint8]]
_RATE, _LEAST_SIDE, _MOST_CELLS = 25, 256, 2**28
_TILE, _ACROSS, _MOST_SPECIES, _EVERY = 96, 8, 24, 3


def replay(run: StoredRun, what: str, out: Path | None, frames: int | None) -> Place:
    """Write a film of one row, or of `travellers`: one of each species. Returns where it is."""
    world = automaton_of(run)
    if not hasattr(world, "film"):
        raise InputError(f"a run of {run.settings['recipe']} can't be replayed: it has no film")
    row = None if what == "travellers" else run.row(what)
    file = out or run.folder.report.with_name(f"{what}.gif" if row is None else f"row-{row}.gif")
    if file.suffix.lower() not in (".gif", ".mp4"):
        raise InputError(f"--out must end in .gif or .mp4, not {file.name}")
    most = _MOST_CELLS // max(world.schema.observation.itemsize, _LEAST_SIDE**2)
    most //= _EVERY if row is None else 1
    usual = 60 if row is None else run.settings.get(f"{run.settings['recipe']}.frames", 1)
    if (frames or usual) > most:
        raise InputError(f"this film may have {most} frames, not {frames or usual}: set --frames")
    if row is None:
        pictures = parade(run, travellers(run), frames or usual)
    else:
        pictures = world.film(run.records("params", world.schema.params, row, row + 1)[0], frames)
    content = gif(pictures) if file.suffix.lower() == ".gif" else _mp4(pictures)
    replace_file(file, content)
    return file


def parade(run: StoredRun, found: Travellers, frames: int) -> Frames:
    """Return a mosaic of the founders' journeys."""
    if not (count := min(len(found.species), _MOST_SPECIES)):
        raise InputError(f"{run.folder.path} has no lasting travellers")
    across, step = min(_ACROSS, count), _TILE + 2
    mosaic = np.full((frames, math.ceil(count / across) * step, across * step), 40, np.uint8)
    for i, tiles in enumerate(journeys(run, found, frames)):
        top, left = (1 + step * place for place in divmod(i, across))
        mosaic[:, top : top + _TILE, left : left + _TILE] = tiles
    return mosaic


def journeys(run: StoredRun, found: Travellers, frames: int) -> Iterator[list[NDArray[np.uint8]]]:
    """Yield the founder of each of the first species, as it travels on from its stored state."""
    world = cast(Lenia, automaton_of(run))
    founders = np.array([rows[0] for rows in found.species[:_MOST_SPECIES]])
    for row, params in zip(
        founders, run.take("params", world.schema.params, founders), strict=True
    ):
        state = centred(cropped(run["observation"][row]), run["observation"].shape[1]) / 255
        states = film(state.astype(np.float32), world.rule(params), _EVERY * (frames - 1))
        yield list(_wrapped(states[::_EVERY]))


def _wrapped(states: Iterable[NDArray[Any]]) -> Iterator[NDArray[np.uint8]]:
    """Show each state on a tile, which the pattern leaves on one side and enters on the other."""
    tile, place, before = np.zeros((_TILE, _TILE), np.uint8), np.full(2, _TILE / 2), None
    for state in states:
        cells = np.rint(255 * state).astype(np.uint8)
        starts = np.array([occupied(cells.max(axis=axis))[0] for axis in (1, 0)])
        body, size = cropped(cells), len(cells)
        place = (
            place - np.divide(body.shape, 2)
            if before is None
            else place + (starts - before + size // 2) % size - size // 2
        )
        before, tile = starts, np.zeros_like(tile)
        ys, xs = ((int(at) + np.arange(n)) % _TILE for at, n in zip(place, body.shape, strict=True))
        tile[np.ix_(ys, xs)] = body
        yield tile


def _pictures(frames: Frames, least: int = _LEAST_SIDE) -> Iterator[Image.Image]:
    for frame in frames:
        zoom = max(1, least // max(frame.shape))
        yield coloured(frame.repeat(zoom, axis=0).repeat(zoom, axis=1))


def gif(frames: Frames, least: int = _LEAST_SIDE) -> bytes:
    """Return frames as a GIF that loops. Small ones are enlarged toward `least` pixels."""
    return looped(_pictures(frames, least), 1000 // _RATE)


def _mp4(frames: Frames) -> bytes:
    import av

    with av.open(file := BytesIO(), "w", "mp4") as video:
        stream = video.add_stream("libx264", _RATE, {"crf": "18"})
        for i, picture in enumerate(_pictures(frames)):
            if i == 0:  # Its colour format needs even sides.
                stream.width, stream.height = (side + side % 2 for side in picture.size)
            video.mux(stream.encode(av.VideoFrame.from_image(picture.convert("RGB"))))
        video.mux(stream.encode())
    return file.getvalue()
