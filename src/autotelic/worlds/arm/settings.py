"""Settings of the arm."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from autotelic.setting import Settings, setting

Preset = Literal["low_dimensional", "mid_dimensional", "high_dimensional", "high_dim_high_s_range"]


class Shape(NamedTuple):
    """Joints, the limit of each angle, each link's length over the next's, and the goal box."""

    joints: int
    limit: float
    ratio: float
    box: tuple[tuple[float, float], tuple[float, float]]


SHAPES: dict[Preset, Shape] = {
    "low_dimensional": Shape(3, math.pi / 3, 3, ((-0.5, 1), (-1, 1))),
    "mid_dimensional": Shape(7, math.pi / 3, 1.5, ((-0.5, 1), (-1, 1))),
    "high_dimensional": Shape(50, math.pi / 12, 1, ((-1, 1), (-1, 1))),
    "high_dim_high_s_range": Shape(50, math.pi / 12, 1, ((-2, 2), (-2, 2))),
}


@dataclass(frozen=True)
class ArmSettings(Settings):
    """Which arm, and how well it sees its hand."""

    preset: Preset = setting("low_dimensional", "The joints and the goal box.", fixed=True)
    noise: float = setting(0.02, "Standard deviation of the sensor's noise on each axis.", 0, 10)
