"""Everything that an explorer has tried, and what came of it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.checks import failures
from autotelic.learners.goals.index import Floats, Index, Integers
from autotelic.rows import Rows
from autotelic.worlds.world import Schema, without

_MOST_LEAVES = 256
_FEW_AXES = 10


class Experience:
    """Row i of each part is experiment i. A failed experiment has a NaN code.

    Attributes:
        outcomes: The index of the codes.
        params: Vectors, or else rows that a `Breeder` has packed.
        records: The `essentials` of outcomes that are records.
        kinds: What each niche stands for.
        moved: The number of rows when the codes last moved, or 0.
        bounds: The lows and highs of vector parameters, shape (2, p).
    """

    def __init__(self, dimensions: int, schema: Schema, traits: bool) -> None:
        self.params, self.goals, self.parents, self.records = Rows(), Rows(), Rows(), Rows()
        self.bounds = np.empty((2, 0)) if schema.bounds is None else schema.bounds.T.copy()
        self.kinds = schema.niches
        self.outcomes = _index(dimensions)
        self.moved = 0
        self._commands, self._traits = _index(self.bounds.shape[1]), traits

    def add(
        self,
        params: NDArray[Any],
        goals: Floats,
        parents: Integers,
        codes: Floats,
        outcomes: NDArray[Any],
    ) -> None:
        """Append rows. If `codes` has the earlier rows too, they replace the old ones."""
        self.params.extend(params)
        self.goals.extend(goals)
        self.parents.extend(parents)
        if outcomes.dtype.names:
            self.records.extend(essentials(outcomes))
            codes = self.with_traits(codes, self.records.array[len(self.records) - len(codes) :])
        if (failed := failures(outcomes)) is not None:
            codes = codes.copy()
            codes[len(codes) - len(params) :][failed] = np.nan
        if len(codes) > len(params):
            codes[: len(self.outcomes)][np.isnan(self.outcomes.points[:, 0])] = np.nan
            self.outcomes, self.moved = _index(codes.shape[1]), len(codes)
        self.outcomes.add(codes)

    def with_traits(self, codes: Floats, outcomes: NDArray[Any]) -> Floats:
        """Return whole points of the goal space, from the space's own axes and the outcomes."""
        return np.hstack([codes, outcomes["traits"]]) if self._traits else codes

    def niches(self, start: int) -> NDArray[Any]:
        """Return the niche of each row from `start` on. A world that has none is all one niche."""
        if len(self.kinds) > 1:
            return self.records.array["niche"][start:]
        return np.zeros(len(self.params) - start, int)

    @property
    def commands(self) -> Index:
        """The index of the parameters that did not fail, scaled by `unit`. Built on demand."""
        done = len(self._commands)
        if done < len(self.params):
            commands = self.unit(self.params.array[done:])
            commands[np.isnan(self.outcomes.points[done:, 0])] = np.nan
            self._commands.add(commands)
        return self._commands

    def unit(self, params: Floats) -> Floats:
        """Scale parameters so that each range is 0 to 1, and none outweighs the others."""
        return (params - self.bounds[0]) / (self.bounds[1] - self.bounds[0])

    def aims(self, start: int) -> Floats:
        """Return each row's goal or prediction from `start` on, in the goal space of today.

        A goal from before the codes moved means nothing now, so its parent's code stands in.
        """
        aims = self.goals.array[start:]
        if start < self.moved:
            aims, parents = aims.copy(), self.parents.array[start : self.moved]
            aims[: len(parents)] = np.where(
                parents[:, None] < 0, np.nan, self.outcomes.points[parents]
            )
        return aims


def essentials(outcomes: NDArray[Any]) -> NDArray[Any]:
    """Return all that an explorer reads of outcomes, besides their summaries."""
    if not outcomes.dtype.names:
        return outcomes
    return without(outcomes, set(outcomes.dtype.names) - {"traits", "niche", "failed", "label"})


def _index(dimensions: int) -> Index:
    return Index(dimensions) if dimensions <= _FEW_AXES else Index(dimensions, _MOST_LEAVES)
