"""Names, epochs, restarts and generations."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Literal

from autotelic.learners.curiosity.settings import LifeSettings

Kind = Literal["wm", "ag"]
_WARM_UP = 5


@dataclass(frozen=True)
class Life:
    """A world model or an agent, as of one of its restarts."""

    kind: Kind
    slot: int
    generation: int = 0
    restarts: int = 0
    epochs: int = 0

    @property
    def name(self) -> str:
        """Such as `wm_00_01`: the generation, then the slot."""
        return f"{self.kind}_{self.generation:02d}_{self.slot:02d}"

    def after(self, epochs: int) -> "Life":
        """Return it after one more restart."""
        return replace(self, restarts=self.restarts + 1, epochs=self.epochs + epochs)

    def heir(self) -> "Life":
        """Return the fresh model that takes its slot."""
        return Life(self.kind, self.slot, self.generation + 1)


def restart(life: Life, settings: LifeSettings, epoch: Callable[[int], float]) -> list[float]:
    """Train until a plateau or the end of life, and return the loss of each epoch.

    `epoch` is given the number of earlier epochs.
    """
    least = max(settings.patience + 1, 0 if life.epochs else settings.first)
    losses = [epoch(life.epochs)]
    while life.epochs + len(losses) < settings.epochs and math.isfinite(losses[-1]):
        flat = abs(losses[-1] - fmean(losses[-settings.patience :])) <= settings.plateau
        if flat and len(losses) >= least:
            break
        losses.append(epoch(life.epochs + len(losses)))
    return losses


def pace(epochs: int, settings: LifeSettings) -> tuple[float, float]:
    """Return the share of life gone, and of the peak learning rate: warm-up, then a cosine."""
    gone = min(1, epochs / settings.epochs)
    cosine = 0.01 + 0.99 * (1 + math.cos(math.pi * gone)) / 2
    return gone, min(1, (epochs + 1) / _WARM_UP) * cosine
