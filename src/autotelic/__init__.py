"""Curious learners that set their own goals."""

from typing import TYPE_CHECKING

from autotelic.lazy import exports

if TYPE_CHECKING:
    from autotelic.learners.goals.explorer import Explorer
    from autotelic.storage.reader import open_run

__all__ = ["Explorer", "open_run"]
__getattr__ = exports(__name__, Explorer="learners.goals.explorer", open_run="storage.reader")
