"""Reducing an observation to the small picture that the VAE sees. Shards do this, without torch."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner

Pictures = NDArray[np.uint8]


@dataclass(frozen=True)
class Glimpse:
    """Averages pictures down to `size` by `size`, after rolling their mass to the middle."""

    size: int
    centre: bool

    def __call__(self, observations: Pictures) -> Pictures:
        """Reduce `observations`, shape (n, H, W)."""
        return _reduce(np.require(observations, np.uint8, ["C", "W"]), self.size, self.centre)


@inner
def _origin(sums: NDArray[np.int64]) -> int:
    """Return the index opposite the circular mean, so that a pattern on the edge stays whole."""
    cosine = sine = 0.0
    for i in range(len(sums)):
        angle = 2 * math.pi * (i + 0.5) / len(sums)
        cosine += sums[i] * math.cos(angle)
        sine += sums[i] * math.sin(angle)
    if math.hypot(cosine, sine) <= 1e-9 * sums.sum():
        return 0
    return round(len(sums) * (math.atan2(sine, cosine) / (2 * math.pi) + 0.5))


@compiled
def _reduce(pictures: Pictures, size: int, centre: bool) -> Pictures:
    count, height, width = pictures.shape
    reduced = np.empty((count, size, size), np.uint8)
    for n in range(count):
        rows, columns = np.zeros(height, np.int64), np.zeros(width, np.int64)
        for y in range(height if centre else 0):
            row = 0
            for x in range(width):
                row += pictures[n, y, x]
                columns[x] += pictures[n, y, x]
            rows[y] = row
        top, left = _origin(rows), _origin(columns)
        for i in range(size):
            y0 = i * height // size
            y1 = max(y0 + 1, (i + 1) * height // size)
            columns[:] = 0
            for y in range(y0, y1):
                line = pictures[n, (top + y) % height]
                for x in range(width):
                    columns[x] += line[x]
            for j in range(size):
                x0 = j * width // size
                x1 = max(x0 + 1, (j + 1) * width // size)
                total = 0
                for x in range(left + x0, left + x1):
                    total += columns[x if x < width else x - width]
                reduced[n, i, j] = total / ((y1 - y0) * (x1 - x0)) + 0.5
    return reduced
