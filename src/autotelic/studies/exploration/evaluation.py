"""When the learner is tested, and what a test measures."""

from itertools import count

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def next_test(at: tuple[int, ...], after: int) -> int | None:
    """Return the first row past `after` to test at: from `at`, or else 100, 200, 300, 500..."""
    usual = (digit * 10**power for power in count(2) for digit in (1, 2, 3, 5))
    return next((row for row in at or usual if row > after), None)


def scores(goals: Floats, sensed: Floats, truth: Floats) -> dict[str, float]:
    """Return the mean and spread over goals of the distance missed by."""
    errors = np.linalg.norm(truth - goals, axis=1)
    worked = ~np.isnan(errors)
    metrics = {} if worked.all() else {"test/failed": float(1 - worked.mean())}
    if worked.any():
        metrics |= {"test/error": errors[worked].mean(), "test/error_sd": errors[worked].std()}
    if not np.array_equal(sensed, truth, equal_nan=True):
        metrics["test/error_sensed"] = np.linalg.norm(sensed - goals, axis=1).mean()
    return metrics
