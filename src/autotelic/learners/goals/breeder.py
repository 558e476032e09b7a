"""Making the parameters of a world whose parameters are records."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.experience import Experience
from autotelic.learners.goals.index import Integers
from autotelic.learners.goals.screen import Screen
from autotelic.seeds import Stream, generator
from autotelic.worlds.world import Breeding

_BATCH = 25  # Rows whose candidates are held at once.
_GENTLE = 0.25


class Breeder:
    """Has the world draw or mutate `rivals` candidates for each row, and keeps one."""

    def __init__(self, world: Any, experience: Experience, rivals: int, seed: int) -> None:
        self._world: Breeding = world
        self._dtype, self._experience = world.schema.params, experience
        self._rivals, self._seed = rivals, seed
        self._screen = Screen(experience, world.preview) if rivals > 1 else None

    def breed(self, first: int, parents: Integers, steered: set[int]) -> NDArray[Any]:
        """Return a child of each parent, or a new draw for -1, as the rows from `first` on.

        Those at the places `steered` are wanted for their likeness: they change less, and have no
        rivals, since the screen prefers what is rare.
        """
        screen = self._screen if self._screen and self._screen.ready else None
        chosen = []
        for start in range(0, len(parents), _BATCH):
            batch = parents[start : start + _BATCH].tolist()
            candidates = np.empty((len(batch), self._rivals if screen else 1), self._dtype)
            for i, parent in enumerate(batch):
                count, scale = candidates.shape[1], 1.0
                if parent >= 0 and start + i in steered:
                    count, scale = 1, _GENTLE
                elif parent >= 0:
                    niche = self._experience.kinds[self._experience.niches(parent)[0]]
                    count = math.ceil(count * niche.screened)
                self._fill(candidates[i, :count], first + start + i, parent, scale)
                candidates[i, count:] = candidates[i, 0]
            chosen.append(screen.choose(candidates) if screen else candidates[:, 0])
        return np.concatenate(chosen)

    def _fill(self, candidates: NDArray[Any], row: int, parent: int, scale: float) -> None:
        rng, known = generator(self._seed, Stream.PROPOSAL, row), self._experience
        for i in range(len(candidates)):
            if parent < 0:
                candidates[i] = self._world.sample(rng, row)
            else:
                params, outcome = known.params.array[parent], known.records.array[parent]
                candidates[i] = self._world.mutate(params, outcome, rng, scale)
