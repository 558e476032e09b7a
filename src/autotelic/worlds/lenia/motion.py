"""How a pattern moves, and whether it is a lasting traveller.

A lasting traveller, run for 1,000 more updates, always fits a square of min(8R, 128) cells, keeps
its mass within a factor of 2, and ends at least 3R from where it began, followed round the torus.
Without the limit on size, jittering bands would pass for movers.
"""

import math

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled
from autotelic.devices import Device
from autotelic.worlds.lenia.rollout import Rollout
from autotelic.worlds.lenia.rule import Rule
from autotelic.worlds.lenia.simulation import roll_out
from autotelic.worlds.torus import occupied

_RECENT = 50
_TRIAL = 1000
_FAR = 3  # In radii.
LEAST_SPEED = 0.5 * _FAR / _TRIAL
"""In radii for each update: half of what a traveller needs."""


def speed(rollout: Rollout, rule: Rule) -> float:
    """Return the radii moved for each of the last 50 updates; 0 unless the pattern is compact."""
    rows, columns = rollout.rows[-_RECENT - 1 :], rollout.columns[-_RECENT - 1 :]
    if len(rows) < 2 or not _compact(rows, columns, rule):
        return 0.0
    return math.hypot(_displacement(rows), _displacement(columns)) / (len(rows) - 1) / rule.R


def lasts(observation: NDArray[np.uint8], rule: Rule, device: Device = "cpu") -> bool:
    """Whether a stored state is a lasting traveller."""
    # One unbroken rollout, as `simulate` makes: a restart would round differently.
    (trial,) = roll_out([(observation / 255).astype(np.float32)], [rule], _TRIAL, device)
    masses = trial.rows.sum(axis=1)
    if masses.max() > 2 * masses.min() or not _compact(trial.rows, trial.columns, rule):
        return False
    return math.hypot(_displacement(trial.rows), _displacement(trial.columns)) >= _FAR * rule.R


def _compact(rows: NDArray[np.float32], columns: NDArray[np.float32], rule: Rule) -> bool:
    # On a small grid the square must still leave a gap, or anything would fit.
    side = min(8 * rule.R, 128, rows.shape[1] / 2, columns.shape[1] / 2)
    return _always_within(rows, side) and _always_within(columns, side)


@compiled
def _always_within(sums: NDArray[np.float32], side: float) -> bool:
    for frame in sums[::-1]:  # noqa: SIM110 (numba has no generators here)
        if not 0 < occupied(frame)[1] <= side:
            return False
    return True


@compiled
def _displacement(sums: NDArray[np.float32]) -> float:
    """Follow the centroid of a compact pattern along one axis, from frame to frame."""
    size, moved, before = sums.shape[1], 0.0, 0.0
    for step, frame in enumerate(sums):
        first, length = occupied(frame)
        mass = moment = 0.0
        for i in range(first, first + length):
            mass, moment = mass + frame[i % size], moment + i * frame[i % size]
        if step:
            moved += (moment / mass - before + size / 2) % size - size / 2
        before = moment / mass
    return moved
