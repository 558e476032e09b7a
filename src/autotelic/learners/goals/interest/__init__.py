"""Interest models: what to try next. Each works on goals and on parameters alike."""

from autotelic.learners.goals.interest.base import Interest, Uniform
from autotelic.learners.goals.interest.gmm import Gmm
from autotelic.learners.goals.interest.grid import Grid
from autotelic.learners.goals.interest.niches import Niches
from autotelic.learners.goals.interest.novelty import Novelty
from autotelic.learners.goals.interest.tree import RegionTree

INTERESTS: dict[str, type[Interest]] = {
    "uniform": Uniform,
    "novelty": Novelty,
    "niches": Niches,
    "grid": Grid,
    "tree": RegionTree,
    "gmm": Gmm,
}
