"""The two objects of a goal exploration that live in actors."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.config import LeniaConfig
from autotelic.learners.goals.explorer import Explorer, Proposal
from autotelic.storage import checkpoints
from autotelic.storage.columns import split
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.storage.reader import StoredRun
from autotelic.worlds.world import World

BULK = "observation"


@dataclass(frozen=True)
class Block:
    """What a shard returns: the small fields of its outcomes, and what the learner reads."""

    rows: dict[str, NDArray[Any]]
    summaries: NDArray[Any]


class Shard:
    """Runs blocks of experiments, and writes their observations itself."""

    def __init__(
        self,
        make_world: Callable[[], World],
        summarise: Callable[[NDArray[Any]], NDArray[Any]],
        folder: RunFolder,
    ) -> None:
        self._world, self._summarise = make_world(), summarise
        self._writer = BlockWriter(folder.history, BULK)

    def run(self, first: int, params: NDArray[Any]) -> Block:
        """Run the rows from `first` on."""
        rows = {name: values.copy() for name, values in split(self._world.run(params))}
        observations = rows.pop(BULK)
        self._writer.write(first, observations)
        return Block(rows, self._summarise(observations))


class Learner:
    """An explorer, at the run's last commit, that retrains in the background.

    It learns whole rounds only. The rows of a round that the budget cut short wait, so that
    extending a run gives the history that the larger budget would have given.
    """

    def __init__(
        self, config: LeniaConfig, make_world: Callable[[], World], folder: RunFolder
    ) -> None:
        world = make_world()
        self._round = config.round
        self._explorer = Explorer(
            world,
            config.explorer,
            seed=config.seed,
            device=config.device,
            executor=ThreadPoolExecutor(1),
        )
        self._waiting: list[tuple[NDArray[Any], NDArray[Any]]] = []
        self._reported: dict[str, float] = {}
        run = StoredRun(folder)
        if run.commit.checkpoint:
            state = checkpoints.read(folder.checkpoints / run.commit.checkpoint)
            params, summaries = run.records("params", world.schema.params), self._summaries(run)
            learned = int(state["count"])
            self._explorer.restore(state, params[:learned], summaries[:learned])
            self._waiting.append((params[learned:], summaries[learned:]))

    def _summaries(self, run: StoredRun) -> NDArray[Any]:
        stored, summarise = run[BULK], self._explorer.space.summarise
        step = 8 * stored.chunks[0]
        return np.concatenate([summarise(stored[i : i + step]) for i in range(0, run.count, step)])

    def propose(self, stop: int) -> Proposal:
        """Propose the rows that are missing up to `stop`."""
        whole = self._explorer.propose(stop - len(self._explorer))
        done = sum(len(params) for params, _ in self._waiting)
        return Proposal(whole.params[done:], whole.goal[done:], whole.parent[done:])

    def learn(self, params: NDArray[Any], summaries: NDArray[Any]) -> dict[str, float]:
        """Take in the next rows, and return the metrics that are new."""
        self._waiting.append((params, summaries))
        params, summaries = (np.concatenate(parts) for parts in zip(*self._waiting, strict=True))
        if (len(self._explorer) + len(params)) % self._round == 0:
            self._explorer.learn(params, summaries)
            self._waiting = []
        before, self._reported = self._reported, self._explorer.space.metrics
        return dict(self._reported) if self._reported != before else {}

    def save(self, checkpoint: Path) -> None:
        """Write the explorer's state."""
        checkpoints.write(checkpoint, self._explorer.save())
