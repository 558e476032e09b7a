"""Discretised progress: a fixed grid, whose cells are picked by how their scores are changing."""

import math

import numpy as np

from autotelic.compiled import compiled, inner
from autotelic.dice import below, roll, uniform
from autotelic.learners.goals.index import Floats, Index
from autotelic.learners.goals.interest.base import Interest


class Grid(Interest):
    """A score runs from 0, for an error of a cell's diagonal, to 1, for a tenth of that.

    Attributes:
        progress: That of each cell; the last axis varies fastest.
    """

    def begin(self) -> None:
        settings = self.settings.grid
        self._bins = _bins(settings.cells, self.box)
        extent = np.linalg.norm(self.goal_box[1] - self.goal_box[0])
        self._diagonal = float(extent) / _bins(settings.cells, self.goal_box)
        self.progress = np.zeros(self._bins ** self.box.shape[1])
        self._scores = np.zeros((len(self.progress), settings.window))
        time = np.arange(settings.window) - (settings.window - 1) / 2
        self._signed = settings.progress == "covariance"
        self._weights = time / settings.window if self._signed else np.sign(time) / (len(time) // 2)

    def update(self, chosen: Floats, reached: Floats, errors: Floats) -> None:
        cells = self._scores, self.progress, self._weights, self._signed
        _update(cells, self.box, self._bins, self._diagonal, chosen, reached, errors)

    def choose(self, known: Index, first: int, count: int) -> Floats:
        random = float(self.settings.grid.random)
        return _choose(self.progress, self.box, self._bins, random, self.key, first, count)


def _bins(cells: int, box: Floats) -> int:
    return math.floor(float(cells ** (1 / box.shape[1])) + 1e-9)


Cells = tuple[Floats, Floats, Floats, bool]


@inner
def _cell(box: Floats, bins: int, point: Floats) -> int:
    cell = 0
    for axis, value in enumerate(point):
        place = bins * (value - box[0, axis]) / (box[1, axis] - box[0, axis])
        cell = cell * bins + int(min(max(place, 0.0), bins - 1.0))
    return cell


@inner
def _push(cells: Cells, cell: int, score: float) -> None:
    scores, progress, weights, signed = cells
    change = 0.0
    for i, weight in enumerate(weights):
        scores[cell, i] = scores[cell, i + 1] if i + 1 < len(weights) else score
        change += weight * scores[cell, i]
    change = change if signed else abs(change)
    progress[cell] = change if change > 1e-12 else 0.0  # Equal scores must cancel exactly.


@compiled
def _update(
    cells: Cells,
    box: Floats,
    bins: int,
    diagonal: float,
    chosen: Floats,
    reached: Floats,
    errors: Floats,
) -> None:
    for i, error in enumerate(errors):
        if np.isnan(reached[i, 0]):
            continue
        cell = _cell(box, bins, reached[i])
        if not np.isnan(error) and cell == _cell(box, bins, chosen[i]):
            _push(cells, cell, min(max((diagonal - error) / (0.9 * diagonal), 0.0), 1.0))
        if not cells[0][cell].any():  # A cell that is reached for the first time draws interest.
            _push(cells, cell, 1.0)


@compiled
def _choose(
    progress: Floats, box: Floats, bins: int, random: float, key: int, first: int, count: int
) -> Floats:
    running = np.cumsum(progress)
    points = np.empty((count, box.shape[1]))
    for i in range(count):
        dice = roll(key, first + i)
        if uniform(dice) < random or running[-1] == 0:
            cell = below(dice, len(progress))
        else:
            cell = int(np.searchsorted(running, (1 - uniform(dice)) * running[-1]))
        for axis in range(box.shape[1] - 1, -1, -1):
            cell, place = divmod(cell, bins)
            share = (place + uniform(dice)) / bins
            points[i, axis] = box[0, axis] + share * (box[1, axis] - box[0, axis])
    return points
