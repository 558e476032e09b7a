"""The goal explorer: intrinsically motivated goal exploration (Forestier et al. 2017)."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.devices import Device, resolve
from autotelic.errors import InputError
from autotelic.learners.goals.index import Index
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.rows import Rows
from autotelic.seeds import Stream, generator
from autotelic.worlds.world import World


@dataclass(frozen=True)
class Proposal:
    """Experiments to run, and why. A random one has a NaN goal and the parent -1."""

    params: NDArray[Any]
    goal: NDArray[np.float32]
    parent: NDArray[np.int64]


class Explorer:
    """Starts at random; then draws a goal in a box, and mutates what came nearest to it.

    Call `ask` and `tell` in turn, and run the experiments however you like. Keyword arguments
    override fields of `settings`. With an `executor`, retraining runs in the background, and the
    results are the same.
    """

    def __init__(
        self,
        world: World,
        settings: ExplorerSettings | None = None,
        *,
        seed: int = 0,
        device: Device = "auto",
        executor: Executor | None = None,
        **overrides: Any,
    ) -> None:
        # Imported here, so that processes that only pass proposals around do without torch.
        from autotelic.learners.goals.online import OnlineSpace

        self.settings = replace(settings or ExplorerSettings(), **overrides)
        self.space = OnlineSpace(self.settings, seed, resolve(device), executor)
        self._world, self._seed = world, seed
        self._params, self._index = Rows(), Index()
        self._asked = 0

    def __len__(self) -> int:
        """The number of experiments that it has learned from."""
        return len(self._params)

    def ask(self, count: int = 1) -> NDArray[Any]:
        """Return parameters for the next `count` experiments, one row each.

        Raises:
            RuntimeError: The last `ask` has had no `tell`.
        """
        if self._asked:
            raise RuntimeError("ask was called twice: tell the outcomes of the last ask first")
        if count < 1:
            raise InputError(f"count must be at least 1, not {count}")
        params = self.propose(count).params
        self._asked = count
        return params

    def tell(self, params: NDArray[Any], outcomes: NDArray[Any]) -> None:
        """Learn from the experiments of the last `ask`, as they were really run.

        Raises:
            RuntimeError: Nothing was asked.
            InputError: An argument has the wrong shape or type. Nothing is learned.
        """
        if not self._asked:
            raise RuntimeError("tell was called without ask")
        schema = self._world.schema
        params = _checked("params", params, self._asked, schema.params)
        outcomes = _checked("outcomes", outcomes, self._asked, schema.outcome)
        self.learn(params, self.space.summarise(outcomes["observation"]))
        self._asked = 0

    def propose(self, count: int) -> Proposal:
        """Return what `ask` would, with the reasons, and change nothing."""
        known, settings = len(self), self.settings
        rngs = [generator(self._seed, Stream.PROPOSAL, known + i) for i in range(count)]
        random = min(count, max(0, settings.random_start - known)) if known else count
        params = np.empty(count, self._world.schema.params)
        goal = np.full((count, settings.vae.latent), np.nan, np.float32)
        parent = np.full(count, -1)
        for i in range(random):
            params[i] = self._world.sample(rngs[i])
        for i in range(random, count):
            goal[i] = rngs[i].uniform(-settings.box, settings.box, goal.shape[1])
            (parent[i],) = self._index.nearest(goal[i : i + 1].astype(float))
            params[i] = self._world.mutate(self._params.array[parent[i]], rngs[i])
        return Proposal(params, goal, parent)

    def learn(self, params: NDArray[Any], summaries: NDArray[Any]) -> None:
        """Do what `tell` does, for observations that `space.summarise` has already reduced."""
        known = len(self)
        if self.space.add(summaries):
            self._index, known = Index(), 0
        self._params.extend(params)
        self._index.add(self.space.codes[known:])

    def save(self) -> dict[str, NDArray[Any]]:
        """Return all that `restore` needs besides the history. Its size does not grow."""
        return {**self.space.save(), "count": np.array(len(self))}

    def restore(
        self, state: Mapping[str, NDArray[Any]], params: NDArray[Any], summaries: NDArray[Any]
    ) -> None:
        """Bring a new explorer to a saved state, given the rows that it had learned from."""
        if len(self) or not len(params) == len(summaries) == state["count"]:
            raise InputError(f"restore needs a new explorer and exactly {state['count']} rows")
        self.space.restore(state, summaries)
        self._params.extend(params)
        self._index.add(self.space.codes)


def _checked(name: str, rows: Any, count: int, dtype: np.dtype[Any]) -> NDArray[Any]:
    rows = np.asarray(rows)
    if rows.shape != (count,):
        raise InputError(f"{name} must have shape {(count,)}, not {rows.shape}")
    if rows.dtype != dtype:
        raise InputError(f"{name} must have the world's type {dtype}, not {rows.dtype}")
    return np.asarray(rows)
