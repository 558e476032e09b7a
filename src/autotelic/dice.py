"""Random numbers for each row in compiled code, where seeding numpy would cost more than the row.

This is SplitMix64 (Steele, Lea and Flood 2014). Its state is an array of one word.
"""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import inner

Dice = NDArray[np.uint64]
_STEP = np.uint64(0x9E3779B97F4A7C15)
_QUANTILES = np.array([NormalDist().inv_cdf((i + 0.5) / 2049) for i in range(2049)])


@inner
def _mix(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inner
def roll(key: int, row: int) -> Dice:
    """Return the dice of one row."""
    return np.full(1, _mix(np.uint64(key) + np.uint64(row) * _STEP))


@inner
def uniform(dice: Dice) -> float:
    """Draw from [0, 1)."""
    dice[0] += _STEP
    return float(np.int64(_mix(dice[0]) >> np.uint64(11))) * 2.0**-53


@inner
def below(dice: Dice, count: int) -> int:
    """Draw from 0 .. count - 1."""
    return int(uniform(dice) * count)


@inner
def two_normals(dice: Dice) -> tuple[float, float]:
    """Draw two independent standard normal numbers, by Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(dice) - 1, 2 * uniform(dice) - 1
        square = x * x + y * y
        if 0 < square < 1:
            scale = math.sqrt(-2 * math.log(square) / square)
            return x * scale, y * scale


@inner
def quick_normal(dice: Dice) -> float:
    """Draw from a tabulated standard normal distribution, whose tails end at 3.5."""
    place = uniform(dice) * (len(_QUANTILES) - 1)
    cell = np.uint64(np.int64(place))
    low, high = _QUANTILES[cell], _QUANTILES[cell + np.uint64(1)]
    return float(low + (place - np.int64(cell)) * (high - low))


@inner
def within(dice: Dice, box: NDArray[np.float64], point: NDArray[np.float64]) -> None:
    """Set `point` to a uniform draw from `box`, shape (2, d): its lows, then its highs."""
    for axis in range(len(point)):
        point[axis] = box[0, axis] + uniform(dice) * (box[1, axis] - box[0, axis])
