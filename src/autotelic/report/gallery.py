"""Choosing and drawing patterns."""

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from autotelic.storage.reader import StoredRun

_PALETTE = colormaps["magma"](np.arange(256), bytes=True)[:, :3].tobytes()
_TILE, _GAP, _HEADING, _ACROSS = 128, 4, 24, 8


def classes_in_order(run: StoredRun) -> list[tuple[int, str]]:
    """Return each label and its name, with the dead (0) last."""
    classes = list(enumerate(run.attributes.get("classes", [])))
    return classes[1:] + classes[:1]


def draw(observation: NDArray[np.uint8], side: int) -> Image.Image:
    """Return a pattern in colour, scaled to `side` pixels."""
    picture = Image.fromarray(observation).resize((side, side), Image.Resampling.BOX)
    picture.putpalette(_PALETTE)
    return picture


def varied(points: NDArray[np.floating], count: int) -> list[int]:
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


def contact_sheet(run: StoredRun, start: int, stop: int) -> Image.Image:
    """Return one picture with a line of patterns for each class, from these rows."""
    labels, classes = run["label"][start:stop], classes_in_order(run)
    line = _HEADING + _TILE + _GAP
    sheet = Image.new("RGB", (_ACROSS * (_TILE + _GAP) + _GAP, len(classes) * line), "white")
    pen, font = ImageDraw.Draw(sheet), ImageFont.load_default(14)
    for i, (label, name) in enumerate(classes):
        rows = start + np.flatnonzero(labels == label)
        heading = f"{name}: {len(rows)} of rows {start} to {stop - 1}"
        pen.text((_GAP, i * line + _GAP), heading, "black", font)
        for j, observation in enumerate(run["observation"].oindex[rows[-_ACROSS:]]):
            sheet.paste(draw(observation, _TILE), (_GAP + j * (_TILE + _GAP), i * line + _HEADING))
    return sheet
