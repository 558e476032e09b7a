"""The five hand-made features of a pattern (Reinke et al. 2020)."""

import math

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled
from autotelic.worlds.lenia.rollout import Rollout

NAMES = ("mass", "volume", "density", "asymmetry", "centredness")
BOUNDS = ((0, 1), (0, 1), (0, 1), (-1, 1), (0, 1))
_TRACE = 1e-4  # A cell, or a whole frame, at or below this counts as empty.


def measure(rollout: Rollout) -> tuple[float, float, float, float, float]:
    """Return the features in the order of `NAMES`. Asymmetry is NaN if nothing moved."""
    return _measure(rollout.last, *_track(rollout.rows), *_track(rollout.columns))


@compiled
def _track(sums: NDArray[np.float32]) -> tuple[int, float]:
    """Keep the centroid in the middle along one axis, from frame to frame.

    Returns the roll of the last frame, and how far from the middle that left its centroid.
    """
    size = sums.shape[1]
    middle = (size - 1) / 2
    shift, roll, offset = 0.0, 0, 0.0
    for turn in range(len(sums) + 1):  # The first frame is read twice: once to find the start.
        frame = max(0, turn - 1)
        roll = int(shift) % size
        mass = moment = 0.0
        for i in range(size):
            value = np.float64(sums[frame, i])
            mass += value
            moment += value * (i + roll if i + roll < size else i + roll - size)
        offset = moment / mass - middle if mass > 0 else 0.0
        shift -= offset
    return roll, offset


@compiled
def _measure(
    frame: NDArray[np.float32], roll_y: int, offset_y: float, roll_x: int, offset_x: float
) -> tuple[float, float, float, float, float]:
    height, width = frame.shape
    middle_y, middle_x = (height - 1) / 2, (width - 1) / 2
    corner = math.floor(math.hypot(middle_y, middle_x))
    mass = side = central = 0.0
    volume = 0
    for y in range(height):
        dy = (y + roll_y) % height - middle_y
        for x in range(width):
            value = np.float64(frame[y, x])
            if value > 0:
                dx = (x + roll_x if x + roll_x < width else x + roll_x - width) - middle_x
                mass += value
                volume += 1 if value > _TRACE else 0
                side += value * (offset_y * (x - middle_x) < offset_x * (y - middle_y))
                central += value * (corner - math.floor(math.sqrt(dy * dy + dx * dx))) ** 2
    return (
        mass / frame.size,
        volume / frame.size,
        mass / volume if volume else 0.0,
        2 * side / mass - 1 if offset_y or offset_x else math.nan,
        central / corner**2 / mass if mass > _TRACE else 1.0,
    )
