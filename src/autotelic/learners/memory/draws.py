"""Zhang's random sampling. The draws follow from the seed and the row, so none is stored."""

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner
from autotelic.dice import Dice, below, roll

Places = NDArray[np.int64]
POOL = 2**16
"""A hyperedge's pixels are a stretch of a list of random pixels, from one of this many starts."""


@inner
def _window(dice: Dice, marks: Places, item: int, order: int) -> int:
    """Draw where a hyperedge's words start. The marks count as words."""
    return marks[item] + below(dice, max(1, marks[item + 1] - marks[item] + 2 - order))


@compiled
def count_draws(key: int, first: int, marks: Places, order: int, samples: int) -> NDArray[np.int16]:
    """Return how often the words that start at each place of the text were drawn."""
    draws = np.zeros(marks[-1] + 1, np.int16)
    for item in range(len(marks) - 1):
        dice = roll(key, first + item)
        for _ in range(samples):
            draws[_window(dice, marks, item, order)] += 1
    return draws


@compiled
def draw_edges(
    key: int, first: int, marks: Places, items: Places, order: int, samples: int
) -> NDArray[np.int32]:
    """Return where the words and the pixels of each hyperedge start, shape (2, items, samples)."""
    edges = np.empty((2, len(items), samples), np.int32)
    for i in range(len(items)):
        dice = roll(key, first + items[i])
        for j in range(samples):
            edges[0, i, j] = _window(dice, marks, items[i], order)
        for j in range(samples):
            edges[1, i, j] = below(dice, POOL)
    return edges


@compiled
def agreeing(
    bits: NDArray[np.uint8], starts: NDArray[np.int32], pool: Places, cells: NDArray[np.int8]
) -> NDArray[np.bool_]:
    """Say which hyperedges agree with `cells`, which are 0, 1, or -1 where they are hidden."""
    agree, order = np.ones(starts.shape, np.bool_), len(pool) - POOL
    for i in range(len(starts)):
        for j in range(starts.shape[1]):
            for at in range(starts[i, j], starts[i, j] + order):
                cell = pool[at]
                if cells[cell] + (bits[i, cell >> 3] >> (7 - (cell & 7)) & 1) == 1:
                    agree[i, j] = False
                    break
    return agree
