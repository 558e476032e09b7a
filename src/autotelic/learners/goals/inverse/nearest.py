"""The nearest-neighbour model, on which the others build."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner
from autotelic.dice import Dice, quick_normal, roll
from autotelic.learners.goals.experience import Experience
from autotelic.learners.goals.index import Floats, Integers
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.seeds import Stream, key


class Nearest:
    """Answers with what was stored for the nearest row.

    Each method returns its answers, and the nearest row behind each.
    """

    def __init__(self, settings: ExplorerSettings, experience: Experience, seed: int) -> None:
        self.settings, self.experience = settings, experience
        self.key = key(seed, Stream.PROPOSAL)

    def reach(self, goals: Floats) -> tuple[NDArray[Any], Integers]:
        """Return the best guess at the parameters for each goal."""
        rows = self.experience.outcomes.nearest(goals)
        return self.experience.params.array[rows], rows

    def explore(self, goals: Floats, first: int) -> tuple[Floats, Integers]:
        """Return vector parameters to try for each goal, as the rows from `first` on."""
        params, rows = self.reach(goals)
        _shake_all(params, self.experience.bounds, float(self.settings.noise), self.key, first)
        return params, rows

    def predict(self, params: Floats) -> tuple[Floats, Integers]:
        """Return the code that each vector of parameters is expected to give."""
        rows = self.experience.commands.nearest(self.experience.unit(params))
        return self.experience.outcomes.points[rows], rows


@inner
def shake(params: Floats, bounds: Floats, noise: float, dice: Dice) -> None:
    """Add Gaussian noise of this share of each range, and clip to the bounds."""
    for axis in range(len(params)):
        low, high = bounds[0, axis], bounds[1, axis]
        params[axis] = min(max(params[axis] + quick_normal(dice) * noise * (high - low), low), high)


@compiled
def _shake_all(params: Floats, bounds: Floats, noise: float, key: int, first: int) -> None:
    for i in range(len(params)):
        shake(params[i], bounds, noise, roll(key, first + i))


@inner
def blend(values: Floats, rows: Integers, weights: Floats, mixed: Floats) -> None:
    """Set `mixed` to the weighted sum of these rows of `values`."""
    mixed[:] = 0
    for i in range(len(rows)):
        row, weight = np.uint64(rows[i]), weights[i]
        for axis in range(len(mixed)):
            mixed[axis] += weight * values[row, axis]
