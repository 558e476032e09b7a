"""Goal exploration: the learner proposes a round, shards run it in blocks, the learner learns."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.config import LeniaConfig
from autotelic.learners.goals.glimpse import Glimpse
from autotelic.storage.columns import Column, split
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration_roles import BULK, Learner, Shard
from autotelic.studies.study import Crew, Round
from autotelic.worlds.world import World


class Exploration:
    """A goal explorer on a world."""

    def __init__(self, config: LeniaConfig, make_world: Callable[[], World]) -> None:
        self._config, self._make_world = config, make_world
        schema = make_world().schema
        self._classes = schema.classes
        self.attributes = {"classes": list(schema.classes)}
        self.columns = {
            "goal": Column(np.dtype(("f4", (config.explorer.vae.latent,))), ("goal_axis",)),
            "parent": Column(np.dtype("i8")),
        }
        params, outcomes = np.empty(0, schema.params), np.empty(0, schema.outcome)
        for path, rows in [*split(params, "params"), *split(outcomes)]:
            dtype = np.dtype((rows.dtype, rows.shape[1:]))
            axes = schema.axes.get(path.rpartition("/")[2], ())
            self.columns[path] = (
                Column(dtype, axes, config.block) if path == BULK else Column(dtype, axes)
            )

    def start(self, crew: Crew, run: StoredRun) -> None:
        config, folder = self._config, run.folder
        summarise = Glimpse(config.explorer.vae.size, config.explorer.vae.centre)
        self._learner = crew.learner(partial(Learner, config, self._make_world, folder))
        self._shards = crew.shards(partial(Shard, self._make_world, summarise, folder))
        self._found = np.bincount(run["label"][:], minlength=len(self._classes))

    def round(self, start: int, stop: int) -> Round:
        proposal = self._learner.call("propose", stop)
        size = self._config.block
        edges = [start, *range(start - start % size + size, stop, size), stop]
        calls = [(a, proposal.params[a - start : b - start]) for a, b in pairwise(edges)]
        blocks = self._shards.map("run", calls)
        summaries = np.concatenate([block.summaries for block in blocks])
        metrics = self._learner.call("learn", proposal.params, summaries)

        rows: dict[str, Any] = {"goal": proposal.goal, "parent": proposal.parent}
        rows |= split(proposal.params, "params")
        for name in blocks[0].rows:
            rows[name] = np.concatenate([block.rows[name] for block in blocks])
        self._found += np.bincount(rows["label"], minlength=len(self._classes))
        for name, found in zip(self._classes, self._found, strict=True):
            metrics |= {f"found/{name}": found, f"share/{name}": found / stop}
        return Round(rows, metrics)

    def save(self, checkpoint: Path) -> None:
        self._learner.call("save", checkpoint)
