"""Lenia (Chan 2019), set up for exploration as in Reinke, Etcheverry and Oudeyer (2020)."""

from typing import TYPE_CHECKING

from autotelic.lazy import exports
from autotelic.worlds.lenia.settings import LeniaSettings

if TYPE_CHECKING:
    from autotelic.worlds.lenia.simulation import simulate
    from autotelic.worlds.lenia.world import Lenia

__all__ = ["Lenia", "LeniaSettings", "simulate"]
__getattr__ = exports(__name__, Lenia="world", simulate="simulation")
