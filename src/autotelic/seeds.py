"""Random numbers that depend on the seed and the position in a run, and on nothing else."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    """What the numbers are for. The values are part of every stored history."""

    PROPOSAL = 0
    WEIGHTS = 1
    TRAINING = 2


def generator(seed: int, stream: Stream, position: int) -> np.random.Generator:
    """Return the generator for one row, or for one event at that row."""
    return np.random.default_rng([stream, position, seed])
