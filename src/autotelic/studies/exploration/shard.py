"""A world that runs blocks of experiments."""

from collections.abc import Callable, Sequence
from typing import Any

from numpy.typing import NDArray

from autotelic.devices import resolve
from autotelic.learners.goals.breeder import breeder_for
from autotelic.learners.goals.spaces.summaries import summariser
from autotelic.recipes import ExplorationConfig
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.studies.exploration.rounds import Aids, Block
from autotelic.worlds.world import World, observations, without

BULK = "observation"
_TEST_ROWS = 2**50  # Tests take their chance from rows that no history reaches.


class Shard:
    """It writes the arrays named in `bulk` to the history itself, and returns all that is small."""

    def __init__(
        self,
        config: ExplorationConfig,
        make_world: Callable[[], World],
        folder: RunFolder,
        bulk: Sequence[str],
    ) -> None:
        self._world, self._device = (world := make_world()), config.device
        self._summarise = summariser(config.explorer, world.schema)
        self._breeder = breeder_for(world, config.explorer, config.seed)
        self._writers = {name: BlockWriter(folder.history, name) for name in bulk}

    def run(self, first: int, params: NDArray[Any], aids: Aids) -> Block:
        """Run the rows from `first` on, given their parameters or the orders to breed them."""
        bred = packed = None
        if self._breeder:
            params = self._breeder.breed(first, params, aids.judge)
        outcomes = self._world.run(params, first)
        summaries = self._summarise(outcomes)
        if aids.encoder:
            summaries = aids.encoder(summaries, first, resolve(self._device))
        if self._breeder:
            bred, packed = (
                self._stored(first, params, "params/"),
                self._breeder.pack(params, outcomes),
            )
        if self._writers:
            outcomes = self._stored(first, outcomes, "")
        return Block(outcomes, summaries, bred, packed, getattr(self._world, "last_failure", None))

    def _stored(self, first: int, rows: NDArray[Any], group: str) -> NDArray[Any]:
        """Write the bulk of these rows, and return the rest."""
        fields = [name for name in rows.dtype.names or () if group + name in self._writers]
        for name in fields:
            self._writers[group + name].write(first, rows[name])
        return without(rows, fields)

    def test(self, first: int, params: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Run experiments that are not recorded. Returns what was sensed, and the truth."""
        sensed = observations(self._world.run(params, _TEST_ROWS + first))
        return sensed, self._world.truth(params) if hasattr(self._world, "truth") else sensed

    def close(self) -> None:
        """Free whatever the world holds."""
        if hasattr(self._world, "close"):
            self._world.close()
