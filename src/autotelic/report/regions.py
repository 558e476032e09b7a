"""The regions that an interest tree makes of a log of goals."""

import numpy as np

from autotelic.learners.goals.chooser import box_around, distances
from autotelic.learners.goals.index import Floats
from autotelic.learners.goals.interest.tree import RegionTree
from autotelic.learners.goals.settings import ExplorerSettings


def goal_box(outcomes: Floats, bounds: Floats | None) -> Floats:
    """Return the lows and the highs, shape (2, d), given any `bounds`, shape (d, 2)."""
    return box_around(outcomes) if bounds is None else bounds.T.copy()


def replayed(
    goals: Floats, outcomes: Floats, bounds: Floats | None, settings: ExplorerSettings, seed: int
) -> tuple[Floats, Floats]:
    """Return each region's box, and its progress relative to the highest."""
    box, goals = goal_box(outcomes, bounds), np.ascontiguousarray(goals)
    reached = outcomes if bounds is None else np.clip(outcomes, *box)
    tree = RegionTree(settings, box, box, seed)
    tree.update(goals, reached, distances(goals, np.ascontiguousarray(reached)))
    boxes, progress = tree.leaves()
    return boxes, progress / (progress.max() or 1)
