"""Choosing the next view with no networks, from the frames since each was looked at."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity.state import Arrays

_TOLD_LENGTH, _MEMORY, _PRIOR = 16, 1000, 0.05


def stalest(ages: NDArray[Any]) -> int:
    """Return the next view of a patrol."""
    return int(ages.argmax())


def overdue(ages: NDArray[Any], limit: int, spacing: float = 1) -> bool:
    """Whether a patrol that takes one frame in `spacing` must start now, or pass an age limit."""
    return bool((np.sort(ages)[::-1] + spacing * np.arange(len(ages))).max() >= limit)


class Scheduler(Arrays):
    """The baseline: the decaying rate of new alarms, times the frames since the last look.

    Unlike any learner it is told how long a plume lasts. Every third frame goes to patrol.
    """

    def __init__(self, views: int) -> None:
        self._alarms, self._watched = np.zeros(views), np.zeros(views)

    def choose(self, ages: NDArray[Any], frame: int) -> int:
        if frame % 3 == 0:
            return stalest(ages)
        rates = (self._alarms + _PRIOR) / (self._watched + _MEMORY / 10)
        return int((rates * np.minimum(ages, _TOLD_LENGTH)).argmax())

    def looked(self, view: int, age: int, found: int) -> None:
        self._alarms *= 1 - 1 / _MEMORY
        self._watched *= 1 - 1 / _MEMORY
        self._alarms[view] += found
        self._watched[view] += min(age, _TOLD_LENGTH)
