"""The default interest model: gaps within what has been reached, and the rim just beyond it."""

import numpy as np

from autotelic.compiled import compiled
from autotelic.dice import roll, uniform, within
from autotelic.learners.goals.index import Floats, Index, Tree, search, span, stored
from autotelic.learners.goals.interest.base import Interest

# Lengths are shares of the span of what has been reached, so units and the goal box don't matter.
_MARGIN = 0.05
_RIM = 1.6  # In spacings between known points, were they spread evenly.
_TRIES = 10


class Novelty(Interest):
    """Draws until a point is neither crowded by known ones nor hopelessly far from them all."""

    learns = False

    def choose(self, known: Index, first: int, count: int) -> Floats:
        return _choose(known.tree, self.box, self.key, first, count)


@compiled
def _choose(known: Tree, box: Floats, key: int, first: int, count: int) -> Floats:
    scale, axes, extent = span(known), box.shape[1], known[2][0]
    near = np.empty_like(box)
    for axis in range(axes):
        near[0, axis] = min(max(box[0, axis], extent[0, axis] - _MARGIN * scale), box[1, axis])
        near[1, axis] = max(min(box[1, axis], extent[1, axis] + _MARGIN * scale), box[0, axis])
    spacing = scale / stored(known) ** (1 / axes)
    points, row, square = np.empty((count, axes)), np.empty(1, np.int64), np.empty(1)
    for i in range(count):
        dice = roll(key, first + i)
        for _ in range(_TRIES):
            within(dice, near, points[i])
            close = search(known, points[i], row, square, _RIM * spacing)
            if close and square[0] > (spacing * uniform(dice)) ** 2:
                break
    return points
