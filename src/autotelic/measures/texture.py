"""Descriptors of texture and shape, for any picture on a torus. Each has a fixed range."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from autotelic.worlds.torus import cropped

RANGES = {
    "area": (1, 5),  # log10 of the cells above a quarter of the brightest.
    "pieces": (0, 3),  # log10 of the connected pieces that they make.
    "holes": (0, 3),  # log10 of one more than the holes in those.
    "raggedness": (0, 3),  # log10 of perimeter² over 16 × area, which is 0 for a square.
    "greys": (0, 4),  # The entropy of their values, in 16 levels.
    "elongation": (0, 1),  # 1 less the ratio of their short axis to their long one.
    "grain": (0, 1),  # How far the gradients share one direction.
    "symmetry": (0, 1),  # The overlap with itself after half a turn.
}


def describe(picture: NDArray[np.uint8]) -> list[float]:
    """Return the descriptors in the order of `RANGES`; all NaN for a blank picture."""
    if picture.min() == picture.max():
        return [math.nan] * len(RANGES)
    mask = picture > picture.max() // 4
    area = int(np.count_nonzero(mask))
    edges = sum(np.count_nonzero(mask != np.roll(mask, 1, axis)) for axis in (0, 1))
    levels = np.bincount(picture[mask] >> 4) / area
    levels = levels[levels > 0]

    shape = cropped(mask)
    pieces, holes = ndimage.label(shape)[1], ndimage.label(~np.pad(shape, 1), np.ones((3, 3)))[1]
    rows, columns = shape.sum(axis=1), shape.sum(axis=0)
    y, x = (np.arange(len(sums)) - np.arange(len(sums)) @ sums / area for sums in (rows, columns))
    mixed = y @ shape.astype(np.float32) @ x
    short, long = np.linalg.eigvalsh([[y**2 @ rows, mixed], [mixed, x**2 @ columns]]) + area / 12

    grey = picture.astype(np.float32)
    dy, dx = ((np.roll(grey, 1, axis) - np.roll(grey, -1, axis)).ravel() for axis in (0, 1))
    yy, xx, xy = float(dy @ dy), float(dx @ dx), float(dy @ dx)
    return [
        math.log10(area),
        math.log10(pieces),
        math.log10(holes),
        math.log10(max(1, edges**2 / (16 * area))),
        float(-levels @ np.log2(levels)),
        1 - math.sqrt(short / long),
        math.hypot(yy - xx, 2 * xy) / (yy + xx + 1e-9),
        np.count_nonzero(shape & shape[::-1, ::-1]) / area,
    ]
