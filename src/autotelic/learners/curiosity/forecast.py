"""How often each view surprises, and how long surprises last. Time is counted in frames.

Only a new surprise counts, and a view's usual noise is no surprise, so noise forecasts nothing.
"""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity.state import Arrays

LENGTHS = np.array([1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128])
_REMEMBERED, _PRIOR = 256, 0.1
_ERAS, _ERA_STEP, _DRIFT = 8, 200, 2e-4
# A hypothesis: this share of views is this many times busier than the rest; the mean rate of a
# view; and the chance, for each frame, that which views are busy is drawn afresh.
_SHARE, _CONTRAST, _MEAN, _UPHEAVAL = np.array(
    [
        (*kind, mean, upheaval)
        for kind, mean, upheaval in product(
            [(0.5, 1), (0.5, 1), *product((1 / 10, 1 / 4), (8, 64))],
            np.geomspace(1e-6, 1e-2, 12),
            (1 / 2000, 1 / 10_000),
        )
    ]
).T
_QUIET = _MEAN / (1 - _SHARE + _SHARE * _CONTRAST)
_BUSY = _QUIET * _CONTRAST


def backlog(lengths: NDArray[Any], ages: NDArray[Any]) -> NDArray[Any]:
    """Return how many of the last `ages` frames' surprises would still show, at a rate of 1.

    `lengths`, shape (..., 14), are the shares of `LENGTHS`, and `ages` have shape (..., views).
    """
    return (np.minimum(ages[..., None], LENGTHS) @ lengths[..., None])[..., 0]


class Forecast(Arrays):
    """Bayesian averaging over hypotheses, and over when the present era began.

    Attributes:
        lengths: The share of surprises that last each of `LENGTHS`.
    """

    def __init__(self, views: int) -> None:
        self._busy = np.tile(_SHARE, (views, _ERAS, 1))
        self._weights = np.zeros((_ERAS, len(_SHARE)))
        self._weights[0] = 1 / len(_SHARE)
        self.lengths = np.full(len(LENGTHS), 1 / len(LENGTHS))
        self._fits = np.zeros((_REMEMBERED, len(LENGTHS)))
        self._exposure = np.zeros(len(LENGTHS))
        self._counts = np.zeros(2, np.int64)

    def rates(self) -> NDArray[np.float64]:
        """Return the new surprises that each view is expected to have in a frame."""
        extra = (self._weights * (_BUSY - _QUIET)).ravel()
        return self._weights.sum(0) @ _QUIET + self._busy.reshape(len(self._busy), -1) @ extra

    def looked(self, view: int, age: int, found: int) -> None:
        """Learn that a look, `age` frames after the last, found this many new surprises."""
        covered, busy = np.minimum(age, LENGTHS), self._busy[view]
        self._exposure += covered * (self._weights * (_QUIET + busy * (_BUSY - _QUIET))).sum()
        if_busy, if_quiet = (
            rate ** min(found, 1) * np.exp(-rate * (covered @ self.lengths))
            for rate in (_BUSY, _QUIET)
        )
        likelihood = busy * if_busy + (1 - busy) * if_quiet
        busy *= if_busy / likelihood
        self._weights *= likelihood
        self._weights /= self._weights.sum()
        self._counts[0] += 1
        if self._counts[0] % _ERA_STEP == 0:
            self._begin_era()

    def lasted(self, before: int, first: int, last: int, after: int) -> None:
        """Learn from the frames at which a surprise was absent, present, present and absent."""
        starts = np.minimum(first, after - LENGTHS) - np.maximum(before, last - LENGTHS)
        nearness = np.exp(-4 * np.abs(np.log(LENGTHS / (last - first + 1))))
        self._fits[self._counts[1] % _REMEMBERED] = np.maximum(starts, 0) + 0.01 * nearness
        self._counts[1] += 1
        if self._counts[1] > _REMEMBERED:
            self._exposure *= 1 - 1 / _REMEMBERED
        fits, rates = self._fits[: self._counts[1]], np.ones(len(LENGTHS))
        for _ in range(50):  # Expectation-maximisation. Short surprises are mostly missed.
            blame = fits * rates / (fits @ rates)[:, None]
            rates = (blame.sum(0) + _PRIOR) / (self._exposure + _PRIOR * len(LENGTHS))
        self.lengths[:] = rates / rates.sum()

    def _begin_era(self) -> None:
        """The least likely era makes way for a new one. Any view may also change alone."""
        self._busy += _ERA_STEP * _DRIFT * (_SHARE - self._busy)
        chance, era = _ERA_STEP * _UPHEAVAL, self._weights.sum(1).argmin()
        heirs = chance * (0.97 * self._weights.sum(0) + 0.03 / len(_SHARE))
        self._weights *= 1 - chance
        self._weights[era], self._busy[:, era] = heirs, _SHARE
        self._weights /= self._weights.sum()
