"""Scoring how surprising each part of a frame is."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity.state import Arrays
from autotelic.learners.curiosity.usual import CELL, FRAME, USUAL, Example

_PATCH, _MEMORY, _LEAST_LOOKS = 8, 20, 6


class PixelDetector(Arrays):
    """The baseline: how many deviations a patch's error is above its usual error in that view."""

    def __init__(self, views: int, side: int) -> None:
        shape = views, side // _PATCH, side // _PATCH
        self._mean, self._variance = np.zeros(shape), np.zeros(shape)
        self._looks = np.zeros(views, np.int64)

    def scores(self, view: int, example: Example, threshold: float) -> NDArray[Any]:
        """Return a score for each cell, and learn from the frame."""
        pixels, mean, variance = (
            example.pixels.astype(np.float32),
            self._mean[view],
            self._variance[view],
        )
        errors = cv2.resize(
            np.abs(pixels[..., FRAME] - pixels[..., USUAL]),
            mean.shape,
            interpolation=cv2.INTER_AREA,
        ).mean(2)
        # Errors rise and fall together with the light, so each is taken beside the frame's median.
        away = errors / (np.median(errors) + 0.5) - mean
        deviation = np.sqrt(variance) + _FLOOR * (mean + 0.1)
        scores = away / deviation * (self._looks[view] >= _LEAST_LOOKS)
        if example.facts[4]:
            self._looks[view] += 1
            if self._looks[view] > _LEAST_LOOKS:
                away = np.minimum(away, threshold * deviation)
            share = 1 / min(self._looks[view], _MEMORY)
            mean += share * away
            variance[...] = (1 - share) * (variance + share * away**2)
        return np.kron(scores, np.ones((_PATCH // CELL,) * 2))


_FLOOR = 0.05
