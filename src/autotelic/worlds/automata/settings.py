"""Settings of the binary automata."""

import re
from dataclasses import dataclass
from typing import Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting


def parse_rule(rule: str) -> int:
    """Turn B3/S23 notation into 18 bits: the neighbour counts for birth, then for survival."""
    found = re.fullmatch(r"B([0-8]*)/?S([0-8]*)", str(rule).strip(), re.IGNORECASE)
    if not found:
        raise InputError(f"rule must be like B3/S23, with digits from 0 to 8, not {rule!r}")
    birth, survival = (sum(1 << int(digit) for digit in set(part)) for part in found.groups())
    return birth | survival << 9


def rule_name(rule: int) -> str:
    """Return the B3/S23 notation of a stored rule."""
    counts = ("".join(str(n) for n in range(9) if mask >> n & 1) for mask in (rule, rule >> 9))
    return "B{}/S{}".format(*counts)


@dataclass(frozen=True)
class ElementarySettings(Settings):
    """Wolfram's 256 rules on a ring."""

    size: int = setting(128, "Cells in the ring, and rows in its diagram.", 8, 2048, fixed=True)
    rule: int | Literal["auto"] = setting("auto", "Keep to this rule; `auto` tries all.", 0, 255)


@dataclass(frozen=True)
class LifeSettings(Settings):
    """Birth and survival rules on a torus."""

    size: int = setting(128, "Cells on each side.", 8, 2048, fixed=True)
    frames: int = setting(100, "Frames in an experiment, the first included.", 2, 10**6, fixed=True)
    rule: str = setting("auto", "Keep to this rule, such as B3/S23; `auto` tries all.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rule != "auto":
            parse_rule(self.rule)
