"""Learning a source into a memory, as a study."""

import math
from collections.abc import Iterator
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np

from autotelic.errors import InputError
from autotelic.recipes import MemoryConfig
from autotelic.storage import memory
from autotelic.storage.columns import Column
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.remembering.material import unlearned
from autotelic.studies.study import Crew, Round, Study
from autotelic.worlds.footage import SPECTROGRAM

_WORDS = ("text", "source", "origin", "fingerprint")
_CHUNK = 100  # Rows in a file of pictures or of sounds.
# Work is counted in sentences. A scene, with its decoding, costs as much as many.
_SCENE, _BLOCK, _ROUND = 100, 10_000, 100_000


class Remembering(Study):
    """The arrays, rounds and metrics of a memory run."""

    config: MemoryConfig
    end: int

    def __init__(self, config: MemoryConfig, run: StoredRun | None = None) -> None:
        self.config, self._first = config, run.count if run else 0
        self._items = unlearned(config, run)
        self.end = self._first + len(self._items)
        if config.budget != "all":
            spent = config.budget == self._first < self.end
            if spent and run and run.settings["memory.source"] != config.memory.source:
                raise InputError(
                    f"budget={config.budget} is spent: add budget=all, or a larger one"
                )
            self.end = min(self.end, config.budget)
        work = [_SCENE if item.scene else 1 for item in self._items]
        self._work = np.cumsum([0, *work])
        self.attributes: dict[str, Any] = {}
        picture = np.dtype(("u1", (config.memory.height, config.memory.width)))
        self.columns = {
            **{name: Column(np.dtype("T"), chunk=_BLOCK) for name in _WORDS},
            "picture": Column(picture, ("y", "x"), _CHUNK, sparse=True),
            "sound": Column(np.dtype(("?", SPECTROGRAM)), ("pitch", "step"), _CHUNK, sparse=True),
        }

    def mend(self, folder: RunFolder, checkpoint: Place) -> None:
        from autotelic.studies.remembering.mending import mend_memory

        super().mend(folder, checkpoint)
        mend_memory(StoredRun(folder))

    def start(self, crew: Crew, run: StoredRun) -> None:
        from autotelic.studies.remembering.workers import Keeper, Shard

        for name in (name for name, column in self.columns.items() if column.sparse):
            memory.clear_uncommitted(run, name)
        size = self.config.memory.width, self.config.memory.height
        self._keeper = crew.learner(partial(Keeper, run.folder))
        blocks = math.ceil(self._work[self.end - self._first] / _BLOCK)
        self._shards = crew.shards(partial(Shard, run.folder, size), blocks)

    def next_commit(self, start: int) -> int:
        # Each commit stores the whole memory, so rounds grow with it to keep the cost linear,
        # and the last one is never short.
        work = max(_ROUND, 2 * start)
        return self._after(start, work) if self._after(start, 2 * work) < self.end else self.end

    def round(self, start: int, stop: int) -> Round:
        items = self._items[start - self._first : stop - self._first]
        columns = {name: list(map(attrgetter(name), items)) for name in (*_WORDS, "scene")}
        sent = [columns[name] for name in ("text", "source", "scene")]
        blocks = [
            (first, *(column[first - start : end - start] for column in sent))
            for first, end in self._blocks(start, stop)
        ]
        metrics = self._keeper.call("merge", self._shards.map("learn", blocks))
        return Round({name: np.array(columns[name], "T") for name in _WORDS}, metrics)

    def save(self, checkpoint: Place) -> None:
        self._keeper.call("save", checkpoint)

    def _blocks(self, start: int, stop: int) -> Iterator[tuple[int, int]]:
        while start < stop:
            yield start, (start := min(stop, self._after(start, _BLOCK)))

    def _after(self, start: int, work: int) -> int:
        """Return the first end of a chunk that is at least this much work away."""
        rows = np.searchsorted(self._work, self._work[start - self._first] + work)
        return math.ceil((self._first + rows) / _CHUNK) * _CHUNK
