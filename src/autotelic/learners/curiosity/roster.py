"""Who is in the population, and which files they need. A checkpoint holds this as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity import state
from autotelic.learners.curiosity.lifecycle import Life


def model_file(life: Life) -> str:
    """Return the name of the file that holds a model as of this restart."""
    return f"{life.name}-{life.restarts:06d}.safetensors"


def dreams_file(cycle: int) -> str:
    """Return the name of the file of one cycle's dreams."""
    return f"dreams-{cycle:09d}.safetensors"


def examples_file(cycle: int) -> str:
    """Return the name of the file of one cycle's examples."""
    return f"examples-{cycle:09d}.safetensors"


@dataclass
class Roster:
    """The population as a cycle begins. That cycle's jobs follow from it and the seed.

    Attributes:
        until: The count of frames at which the cycle ends.
        dreams: For each slot that has dreamt: the cycle, and the dreamer as it then was.
        parents: For each agent that has been trained: the dreamer that it last learned from.
        judge: The world model that scores surprise.
        driver: The agent that steers, and its parent.
        replay: Files of examples, the newest last.
        outlook: The reach and the forecast of the camera that dreams are about.
        merged: For each slot: the origin and round of the merged weights that it took up last.
        journal: The length of `lineage.jsonl`.
    """

    models: list[Life]
    agents: list[Life]
    until: int
    cycle: int = 0
    dreams: dict[int, tuple[int, Life]] = field(default_factory=dict)
    parents: dict[int, Life] = field(default_factory=dict)
    judge: Life | None = None
    driver: tuple[Life, Life] | None = None
    replay: list[str] = field(default_factory=list)
    outlook: dict[str, Any] = field(default_factory=dict)
    merged: dict[int, tuple[str, int]] = field(default_factory=dict)
    journal: int = 0

    @classmethod
    def unpacked(cls, array: NDArray[np.uint8]) -> "Roster":
        """Undo `packed`."""
        stored = state.unpacked(array)
        return cls(
            **stored
            | {kind: [Life(**life) for life in stored[kind]] for kind in ("models", "agents")}
            | {
                "dreams": {
                    int(slot): (at, Life(**by)) for slot, (at, by) in stored["dreams"].items()
                },
                "parents": {int(slot): Life(**life) for slot, life in stored["parents"].items()},
                "judge": stored["judge"] and Life(**stored["judge"]),
                "driver": stored["driver"] and tuple(Life(**life) for life in stored["driver"]),
                "merged": {int(slot): tuple(taken) for slot, taken in stored["merged"].items()},
            }
        )

    def packed(self) -> NDArray[np.uint8]:
        """Return it as an array."""
        return state.packed(asdict(self))

    def files(self) -> set[str]:
        """Return the names of all that it refers to."""
        lives = [*self.models, *self.agents, *self.parents.values(), *(self.driver or ())]
        lives += [dreamer for _, dreamer in self.dreams.values()] + [self.judge] * bool(self.judge)
        dreams = {dreams_file(cycle) for cycle, _ in self.dreams.values()}
        return {model_file(life) for life in lives} | dreams | set(self.replay)
