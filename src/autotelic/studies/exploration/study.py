"""A goal explorer on a world, as a study."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.goals.choices import dimensions, settle
from autotelic.recipes import ExplorationConfig
from autotelic.storage.columns import Column, split
from autotelic.storage.durable import replace_file
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration import evaluation, pictures
from autotelic.studies.exploration.learner import Guides, Resident, stored_learner
from autotelic.studies.exploration.rounds import Aids, Block, Explored, explore, join_blocks, spans
from autotelic.studies.exploration.shard import BULK, Shard
from autotelic.studies.study import Crew, Round, Study
from autotelic.worlds.world import Schema, World

_CHUNK_BYTES, _CHUNK_ROWS = 2**20, 1000
_WORTH_A_FILE, _LARGEST_BLOCK, _LARGEST_ROUND = 2**17, 2**28, 2**30


class Exploration(Study):
    """The arrays, rounds and metrics of a goal exploration.

    Args:
        attributes: Stored with the history. With `test_goals` among them, the learner is tested.
        test_at: The rows at which it is; the usual ones if there are none.
        resident: Whether the world lives in the learner's actor.
    """

    config: ExplorationConfig

    def __init__(
        self,
        config: ExplorationConfig,
        make_world: Callable[[], World],
        attributes: Mapping[str, Any] | None = None,
        test_at: tuple[int, ...] = (),
        *,
        resident: bool = False,
    ) -> None:
        self._make_world, self._schema = make_world, (world := make_world()).schema
        self.config = replace(config, explorer=settle(config.explorer, self._schema))
        self.end = config.budget
        self.attributes = {"classes": list(self._schema.classes), **(attributes or {})}
        self.columns = _columns(self.config, self._schema)
        self._guides = Guides(
            pictures.examples(self.config.explorer, self._schema, config.seed),
            pictures.liked(self.config.explorer, world),
        )
        self._test_goals = np.array(self.attributes.get("test_goals", []))
        self._test_at, self._resident = test_at, resident

    def start(self, crew: Crew, run: StoredRun) -> None:
        config, self._folder = self.config, run.folder
        bulk = [name for name in _pictures(self._schema) if run[name].chunks[0] == config.block]
        shard = partial(Shard, config, self._make_world, run.folder, bulk)
        learning = config, self._make_world, run.folder
        if self._resident:
            self._learner = crew.learner(partial(Resident, *learning, shard))
        else:
            self._learner = crew.learner(partial(stored_learner, *learning, self._guides))
            blocks = math.ceil(min(config.round, config.budget) / config.block)
            self._shards = crew.shards(shard, blocks)
        self._travellers = int(run["traveller"][:].sum()) if "traveller" in run else 0
        self._tallies = {
            field: np.bincount(run[field][:], minlength=len(names))
            for field, names in self._tallied().items()
        }

    def next_commit(self, start: int) -> int:
        every = max(1, self.config.commit_every // self.config.round) * self.config.round
        stop = start - start % every + every
        test = evaluation.next_test(self._test_at, start) if len(self._test_goals) else None
        return min(stop, test or stop)

    def round(self, start: int, stop: int) -> Round:
        explored: Explored
        if self._resident:
            explored = self._learner.call("explore", start, stop)
        else:
            explored = explore(self._learner.call, self._run, spans(start, stop, self.config.round))
        tried, outcomes, metrics, note = explored
        rows: dict[str, Any] = {"goal": tried.goal, "parent": tried.parent}
        rows |= split(tried.params, "params")
        rows |= split(outcomes, "" if outcomes.dtype.names else BULK)
        if note:
            replace_file(self._folder.last_failure, note.encode(errors="replace"))
        return Round(
            rows, metrics | self._counts(rows, stop) | self._errors(rows) | self._test(stop)
        )

    def save(self, checkpoint: Place) -> None:
        self._learner.call("save", checkpoint)

    def _run(self, first: int, params: NDArray[Any], aids: Aids) -> Block:
        return join_blocks(self._spread("run", first, params, aids))

    def _spread(self, method: str, first: int, params: NDArray[Any], *more: Any) -> list[Any]:
        if self._resident:
            return [self._learner.call(method, first, params, *more)]
        blocks = spans(first, first + len(params), self.config.block)
        calls = [(a, params[a - first : b - first], *more) for a, b in blocks]
        return self._shards.map(method, calls)

    def _tallied(self) -> dict[str, list[str]]:
        names = {"label": self.attributes["classes"], "failed": self.attributes.get("failures")}
        return {field: names[field] for field in names if names[field]}

    def _counts(self, rows: Mapping[str, Any], stop: int) -> dict[str, float]:
        metrics: dict[str, float] = {}
        if "traveller" in rows:
            self._travellers += int(rows["traveller"].sum())
            metrics["found/traveller"] = self._travellers
        for field, names in self._tallied().items():
            self._tallies[field] += np.bincount(rows[field], minlength=len(names))
            counts = dict(zip(names, self._tallies[field].tolist(), strict=True))
            if field == "label":
                metrics |= {f"found/{name}": counts[name] for name in names}
                metrics |= {f"share/{name}": counts[name] / stop for name in names}
            else:
                metrics["failed/all"] = stop - counts[names[0]]
                metrics |= {f"failed/{name}": counts[name] for name in names[1:] if counts[name]}
        return metrics

    def _errors(self, rows: Mapping[str, Any]) -> dict[str, float]:
        if self._schema.pictures:
            return {}
        errors = np.linalg.norm(rows["goal"] - rows[BULK], axis=1)
        errors = errors[~np.isnan(errors)]
        return {"goals/error": errors.mean()} if len(errors) else {}

    def _test(self, stop: int) -> dict[str, float]:
        due = stop in (self.config.budget, evaluation.next_test(self._test_at, stop - 1))
        params = (
            self._learner.call("reach", self._test_goals) if due and len(self._test_goals) else None
        )
        if params is None:
            return {}
        results = self._spread("test", stop * len(params), params)
        sensed, truth = map(np.concatenate, zip(*results, strict=True))
        return evaluation.scores(self._test_goals, sensed, truth)


def _pictures(schema: Schema) -> list[str]:
    """Return the arrays that shards write themselves, wherever a file of them is a block."""
    records = {"": schema.outcome, "params/": schema.params} if schema.pictures else {}
    return [
        group + name
        for group, dtype in records.items()
        for name in dtype.names or ()
        if dtype[name].ndim > 1
    ]


def _columns(config: ExplorationConfig, schema: Schema) -> dict[str, Column]:
    most = max(1, _LARGEST_BLOCK // schema.outcome.itemsize)
    if config.block > most:
        raise InputError(
            f"block must be at most {most} for outcomes this large, not {config.block}"
        )
    most = max(1, _LARGEST_ROUND // schema.params.itemsize)
    if min(max(config.round, config.commit_every), config.budget) > most:
        raise InputError(f"round and commit_every must be at most {most:,} for these parameters")
    arrays = [
        ("goal", np.empty((0, dimensions(config.explorer, schema)))),
        ("parent", np.empty(0, np.int64)),
        *split(np.empty(0, schema.params), "params"),
        *split(np.empty(0, schema.outcome), "" if schema.outcome.names else BULK),
    ]
    axes, columns = {"goal": ("goal_axis",), **schema.axes}, {}
    for path, rows in arrays:
        dtype = np.dtype((rows.dtype, rows.shape[1:]))
        chunk = max(1, min(max(_CHUNK_ROWS, config.round), _CHUNK_BYTES // dtype.itemsize))
        large = path == BULK or config.block * dtype.itemsize >= _WORTH_A_FILE
        chunk = config.block if large and path in _pictures(schema) else chunk
        columns[path] = Column(dtype, axes.get(path.rpartition("/")[2], ()), chunk)
    return columns
