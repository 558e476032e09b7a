"""A generated panorama of sky, ridges, woods and fields."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.camera.camera import Picture

_WIDTH = 2048
# From the farthest: the mean elevation of a ridge, how much it varies, and its colour.
_RIDGES = (
    (11, 5, (0.50, 0.56, 0.68)),
    (4, 4, (0.36, 0.44, 0.46)),
    (-3, 3, (0.16, 0.30, 0.17)),
    (-14, 3, (0.38, 0.48, 0.20)),
    (-27, 4, (0.22, 0.36, 0.14)),
)


def clouds(random: np.random.Generator, width: int, coarsest: int, octaves: int) -> NDArray[Any]:
    """Return fractal noise of deviation 1, shape (width / 2, width), that joins up at the sides."""
    total = np.zeros((width // 2, width), np.float32)
    for octave in range(octaves):
        cells = coarsest << octave
        grid = random.standard_normal((cells // 2, cells), np.float32)
        margin = 2 * width // cells
        size = width + 2 * margin, width // 2
        smooth = cv2.resize(
            np.pad(grid, ((0, 0), (2, 2)), "wrap"), size, None, 0, 0, cv2.INTER_CUBIC
        )
        total += 0.6**octave * smooth[:, margin:-margin]
    return total / total.std()


def landscape(random: np.random.Generator) -> Picture:
    """Return a new one."""
    tilt = np.linspace(90, -90, _WIDTH // 2, dtype=np.float32)[:, None]
    height = np.sqrt(np.clip(tilt / 60, 0, 1))[..., None]
    picture = (1 - height) * np.array((0.78, 0.84, 0.9), "f4") + height * np.array(
        (0.3, 0.5, 0.85), "f4"
    )
    relief, grain = clouds(random, _WIDTH, 16, 6), clouds(random, _WIDTH, 128, 3)
    picture = picture + np.clip(relief - 0.7, 0, 0.8)[..., None] * (0.93 - picture)
    for number, (level, swing, colour) in enumerate(_RIDGES, 1):
        ground = tilt < level + swing * relief[150 * number]
        tone = (np.roll(relief, 300 * number, 1) + 0.4 * number * grain)[ground, None]
        picture[ground] = np.array(colour, "f4") * (1 + tone * np.array((0.13, 0.09, 0.07), "f4"))
    return (255 * np.clip(picture, 0, 1)).astype(np.uint8)
