"""What the interest models share."""

from abc import ABC, abstractmethod
from typing import ClassVar

import numpy as np

from autotelic.compiled import compiled
from autotelic.dice import roll, within
from autotelic.learners.goals.experience import Experience
from autotelic.learners.goals.index import Floats, Index
from autotelic.learners.goals.settings import CompetenceSettings, ExplorerSettings
from autotelic.seeds import Stream, key


class Interest(ABC):
    """Chooses points in a box. It is a function of the history, so it is rebuilt and never saved.

    Attributes:
        box: The lows and highs of its choices, shape (2, d).
        goal_box: The same for the goal space, in which errors are measured.
        experience: The explorer's history, for a model that needs more than `update` gives.
        learns: Whether it has any use for `update`.
    """

    learns: ClassVar[bool] = True
    experience: Experience

    def __init__(
        self, settings: ExplorerSettings, box: Floats, goal_box: Floats, seed: int
    ) -> None:
        self.settings, self.box, self.goal_box, self.seed = settings, box, goal_box, seed
        self.key = key(seed, Stream.CHOICE)
        self.begin()

    def begin(self) -> None:  # noqa: B027 (most have state, and some have none)
        """Set up the state of a model that has seen nothing."""

    def update(self, chosen: Floats, reached: Floats, errors: Floats) -> None:  # noqa: B027
        """Take in the next rows: each choice, the point that came of it, and the error.

        The error is NaN for a row that was random or failed.
        """

    @abstractmethod
    def choose(self, known: Index, first: int, count: int) -> Floats:
        """Return a choice for each row from `first` on. `known` has the points reached so far."""


class Uniform(Interest):
    """Anywhere in the box."""

    learns = False

    def choose(self, known: Index, first: int, count: int) -> Floats:
        return draw_uniform(self.box, self.key, first, count)


@compiled
def draw_uniform(box: Floats, key: int, first: int, count: int) -> Floats:
    """Return a uniform point of `box` for each row from `first` on."""
    points = np.empty((count, box.shape[1]))
    for i in range(count):
        within(roll(key, first + i), box, points[i])
    return points


def competence(errors: Floats, settings: CompetenceSettings, usual_high: float) -> Floats:
    """Return the competence that each error shows. NaN stays NaN."""
    if settings.measure == "exact":
        return 1 - np.sign(errors)
    high = usual_high if settings.high == "auto" else settings.high
    clipped = np.minimum(np.maximum(errors, settings.low), high)
    return np.exp(-settings.power * clipped) if settings.measure == "exponential" else -clipped
