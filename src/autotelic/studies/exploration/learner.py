"""An explorer that takes up a stored run."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.experience import essentials
from autotelic.learners.goals.explorer import Explorer, Proposal
from autotelic.recipes import ExplorationConfig
from autotelic.storage import checkpoints
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.rounds import (
    Aids,
    Block,
    Explored,
    explore,
    join_blocks,
    join_proposals,
    spans,
)
from autotelic.studies.exploration.shard import BULK, Shard
from autotelic.worlds.world import Described, Schema, without

_READ_BYTES = 2**25
_LARGE_ROUND = 500  # Below this, encoding is not worth importing torch in every shard.


class Guides(NamedTuple):
    """What the user gave: summaries to pretrain on, and outcomes to find more like."""

    examples: NDArray[Any] | None = None
    liked: NDArray[Any] | None = None


class Learner:
    """Starts at the run's last commit, and retrains in the background.

    It learns whole rounds only. The rows of a round that a commit cut short wait, so that
    extending a run gives the history that the larger budget would have given.
    """

    def __init__(
        self,
        config: ExplorationConfig,
        world: Described,
        run: StoredRun,
        guides: Guides | None = None,
        *,
        training: bool = True,
    ) -> None:
        self._round, guides = config.round, guides or Guides()
        self._executor = ThreadPoolExecutor(1) if training else None
        self.explorer = Explorer(
            world,
            config.explorer,
            seed=config.seed,
            device=config.device,
            executor=self._executor,
            examples=guides.examples,
        )
        if guides.liked is not None:
            self.explorer.like(guides.liked)
        self._waiting: list[tuple[Proposal, Block]] = []
        self._count = run.count
        self._reported: dict[str, float] = {}
        if state := run.state():
            tried, block = self._read(run, world.schema, 0, learned := int(state["count"]))
            self.explorer.restore(state, tried, block.summaries, block.outcomes)
            # More than a part of a round is left only if the newest checkpoint was damaged.
            self._count = learned
            for start, stop in spans(learned, run.count, self._round) * (learned < run.count):
                self.learn(*self._read(run, world.schema, start, stop))

    def _read(
        self, run: StoredRun, schema: Schema, start: int, stop: int
    ) -> tuple[Proposal, Block]:
        proposals, blocks, breeder = [], [], self.explorer.breeder
        step = max(1, _READ_BYTES // schema.outcome.itemsize)
        for first in range(start, max(stop, start + 1), step):
            end = min(first + step, stop)
            outcomes = run.records("" if schema.outcome.names else BULK, schema.outcome, first, end)
            params = run.records("params", schema.params, first, end)
            kept = breeder.pack(params, outcomes) if breeder else params
            proposals.append(Proposal(kept, run["goal"][first:end], run["parent"][first:end]))
            small = without(outcomes, [BULK]) if schema.pictures else outcomes
            blocks.append(Block(essentials(small), self.explorer.summarise(outcomes)))
        return join_proposals(proposals), join_blocks(blocks)

    def propose(self, stop: int) -> tuple[Proposal, Aids]:
        """Propose the rows that are missing up to `stop`."""
        tried = self.explorer.propose(stop - len(self.explorer))
        if self._waiting:
            tried = Proposal._make(part[self._count - len(self.explorer) :] for part in tried)
        # Only for a whole round, since its summaries must be all pictures or all codes.
        lend = len(tried.goal) == self._round >= _LARGE_ROUND
        return tried, Aids(self.explorer.judge(), self.explorer.space.frozen() if lend else None)

    def learn(self, tried: Proposal, block: Block) -> None:
        """Take in the next rows."""
        self._waiting.append((tried, block))
        self._count += len(tried.params)
        if self._count % self._round == 0:
            self.catch_up()

    def catch_up(self) -> None:
        """Learn the rows that are waiting."""
        if self._waiting:
            proposals, blocks = zip(*self._waiting, strict=True)
            block, self._waiting = join_blocks(blocks), []
            self.explorer.learn(join_proposals(proposals), block.summaries, block.outcomes)

    def news(self) -> dict[str, float]:
        """Return the metrics that have changed since the last call."""
        before, self._reported = self._reported, self.explorer.space.metrics
        return dict(self._reported) if self._reported != before else {}

    def reach(self, goals: NDArray[np.float64]) -> NDArray[Any] | None:
        """Return the parameters for each goal, or None if there is nothing to go by."""
        return self.explorer.reach(goals) if self.explorer.experienced else None

    def save(self, checkpoint: Place) -> None:
        """Write the explorer's state."""
        checkpoints.write(checkpoint, self.explorer.save())

    def close(self) -> None:
        """Wait for any training that is under way."""
        if self._executor:
            self._executor.shutdown()


def stored_learner(
    config: ExplorationConfig,
    make_world: Callable[[], Described],
    folder: RunFolder,
    guides: Guides,
) -> Learner:
    """Build a `Learner` from arguments that can be sent to an actor."""
    return Learner(config, make_world(), StoredRun(folder), guides)


class Resident(Learner):
    """A learner that hosts its world too, for worlds that are cheaper than a call to an actor."""

    def __init__(
        self,
        config: ExplorationConfig,
        make_world: Callable[[], Described],
        folder: RunFolder,
        make_shard: Callable[[], Shard],
    ) -> None:
        super().__init__(config, make_world(), StoredRun(folder))
        self._shard = make_shard()
        self.test = self._shard.test

    def explore(self, start: int, stop: int) -> Explored:
        """Play the rounds from `start` to `stop`."""
        rounds = spans(start, stop, self._round)
        return explore(lambda name, *given: getattr(self, name)(*given), self._shard.run, rounds)
