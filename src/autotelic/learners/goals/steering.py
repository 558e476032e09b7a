"""More like these: moving some of the goals to what the user liked."""

import numpy as np

from autotelic.learners.goals.index import Floats, Index
from autotelic.seeds import Stream, generator

_CIRCLE = 10


def steer(
    goals: Floats, first: int, targets: Floats, known: Index, share: float, seed: int
) -> list[int]:
    """Move a share of `goals` to one of the ten known outcomes nearest to a random target.

    The nearer are the likelier. The circle closes in as look-alikes are found. Returns which moved.
    """
    targets = targets[~np.isnan(targets[:, 0])]
    circles = known.neighbours(targets, _CIRCLE)
    moved = []
    for i in range(len(goals) if len(targets) else 0):
        rng = generator(seed, Stream.STEERING, first + i)
        if rng.random() < share:
            circle = circles[rng.integers(len(circles))]
            goals[i] = known.points[circle[rng.integers(len(circle), size=2).min()]]
            moved.append(i)
    return moved
