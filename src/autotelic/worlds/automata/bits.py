"""Rows of cells packed into words: cell x is bit x mod 64 of word x // 64."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.compiled import inner
from autotelic.errors import InputError

Words = NDArray[np.uint64]
ZERO, ONE, TOP = np.uint64(0), np.uint64(1), np.uint64(63)


def checked(initial: ArrayLike, axes: int, steps: int) -> NDArray[np.bool_]:
    """Return the cells that are on, having checked a simulator's arguments."""
    cells = np.asarray(initial) != 0
    if cells.ndim != axes or not cells.size:
        raise InputError(f"initial must have {axes} axes and some cells, not shape {cells.shape}")
    if not isinstance(steps, Integral) or steps < 0:
        raise InputError(f"steps must be a whole number of at least 0, not {steps!r}")
    return cells


def pack(cells: NDArray[np.bool_]) -> Words:
    """Pack the last axis."""
    packed = np.zeros((*cells.shape[:-1], -(-cells.shape[-1] // 64) * 8), np.uint8)
    packed[..., : -(-cells.shape[-1] // 8)] = np.packbits(cells, axis=-1, bitorder="little")
    return packed.view("<u8")


def unpack(words: Words, width: int) -> NDArray[np.uint8]:
    """Unpack the last axis, to 0 and 1."""
    return np.unpackbits(words.view(np.uint8), axis=-1, count=width, bitorder="little")


@inner
def choose(selector: Any, off: Any, on: Any) -> Any:
    """Take each bit from `on` where `selector` has it, and else from `off`."""
    return off ^ (selector & (off ^ on))


@inner
def spread(mask: int, bit: int) -> np.uint64:
    """Return a word full of one bit of `mask`."""
    return ZERO - np.uint64((mask >> bit) & 1)


@inner
def last_bit(width: int) -> np.uint64:
    """Return the place of a row's last cell in its last word."""
    return np.uint64((width - 1) % 64)
