"""A planar arm, as in Explauto (Moulin-Frier, Rouanet and Oudeyer 2014)."""

from typing import TYPE_CHECKING

from autotelic.lazy import exports

if TYPE_CHECKING:
    from autotelic.worlds.arm.world import Arm

__all__ = ["Arm"]
__getattr__ = exports(__name__, Arm="world")
