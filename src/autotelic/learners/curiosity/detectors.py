"""Judging each part of a frame against its own usual error, so that noise soon bores."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity.state import Arrays
from autotelic.learners.curiosity.usual import CELL, FRAME, USUAL, Example

_PATCH, _MEMORY, _LEAST_LOOKS, _FLOOR = 8, 20, 6, 0.05
_DEVIATIONS, _FIRST_VARIANCE = 3, 4
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Habit(Arrays):
    """The running mean and variance of a number, for each cell of each view."""

    def __init__(self, views: int, cells: int) -> None:
        self._mean, self._variance = np.zeros((2, views, cells, cells))
        self._looks = np.zeros(views, np.int64)

    def _learn(self, view: int, values: NDArray[Any]) -> None:
        self._looks[view] += 1
        share, away = 1 / min(self._looks[view], _MEMORY), values - self._mean[view]
        self._mean[view] += share * away
        self._variance[view] = (1 - share) * (self._variance[view] + share * away**2)


class PixelDetector(Habit):
    """The baseline: how many deviations a patch's error is above its usual error in that view."""

    def __init__(self, views: int, side: int) -> None:
        super().__init__(views, side // _PATCH)

    def scores(self, view: int, example: Example, threshold: float) -> NDArray[Any]:
        """Return a score for each cell, and learn from the frame."""
        pixels, mean = example.pixels.astype(np.float32), self._mean[view]
        away = np.abs(pixels[..., FRAME] - pixels[..., USUAL])
        errors = cv2.resize(away, mean.shape, interpolation=cv2.INTER_AREA).mean(2)
        # Errors rise and fall together with the light, so each is taken beside the frame's median.
        errors /= np.median(errors) + 0.5
        deviation = np.sqrt(self._variance[view]) + _FLOOR * (mean + 0.1)
        ready = self._looks[view] >= _LEAST_LOOKS
        scores = (errors - mean) / deviation * ready
        if example.facts[4]:
            self._learn(view, np.minimum(errors, mean + threshold * deviation) if ready else errors)
        return np.kron(scores, np.ones((_PATCH // CELL,) * 2))


class Boredom(Habit):
    """Marks down a world model's scores wherever they usually come near the threshold."""

    def __init__(self, views: int, side: int) -> None:
        super().__init__(views, side // CELL)

    def scores(self, view: int, raw: NDArray[Any], threshold: float) -> NDArray[Any]:
        """Return the scores that count, and learn from the frame."""
        doubt = _FIRST_VARIANCE / (1 + self._looks[view])
        usual = self._mean[view] + _DEVIATIONS * np.sqrt(self._variance[view] + doubt)
        discount = np.maximum(usual, 0)
        # All scores that are far too low to matter count alike, and so do all alarms.
        self._learn(view, cv2.dilate(raw, _NEIGHBOURS).clip(-5, discount + threshold))
        return raw - discount
