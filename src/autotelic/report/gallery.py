"""Choosing and drawing the observations of a run whose outcomes are pictures."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored
from autotelic.worlds.pictures import as_bytes
from autotelic.worlds.torus import centred, cropped
from autotelic.worlds.world import observations

PALETTE = colormaps["magma"](np.arange(256), bytes=True)[:, :3].tobytes()
_TILE, _GAP, _HEADING, _ACROSS = 128, 4, 24, 8
_COMPARED, _LEAST_VIEW = 1000, 32


def classes(run: StoredRun, start: int, stop: int) -> Iterator[tuple[str, NDArray[np.int64]]]:
    """Yield the name and the rows of each class, the dead (0) last; or all that did not fail."""
    if "label" not in run:
        yield "outcomes", run.usable(start, stop)
        return
    labels, names = run["label"][start:stop], list(enumerate(run.attributes["classes"]))
    for label, name in names[1:] + names[:1]:
        yield name, start + np.flatnonzero(labels == label)


def as_pictures(run: StoredRun, outcomes: NDArray[Any]) -> NDArray[np.uint8]:
    """Return some of a run's outcomes or observations as grey or colour pictures."""
    bounds = run.attributes.get("world", {}).get("outcome_bounds")
    pictures = as_bytes(observations(outcomes), bounds and np.array(bounds))
    return pictures[..., 0] if pictures.shape[3:] == (1,) else pictures


def draw(run: StoredRun, rows: NDArray[np.int64], side: int) -> Iterator[Image.Image]:
    """Yield the observation of each row in colour, scaled to fit a square of `side` pixels."""
    for first in range(0, len(rows), _ACROSS):
        for picture in as_pictures(run, run["observation"].oindex[rows[first : first + _ACROSS]]):
            yield _fitted(picture, side)


def thumbnail(picture: NDArray[np.uint8], side: int, *, torus: bool) -> Image.Image:
    """Return a picture in colour. On a torus it closes in on a pattern with space around it."""
    if torus and (width := max((body := cropped(picture)).shape)) < len(picture):
        picture = centred(body, min(len(picture), max(_LEAST_VIEW, width + width // 4)))
    return _fitted(picture, side)


def _fitted(picture: NDArray[np.uint8], side: int) -> Image.Image:
    scale = side / max(picture.shape[:2])
    height, width = (max(1, round(scale * length)) for length in picture.shape[:2])
    return coloured(
        np.array(Image.fromarray(picture).resize((width, height), Image.Resampling.BOX))
    )


def roams(run: StoredRun) -> bool:
    """Whether a run's patterns may lie anywhere on a torus. An elementary one's rows are time."""
    return explored(run).schema.torus and run.settings["recipe"] != "elementary"


def coloured(values: NDArray[np.uint8]) -> Image.Image:
    """Return a picture; a grey one gets a colour scale whose brightness keeps its order."""
    picture = Image.fromarray(values)
    if picture.mode == "L":
        picture.putpalette(PALETTE)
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
    if run.settings["recipe"] == "lenia":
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
