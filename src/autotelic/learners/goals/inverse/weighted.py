"""Weighted nearest neighbours, as in Explauto."""

import numpy as np

from autotelic.compiled import compiled, inner
from autotelic.learners.goals.index import Floats, Integers, Tree, search, squared_distance
from autotelic.learners.goals.inverse.nearest import Nearest, blend


class Weighted(Nearest):
    """Gaussian-weighted means.

    Far-apart parameters can give one outcome, and their mean gives another. So the inverse
    averages one neighbourhood of parameters: that whose distances to the goal vary least. As in
    Explauto, its weights see those distances divided by the number of axes.
    """

    def reach(self, goals: Floats) -> tuple[Floats, Integers]:
        experience, settings = self.experience, self.settings.weighted
        trees = experience.outcomes.tree, experience.commands.tree
        params = experience.params.array
        return _reach(*trees, params, goals, settings.neighbours, float(settings.width))

    def predict(self, params: Floats) -> tuple[Floats, Integers]:
        experience, settings = self.experience, self.settings.weighted
        known = experience.commands.tree, experience.outcomes.points
        return _predict(*known, experience.unit(params), settings.neighbours, float(settings.width))


@inner
def _gaussian(squares: Floats, width: float) -> Floats:
    weights = np.exp((squares.min() - squares) / (2 * width * width))
    return weights / weights.sum()


@compiled
def _reach(
    outcomes: Tree, commands: Tree, params: Floats, goals: Floats, count: int, width: float
) -> tuple[Floats, Integers]:
    answers, parents = np.empty((len(goals), params.shape[1])), np.empty(len(goals), np.int64)
    centres, rows, squares = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    for i, goal in enumerate(goals):
        least = np.inf
        for centre in centres[: search(outcomes, goal, centres, squares, np.inf)]:
            found = search(commands, commands[3][centre], rows, squares, np.inf)
            for j in range(found):
                squares[j] = squared_distance(outcomes[3], rows[j], goal)
            spread = np.sqrt(squares[:found]).std()
            if spread < least:
                least, parents[i] = spread, centre
                blend(
                    params, rows[:found], _gaussian(squares[:found], width * len(goal)), answers[i]
                )
    return answers, parents


@compiled
def _predict(
    commands: Tree, codes: Floats, units: Floats, count: int, width: float
) -> tuple[Floats, Integers]:
    answers, parents = np.empty((len(units), codes.shape[1])), np.empty(len(units), np.int64)
    rows, squares = np.empty(count, np.int64), np.empty(count)
    for i, unit in enumerate(units):
        found = search(commands, unit, rows, squares, np.inf)
        blend(codes, rows[:found], _gaussian(squares[:found], width), answers[i])
        parents[i] = rows[0]
    return answers, parents
