"""A Lenia rule: its kernel and its growth function (Chan 2019)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.worlds.lenia.settings import Core, Growth

Floats = NDArray[np.float64]
GROWTHS: tuple[Growth, ...] = get_args(Growth)
_HALF_LOG2_E = 0.5 * math.log2(math.e)

CORES: dict[Core, Callable[[Floats], Floats]] = {
    "polynomial": lambda q: (4 * q * (1 - q)) ** 4,
    "exponential": lambda q: np.exp(4 - 1 / (q * (1 - q))),
    "step": lambda q: np.where((q >= 1 / 4) & (q <= 3 / 4), 1.0, 0.0),
    "staircase": lambda q: np.where(q < 1 / 4, 0.5, q <= 3 / 4),
}


def bump(growth: int, z: Any) -> Any:
    """Return (G + 1) / 2 for `GROWTHS[growth]`, at z = (u - m) / s.

    `z` is a torch tensor or, compiled, a pack: both paths share this definition.
    """
    if growth == 0:
        base = (1 - z * z * (1 / 9)).relu()
        return (base * base) * (base * base)
    if growth == 1:
        return (z * z * -_HALF_LOG2_E).exp2()
    return z * z <= 1


@dataclass(frozen=True)
class Rule:
    """One update is A <- clip(A + G(K * A) / T, 0, 1).

    Attributes:
        R: The kernel's radius in cells.
        T: Updates per unit of time.
        m: The potential K * A at which growth peaks.
        s: The width of that peak.
        b: The height of each of the kernel's rings, from the centre outward.
        core: The profile of one ring.
        growth: The shape of G.
    """

    R: float
    T: float
    m: float
    s: float
    b: tuple[float, ...]
    core: Core = "polynomial"
    growth: Growth = "gaussian"

    def __post_init__(self) -> None:
        for name in ("R", "T", "s"):
            if not 0 < getattr(self, name) < math.inf:
                raise InputError(f"{name} must be positive and finite, not {getattr(self, name)}")
        if not math.isfinite(self.m):
            raise InputError(f"m must be finite, not {self.m}")
        if not self.b or not all(0 <= height < math.inf for height in self.b):
            raise InputError(f"b must be one or more ring heights of at least 0, not {self.b}")
        for name, choices in (("core", tuple(CORES)), ("growth", GROWTHS)):
            if getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of {choices}, not {getattr(self, name)!r}")

    @cached_property
    def reach(self) -> int:
        """The furthest offset, along one axis, at which the kernel is not zero."""
        return math.ceil(self.R) - 1

    def kernel(self, dy: NDArray[Any], dx: NDArray[Any]) -> Floats:
        """Return K on the grid of offsets `dy` by `dx`, scaled to sum 1.

        A kernel with no weight is NaN, and NaN becomes 0 in the update: everything dies.
        """
        r = np.hypot(dy[:, None], dx) / self.R
        ring, q = np.divmod(len(self.b) * r, 1)
        heights = np.take(self.b, ring.astype(int), mode="clip")
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = np.where(r < 1, heights * CORES[self.core](q), 0)
            return np.asarray(weights / weights.sum())
