"""Sensorimotor models: from a goal to parameters, and from parameters to an outcome."""

from autotelic.learners.goals.inverse.linear import Linear
from autotelic.learners.goals.inverse.nearest import Nearest
from autotelic.learners.goals.inverse.weighted import Weighted

INVERSES: dict[str, type[Nearest]] = {"nearest": Nearest, "weighted": Weighted, "linear": Linear}
