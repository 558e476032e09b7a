"""A world that runs blocks of experiments."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from autotelic.learners.goals.spaces.summaries import Summarise
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.studies.exploration.rounds import Block
from autotelic.worlds.world import World, observations, without_pictures

BULK = "observation"
_TEST_ROWS = 2**50  # Tests take their chance from rows that no history reaches.


class Shard:
    """It writes pictures to the history itself, and returns all that is small."""

    def __init__(
        self, make_world: Callable[[], World], summarise: Summarise, folder: RunFolder
    ) -> None:
        self._world, self._summarise = make_world(), summarise
        self._writer = BlockWriter(folder.history, BULK) if self._world.schema.pictures else None

    def run(self, first: int, params: NDArray[Any]) -> Block:
        """Run the rows from `first` on."""
        outcomes = self._world.run(params, first)
        summaries = self._summarise(outcomes)
        if self._writer:
            self._writer.write(first, outcomes[BULK])
            outcomes = without_pictures(outcomes)
        return Block(outcomes, summaries, getattr(self._world, "last_failure", None))

    def test(self, first: int, params: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Run experiments that are not recorded. Returns what was sensed, and the truth."""
        sensed = observations(self._world.run(params, _TEST_ROWS + first))
        return sensed, self._world.truth(params) if hasattr(self._world, "truth") else sensed

    def close(self) -> None:
        """Free whatever the world holds."""
        if hasattr(self._world, "close"):
            self._world.close()
