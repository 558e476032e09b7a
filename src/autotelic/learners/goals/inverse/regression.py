"""Weighted linear regression at one point, as a weight for each neighbour."""

import numpy as np

from autotelic.compiled import inner, summing
from autotelic.learners.goals.index import Floats, Integers

_MOST_STEPS = 24


@summing
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inner
def regress(
    points: Floats, rows: Integers, weights: Floats, query: Floats, ridge: float, reach: float
) -> None:
    """Turn `weights` into those with which any values at `rows` sum to their fit at `query`.

    `ridge` squared is added to each variance. The fit is read at most `reach` standard deviations
    from the weighted mean, for each two axes. Conjugate gradients solve it: exactly for a few
    axes, and in time linear in their number for many.
    """
    count, axes = len(rows), len(query)
    centred, work = np.empty((axes, count)), np.zeros((5, axes))
    target, residual, direction, solution, product = work[0], work[1], work[2], work[3], work[4]
    scale = 1 / weights.sum()
    for j in range(count):
        weights[j] *= scale
    for axis in range(axes):
        for j in range(count):
            centred[axis, j] = points[rows[j], axis]
        mean = _dot(centred[axis], weights)
        for j in range(count):
            centred[axis, j] -= mean
        target[axis] = residual[axis] = direction[axis] = query[axis] - mean
    along, shift = np.empty(count), np.zeros(count)
    size = first = _dot(residual, residual)
    for _ in range(min(axes, _MOST_STEPS)):
        if size <= 1e-16 * first:
            break
        along[:] = 0
        for axis in range(axes):
            for j in range(count):
                along[j] += direction[axis] * centred[axis, j] * weights[j]
        for axis in range(axes):
            product[axis] = _dot(centred[axis], along) + ridge * ridge * direction[axis]
        curvature = _dot(direction, product)
        if not curvature > 0:
            break
        step = size / curvature
        for j in range(count):
            shift[j] += step * along[j]
        for axis in range(axes):
            solution[axis] += step * direction[axis]
            residual[axis] -= step * product[axis]
        size, before = _dot(residual, residual), size
        for axis in range(axes):
            direction[axis] = residual[axis] + size / before * direction[axis]
    reach *= np.sqrt(axes / 2)
    share = reach / max(reach, np.sqrt(abs(_dot(solution, target))))
    for j in range(count):
        weights[j] += share * shift[j]
