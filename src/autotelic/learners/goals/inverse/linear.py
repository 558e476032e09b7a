"""Local linear regression, which averages the sensor's noise away."""

import numpy as np

from autotelic.compiled import compiled, summing
from autotelic.dice import below, roll, two_normals
from autotelic.learners.goals.index import Floats, Integers, Tree, search, span, stored
from autotelic.learners.goals.inverse.nearest import Nearest, blend, shake
from autotelic.learners.goals.inverse.regression import regress

Fit = tuple[int, float, float, int]
"""Neighbours; the width of a family; the furthest to extrapolate, in deviations; and passes."""

# These were tuned by CMA-ES on all four arms together. Lengths are shares of the span of what has
# been reached, and amounts of noise are multiples of the setting `noise`.
_EXPLORING: Fit = (34, 0.58, 2.0, 2)
_RIDGE = 0.001
_FAR = 0.04  # A goal this far from every outcome gets the full extra noise.
_EARLY_NOISE, _HALVED_AT, _FAR_NOISE, _LEAST_NOISE, _STRIDE = 2.0, 260, 0.33, 0.12, 2.2


def _answering(stored: int) -> Fit:
    """With more rows, a wider share of them is averaged: else the sensor's noise would win."""
    thousands = stored / 1000
    return min(4 + int(25 * thousands**0.65), 3000), 0.34 * thousands**0.33, 1.2, 8


class Linear(Nearest):
    """Regresses parameters on outcomes, among the neighbours of one family of solutions.

    Exploration noise falls as the history grows. A goal that is far from every outcome gets more,
    and a stride along the line to some other row, which moves many parameters in concert.
    """

    def reach(self, goals: Floats) -> tuple[Floats, Integers]:
        known = self.experience
        data = known.outcomes.tree, known.params.array, known.bounds
        params, rows, _ = _invert(*data, goals, _answering(known.outcomes.stored))
        return params, rows

    def explore(self, goals: Floats, first: int) -> tuple[Floats, Integers]:
        known = self.experience
        data = known.outcomes.tree, known.params.array, known.bounds
        return _explore(*data, goals, float(self.settings.noise), self.key, first)

    def predict(self, params: Floats) -> tuple[Floats, Integers]:
        known = self.experience
        return _predict(known.commands.tree, known.outcomes.points, known.unit(params))


@summing
def _apart(params: Floats, row: int, answer: Floats, scales: Floats) -> float:
    total = 0.0
    for axis in range(len(answer)):
        total += ((params[row, axis] - answer[axis]) * scales[axis]) ** 2
    return total


@compiled
def _invert(
    outcomes: Tree, params: Floats, bounds: Floats, goals: Floats, fit: Fit
) -> tuple[Floats, Integers, Floats]:
    """Return each goal's parameters, its nearest row, and the distance to that over the span.

    Each pass weighs a neighbour by its nearness to the goal, and by how near its parameters are to
    the answer so far, relative to the harmonic mean of those distances.
    """
    count, family, reach, passes = fit
    answers, parents = np.empty((len(goals), params.shape[1])), np.empty(len(goals), np.int64)
    rows, squares, weights = np.empty(count, np.int64), np.empty(count), np.empty(count)
    gaps, scale, scales = np.empty(len(goals)), span(outcomes), 1 / (bounds[1] - bounds[0])
    for i, goal in enumerate(goals):
        found = search(outcomes, goal, rows, squares, np.inf)
        parents[i], gaps[i], answer = rows[0], np.sqrt(squares[0]) / scale, answers[i]
        for axis in range(len(answer)):
            answer[axis] = params[rows[0], axis]
        width = squares[found - 1] - squares[0] + 1e-300
        for turn in range(passes):
            closeness, others = 0.0, 0
            for j in range(found):
                weights[j] = _apart(params, rows[j], answer, scales)
                if weights[j] > 1e-18:
                    closeness, others = closeness + 1 / weights[j], others + 1
            if not others:
                break
            # A narrow start keeps the answer from settling between two families.
            usual = family * min(1.0, 2 * (turn + 1) / passes) * others / closeness
            for j in range(found):
                nearness = 1.02 - (squares[j] - squares[0]) / width
                weights[j] = nearness / (1 + (weights[j] / usual) ** 2)
            regress(outcomes[3], rows[:found], weights[:found], goal, _RIDGE * scale, reach)
            blend(params, rows[:found], weights, answer)
    return answers, parents, gaps


@compiled
def _explore(
    outcomes: Tree,
    params: Floats,
    bounds: Floats,
    goals: Floats,
    noise: float,
    key: int,
    first: int,
) -> tuple[Floats, Integers]:
    answers, parents, gaps = _invert(outcomes, params, bounds, goals, _EXPLORING)
    usual = _LEAST_NOISE + _EARLY_NOISE / (1 + stored(outcomes) / _HALVED_AT)
    for i, answer in enumerate(answers):
        dice, far = roll(key, first + i), min(1.0, gaps[i] / _FAR)
        other, stride = below(dice, len(params)), two_normals(dice)[0] * noise * _STRIDE * far
        for axis in range(len(answer)):
            answer[axis] += stride * (params[other, axis] - answer[axis])
        shake(answer, bounds, noise * (usual + _FAR_NOISE * far), dice)
    return answers, parents


@compiled
def _predict(commands: Tree, codes: Floats, units: Floats) -> tuple[Floats, Integers]:
    answers, parents = np.empty((len(units), codes.shape[1])), np.empty(len(units), np.int64)
    count = min(20 + 4 * units.shape[1], 200)
    rows, squares = np.empty(count, np.int64), np.empty(count)
    for i, unit in enumerate(units):
        found = search(commands, unit, rows, squares, np.inf)
        weights = 1.02 - squares[:found] / (squares[found - 1] + 1e-300)
        regress(commands[3], rows[:found], weights, unit, 1e-3, 4.0)
        blend(codes, rows[:found], weights, answers[i])
        parents[i] = rows[0]
    return answers, parents
