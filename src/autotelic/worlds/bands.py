"""How much of a picture's variation lies at each scale: the texture that a VAE of pixels misses."""

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled

SCALES = 6


def traits(picture: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Return the energies, scaled so that together they weigh about as much as a VAE's code."""
    return 9 * np.sqrt(_energies(picture))


@compiled
def _energies(picture: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Return, for blocks of 2, 4, 8... cells, the detail that averaging them would lose.

    Each is a root mean square relative to that of the whole picture, so it runs from 0 to 1.
    """
    level, energies = picture.astype(np.float32), np.zeros(SCALES)
    power = float(np.mean(level * level))
    for scale in range(SCALES):
        height, width = level.shape[0] // 2, level.shape[1] // 2
        if not (height and width and power):
            break
        coarse, lost = np.empty((height, width), np.float32), 0.0
        for y in range(height):
            for x in range(width):
                a, b = level[2 * y, 2 * x], level[2 * y, 2 * x + 1]
                c, d = level[2 * y + 1, 2 * x], level[2 * y + 1, 2 * x + 1]
                coarse[y, x] = mean = (a + b + c + d) / 4
                lost += (a - mean) ** 2 + (b - mean) ** 2 + (c - mean) ** 2 + (d - mean) ** 2
        level, energies[scale] = coarse, np.sqrt(lost / (4 * height * width * power))
    return energies
