"""Curious learners that set their own goals."""

from typing import TYPE_CHECKING

from autotelic.lazy import exports

if TYPE_CHECKING:
    from autotelic.learners.goals.explorer import Explorer
    from autotelic.learners.memory.hypernetwork import Hypernetwork
    from autotelic.report.opened import open_run
    from autotelic.studies.remembering.recall import open_memory
    from autotelic.worlds.custom.system import System, world

__all__ = ["Explorer", "Hypernetwork", "System", "open_memory", "open_run", "world"]
__getattr__ = exports(
    __name__,
    Explorer="learners.goals.explorer",
    Hypernetwork="learners.memory.hypernetwork",
    open_memory="studies.remembering.recall",
    open_run="report.opened",
    System="worlds.custom.system",
    world="worlds.custom.system",
)
