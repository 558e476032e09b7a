"""Settings of the Lenia world. The defaults are those of Reinke et al. (2020)."""

from dataclasses import dataclass
from typing import Literal

from autotelic.setting import Settings, setting

Core = Literal["polynomial", "exponential", "step", "staircase"]
Growth = Literal["polynomial", "gaussian", "step"]


@dataclass(frozen=True)
class MutationSettings(Settings):
    """The Gaussian noise that a mutation adds to the rule."""

    R: float = setting(0.5, "Standard deviation for R, before rounding.", 0, 100)
    T: float = setting(0.5, "Standard deviation for T, before rounding.", 0, 100)
    m: float = setting(0.05, "Standard deviation for m.", 0, 1)
    s: float = setting(0.01, "Standard deviation for s.", 0, 1)
    b: float = setting(0.05, "Standard deviation for each ring's height.", 0, 1)


@dataclass(frozen=True)
class LeniaSettings(Settings):
    """The grid, and the ranges in which rules are drawn and kept."""

    size: int = setting(256, "Cells on each side of the torus.", 8, 2048, fixed=True)
    frames: int = setting(
        200, "Frames in an experiment, the initial state included.", 2, 10_000, fixed=True
    )
    core: Core = setting("polynomial", "Profile of a kernel ring.", fixed=True)
    growth: Growth = setting("gaussian", "Growth function.", fixed=True)
    R: tuple[int, int] = setting((2, 20), "Range of the kernel's radius, in cells.", 2, 512)
    T: tuple[int, int] = setting((1, 20), "Range of the updates per unit of time.", 1, 10_000)
    m: tuple[float, float] = setting((0.0, 1.0), "Range of the growth peak's position.", 0, 1)
    s: tuple[float, float] = setting((0.001, 0.3), "Range of the growth peak's width.", 1e-6, 1)
    rings: int = setting(3, "Most rings in a kernel.", 1, 8, fixed=True)
    nodes: int = setting(8, "Most nodes in a CPPN, the output included.", 2, 32, fixed=True)
    mutation: MutationSettings = MutationSettings()
