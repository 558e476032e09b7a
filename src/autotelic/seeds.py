"""Random numbers that depend on the seed and the position in a run, and on nothing else."""

from enum import IntEnum
from numbers import Integral

import numpy as np

from autotelic.errors import InputError


class Stream(IntEnum):
    """What the numbers are for. The values are part of every stored history."""

    PROPOSAL = 0
    WEIGHTS = 1
    TRAINING = 2
    CHOICE = 3
    WORLD = 4
    TESTS = 5
    MIXTURE = 6
    EXAMPLES = 7
    DETOUR = 8
    STEERING = 9
    SCENERY = 10
    EVENTS = 11
    DREAMS = 12
    PAIRING = 13


def generator(seed: int, stream: Stream, position: int) -> np.random.Generator:
    """Return the generator for one row, or for one event at that row."""
    if not isinstance(seed, Integral) or seed < 0:
        raise InputError(f"seed must be a whole number of at least 0, not {seed!r}")
    return np.random.default_rng([stream, position, seed])


def key(seed: int, stream: Stream) -> int:
    """Return the key from which `dice.roll` makes each row's numbers in compiled code."""
    return int(generator(seed, stream, 0).integers(2**63))
