"""Keeping an interest model level with the history, in the space that is being babbled in."""

import numpy as np

from autotelic.compiled import compiled
from autotelic.learners.goals.experience import Experience
from autotelic.learners.goals.index import Floats, squared_distance
from autotelic.learners.goals.interest import interest_model
from autotelic.learners.goals.interest.base import Interest
from autotelic.learners.goals.settings import ExplorerSettings

_MARGIN = 0.2


class Chooser:
    """The model is rebuilt from the history whenever the codes, or the box, have moved.

    Where the goal space has no box, one is drawn round the outcomes, with a margin. It is drawn
    again each time the history has grown by an eighth, so that rebuilding costs linear time in all.
    """

    def __init__(
        self, settings: ExplorerSettings, experience: Experience, box: Floats | None, seed: int
    ) -> None:
        self._settings, self._experience, self._box, self._seed = settings, experience, box, seed
        self._motor = settings.babbling == "motor"
        self._model: Interest
        self._built: tuple[int, int] | None = None
        self._seen = 0

    def choose(self, first: int, count: int) -> Floats:
        """Return goals, or in motor babbling parameters, for the rows from `first` on."""
        experience, known = self._experience, len(self._experience.params)
        dropped = max(known.bit_length() - 4, 0)
        basis = experience.moved, known >> dropped << dropped if self._box is None else 0
        if basis != self._built:
            self._build(basis[1])
            self._built = basis
        if self._model.learns and self._seen < known:
            self._update()
            self._seen = known
        if not self._motor:
            return self._model.choose(experience.outcomes, first, count)
        low, high = experience.bounds
        return low + (high - low) * self._model.choose(experience.commands, first, count)

    def _build(self, rows: int) -> None:
        goal_box = self._box
        if goal_box is None:
            goal_box = box_around(self._experience.outcomes.points[:rows])
        axes = self._experience.bounds.shape[1]
        box = np.outer([0.0, 1.0], np.ones(axes)) if self._motor else goal_box
        model = interest_model(self._settings.interest)
        self._model = model(self._settings, box, goal_box, self._seed)
        self._model.experience, self._seen = self._experience, 0

    def _update(self) -> None:
        experience = self._experience
        aims, codes = experience.aims(self._seen), experience.outcomes.points[self._seen :]
        if self._motor:
            commands = experience.commands.points[self._seen :]
            self._model.update(commands, commands, distances(aims, codes))
        else:
            self._model.update(aims, codes, distances(aims, codes))


def box_around(points: Floats) -> Floats:
    """Return the lows and highs of the points that are not NaN, with a margin."""
    points = points[~np.isnan(points[:, 0])]
    points = points if len(points) else np.zeros((1, points.shape[1]))
    low, high = points.min(axis=0), points.max(axis=0)
    margin = np.maximum(_MARGIN * (high - low), 1e-9 * abs(high) + 1e-100)
    return np.stack([low - margin, high + margin])


@compiled
def distances(a: Floats, b: Floats) -> Floats:
    """Return the distance between each pair of rows."""
    apart = np.empty(len(a))
    for i in range(len(a)):
        apart[i] = np.sqrt(squared_distance(a, i, b[i]))
    return apart
