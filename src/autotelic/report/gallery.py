"""Choosing and drawing the observations of a run whose outcomes are pictures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont, ImageOps

from autotelic.storage.reader import StoredRun
from autotelic.worlds.pictures import as_bytes

_PALETTE = colormaps["magma"](np.arange(256), bytes=True)[:, :3].tobytes()
_TILE, _GAP, _HEADING, _ACROSS = 128, 4, 24, 8
_COMPARED = 1000


def classes(run: StoredRun, start: int, stop: int) -> Iterator[tuple[str, NDArray[np.int64]]]:
    """Yield the name and the rows of each class, the dead (0) last; or all that did not fail."""
    if "label" not in run:
        rows = np.arange(start, stop)
        yield "outcomes", rows[run["failed"][start:stop] == 0] if "failed" in run else rows
        return
    labels, names = run["label"][start:stop], list(enumerate(run.attributes["classes"]))
    for label, name in names[1:] + names[:1]:
        yield name, start + np.flatnonzero(labels == label)


def draw(run: StoredRun, rows: NDArray[np.int64], side: int) -> Iterator[Image.Image]:
    """Yield the observation of each row in colour, scaled to fit a square of `side` pixels."""
    bounds = run.attributes.get("world", {}).get("outcome_bounds")
    for first in range(0, len(rows), _ACROSS):
        observations = run["observation"].oindex[rows[first : first + _ACROSS]]
        for values in as_bytes(observations, bounds and np.array(bounds)):
            picture = Image.fromarray(values[..., 0] if values.shape[2:] == (1,) else values)
            yield coloured(np.array(ImageOps.contain(picture, (side, side), Image.Resampling.BOX)))


def coloured(values: NDArray[np.uint8]) -> Image.Image:
    """Return a picture; a grey one gets a colour scale whose brightness keeps its order."""
    picture = Image.fromarray(values)
    if picture.mode == "L":
        picture.putpalette(_PALETTE)
    return picture


def varied(points: NDArray[Any], count: int) -> list[int]:
    """Return up to `count` different rows of `points`, each the furthest from those before it."""
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-12)
    chosen = [int(np.argmin((points**2).sum(axis=1)))]
    distance = np.full(len(points), np.inf)
    while len(chosen) < count:
        distance = np.minimum(distance, ((points - points[chosen[-1]]) ** 2).sum(axis=1))
        if distance.max() == 0:
            break
        chosen.append(int(distance.argmax()))
    return chosen


def most_varied(run: StoredRun, rows: NDArray[np.int64], count: int) -> NDArray[np.int64]:
    """Return up to `count` of these rows that look unlike each other."""
    if not len(rows):
        return rows
    if "features" in run:
        names = ("mass", "volume", "density", "centredness")
        looks = np.stack([run[f"features/{name}"][:][rows] for name in names], axis=1)
    else:
        rows = rows[:: 1 + len(rows) // _COMPARED]
        greys = (np.array(picture.convert("L"), float) for picture in draw(run, rows, 64))
        looks = np.array([(g.mean(), g.std(), abs(np.diff(g.ravel())).mean()) for g in greys])
    return rows[varied(looks, count)]


def contact_sheet(run: StoredRun, start: int, stop: int) -> Image.Image:
    """Return one picture with a line of observations for each class, from these rows."""
    found, line = list(classes(run, start, stop)), _HEADING + _TILE + _GAP
    sheet = Image.new("RGB", (_ACROSS * (_TILE + _GAP) + _GAP, len(found) * line), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for i, (name, rows) in enumerate(found):
        heading = f"{name}: {len(rows)} of rows {start} to {stop - 1}"
        pen.text((_GAP, i * line + _GAP), heading, "black", font)
        for j, picture in enumerate(draw(run, rows[-_ACROSS:], _TILE)):
            sheet.paste(picture, (_GAP + j * (_TILE + _GAP), i * line + _HEADING))
    return sheet
