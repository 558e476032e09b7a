"""Settings of the associative memory."""

from dataclasses import dataclass
from typing import Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting

HIGHEST_ORDER = 8


@dataclass(frozen=True)
class MemorySettings(Settings):
    """What the memory learns from, and how."""

    source: str = setting(
        "", "Text, captioned pictures, a subtitled video or a run; else drawn shapes.", path=True
    )
    megabytes: float = setting(1000.0, "Past this size it forgets the oldest items.", 0.01, 16_000)
    edges: Literal["mixed", "fixed"] = setting(
        "mixed", "Hyperedges of every order, or Zhang's of one order, drawn at random."
    )
    order: int | Literal["whole"] = setting(
        "whole", "The most words in a hyperedge, or `whole`; if fixed, how many.", 1, HIGHEST_ORDER
    )
    image_order: int = setting(20, "Pixels, or cells of sound, in a fixed hyperedge.", 1, 1000)
    samples: int = setting(150, "Fixed hyperedges that are drawn from each item.", 1, 1000)
    tuning: int = setting(0, "Steps of the learning rule, which start from the counts.", 0, 10**6)
    rate: float = setting(0.3, "The size of those steps.", 0.001, 100)
    width: int = setting(80, "Pictures are fitted to this many pixels across.", 8, 256, fixed=True)
    height: int = setting(60, "And to this many down.", 8, 256, fixed=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.edges == "fixed" and self.order in ("whole", 1):
            raise InputError(
                f"order must be from 2 to {HIGHEST_ORDER} if edges are fixed, not {self.order}"
            )
