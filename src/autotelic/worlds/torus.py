"""Finding a pattern on a torus, where it may lie over an edge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled


@compiled
def occupied(sums: NDArray[Any]) -> tuple[int, int]:
    """Return the start and the length of the shortest cyclic range that has all nonzero sums."""
    size = len(sums)
    gap = longest = first = 0
    for i in range(2 * size):
        gap = gap + 1 if sums[i if i < size else i - size] == 0 else 0
        if longest < gap <= size:
            longest, first = gap, i + 1
    return first % size, size - longest


def cropped(picture: NDArray[Any]) -> NDArray[Any]:
    """Return the smallest rectangle that has all of a picture's nonzero cells, in one piece."""
    for axis in (0, 1):
        first, length = occupied(np.asarray(picture.any(axis=1 - axis)))
        picture = picture.take(np.arange(first, first + length), axis, mode="wrap")
    return picture


def centred(picture: NDArray[Any], side: int) -> NDArray[Any]:
    """Return a square of zeros with a picture in its middle, cut down if it is too large."""
    cuts = (slice(max(0, (n - side) // 2), max(0, (n - side) // 2) + side) for n in picture.shape)
    picture = picture[tuple(cuts)]
    square = np.zeros((side, side), picture.dtype)
    square[tuple(slice((side - n) // 2, (side + n) // 2) for n in picture.shape)] = picture
    return square
