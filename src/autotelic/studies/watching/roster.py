"""Who is in the population, and which files they need. A checkpoint holds this as JSON."""

from dataclasses import dataclass, field
from typing import Any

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
        merged: For each slot: the round of the federation's weights that it took up last.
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
    merged: dict[int, int] = field(default_factory=dict)
    journal: int = 0

    def files(self) -> set[str]:
        """Return the names of all that it refers to."""
        lives = [*self.models, *self.agents, *self.parents.values(), *(self.driver or ())]
        lives += [dreamer for _, dreamer in self.dreams.values()] + [self.judge] * bool(self.judge)
        dreams = {dreams_file(cycle) for cycle, _ in self.dreams.values()}
        return {model_file(life) for life in lives} | dreams | set(self.replay)
