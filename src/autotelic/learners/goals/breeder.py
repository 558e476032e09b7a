"""Making the parameters of a world whose parameters are records.

This needs nothing of the history but what its orders hold, so shards can do it.
"""

import pickle
import zlib
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.seeds import Stream, generator
from autotelic.worlds.world import Breeding, Described, Schema, without

# An experiment as a parent: its parameters and outcome, compressed, and the floats of its preview.
PACKED = np.dtype([("row", "O"), ("preview", "O")])
# What to make for one row: how many candidates, from which packed row (or none), and how unlike it.
ORDER = np.dtype([("rivals", "i4"), ("parent", "O"), ("scale", "f8")])
_BATCH = 25  # Rows whose candidates are held at once.


class Breeder:
    """Has the world draw or mutate candidates for each row, and keeps one."""

    def __init__(self, world: Any, seed: int, *, screening: bool) -> None:
        self._world: Breeding = world
        self._seed, self._preview = seed, world.preview if screening else None
        schema: Schema = world.schema
        self._params = schema.params
        self._outcome = without(np.empty(0, schema.outcome), ["observation"]).dtype

    def pack(self, params: NDArray[Any], outcomes: NDArray[Any]) -> NDArray[Any]:
        """Return what to keep of these experiments. Lenia's take a twentieth of the room so."""
        packed, outcomes = np.empty(len(params), PACKED), without(outcomes, ["observation"])
        previews = self._preview(params) if self._preview else np.empty((len(params), 0))
        for i, (one, outcome) in enumerate(zip(params, outcomes, strict=True)):
            packed[i] = zlib.compress(one.tobytes() + outcome.tobytes(), 1), previews[i].tobytes()
        return packed

    def unpack(self, row: bytes) -> tuple[Any, Any]:
        """Return the parameters and the outcome in one packed row."""
        content = bytearray(zlib.decompress(row))
        params = np.frombuffer(content, self._params, 1)[0]
        return params, np.ndarray(1, self._outcome, content, self._params.itemsize)[0]

    def breed(self, first: int, orders: NDArray[Any], judge: bytes | None) -> NDArray[Any]:
        """Return the parameters of the rows from `first` on. `judge` is the screen's model."""
        params = np.empty(len(orders), self._params)
        for start in range(0, len(orders), _BATCH):
            batch = orders[start : start + _BATCH].tolist()
            litters = [self._litter(first + start + i, *order) for i, order in enumerate(batch)]
            best = self._best(litters, judge) if judge else [0] * len(litters)
            for i, (litter, place) in enumerate(zip(litters, best, strict=True), start):
                params[i] = litter[place]
        return params

    def _litter(self, row: int, rivals: int, parent: bytes | None, scale: float) -> list[Any]:
        rng = generator(self._seed, Stream.PROPOSAL, row)
        if parent is None:
            return [self._world.sample(rng, row) for _ in range(rivals)]
        params, outcome = self.unpack(parent)
        return [self._world.mutate(params, outcome, rng, scale) for _ in range(rivals)]

    def _best(self, litters: list[list[Any]], judge: bytes) -> list[int]:
        """Only those whose preview starts as the first's does compete, so no kind takes over."""
        assert self._preview
        joined = (b"".join(one.tobytes() for one in litter) for litter in litters)
        previews = [self._preview(np.frombuffer(rows, self._params)) for rows in joined]
        ends = np.cumsum([len(litter) for litter in litters])
        promises = np.split(_model(judge).predict(np.concatenate(previews)), ends[:-1])
        return [
            int(np.where(seen[:, 0] == seen[0, 0], promise, -np.inf).argmax())
            for seen, promise in zip(previews, promises, strict=True)
        ]


def breeder_for(world: Described, settings: ExplorerSettings, seed: int) -> Breeder | None:
    """Return the breeder of a world whose parameters are records, given settled `settings`."""
    records = world.schema.bounds is None
    return Breeder(world, seed, screening=settings.screen > 1) if records else None


@lru_cache(1)
def _model(judge: bytes) -> Any:
    """It comes from this run's own learner, and is never stored."""
    return pickle.loads(judge)
