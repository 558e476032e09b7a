"""Settings of the Lenia world. The ranges are those of Reinke et al. (2020)."""

from dataclasses import dataclass
from typing import Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting

Core = Literal["polynomial", "exponential", "step", "staircase"]
Growth = Literal["polynomial", "gaussian", "step"]


@dataclass(frozen=True)
class MutationSettings(Settings):
    """What a mutation does."""

    R: float = setting(1.5, "Standard deviation for R, before rounding.", 0, 100)
    T: float = setting(1.5, "Standard deviation for T, before rounding.", 0, 100)
    m: float = setting(0.05, "Standard deviation for m.", 0, 1)
    s: float = setting(0.01, "Standard deviation for s.", 0, 1)
    b: float = setting(0.05, "Standard deviation for each ring's height.", 0, 1)
    weights: float = setting(0.25, "Standard deviation for every weight of a CPPN.", 0, 3)
    strengths: tuple[float, ...] = setting((0.5, 1, 2), "One of these scales them all.", 0, 100)
    redraw: float = setting(0.25, "Chance that a child starts from a new CPPN.", 0, 1)
    inherit: float = setting(0.9, "Chance that a small mover's child starts from its body.", 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.strengths:
            raise InputError("strengths must have at least one value")


@dataclass(frozen=True)
class NicheSettings(Settings):
    """How `explorer.interest=niches` shares out its attention."""

    animal: float = setting(0.69, "Share for animals that stay put.", 0, 1)
    other: float = setting(0.15, "Share for non-animals.", 0, 1)
    mover: float = setting(0.03, "Share for compact patterns that move, but do not last.", 0, 1)
    traveller: float = setting(0.13, "Share for lasting travellers.", 0, 1)


@dataclass(frozen=True)
class LeniaSettings(Settings):
    """The grid, and the ranges in which rules are drawn and kept."""

    size: int = setting(256, "Cells on each side of the torus.", 8, 2048, fixed=True)
    frames: int = setting(
        200, "Frames in an experiment, the initial state included.", 2, 10_000, fixed=True
    )
    core: Core = setting("polynomial", "Profile of a kernel ring, in random draws.")
    growth: Growth = setting("gaussian", "Growth function, in random draws.")
    R: tuple[int, int] = setting((2, 20), "Range of the kernel's radius, in cells.", 2, 512)
    T: tuple[int, int] = setting((1, 20), "Range of the updates per unit of time.", 1, 10_000)
    m: tuple[float, float] = setting((0.0, 1.0), "Range of the growth peak's position.", 0, 1)
    s: tuple[float, float] = setting((0.001, 0.3), "Range of the growth peak's width.", 1e-6, 1)
    rings: int = setting(3, "Most rings in a random kernel.", 1, 8, fixed=True)
    patches: float = setting(0.6, "Share of random draws that start from a small patch.", 0, 1)
    creatures: str = setting("", "An animals.json file: the first rows.", fixed=True, path=True)
    most_rings: int = setting(3, "Room for rings; raised to fit the creatures.", 1, 8, fixed=True)
    body: int = setting(80, "Side of a stored body; raised likewise.", 8, 2048, fixed=True)
    nodes: int = setting(8, "Most nodes in a CPPN, the output included.", 2, 32, fixed=True)
    mutation: MutationSettings = MutationSettings()
    niches: NicheSettings = NicheSettings()
