"""The calm frames that a camera hands to the world models."""

import numpy as np

from autotelic.learners.curiosity.settings import CuriositySettings
from autotelic.learners.curiosity.state import Arrays
from autotelic.learners.curiosity.usual import Example


def handed(settings: CuriositySettings) -> int:
    """Return the most examples that a cycle hands over."""
    return 3 * settings.model.epoch // 5 * settings.has_networks


class Examples(Arrays):
    """A weighted random sample of those offered, by Efraimidis and Spirakis's method."""

    def __init__(self, settings: CuriositySettings) -> None:
        count, side = handed(settings), settings.side
        self.pixels = np.zeros((count, side, side, 10), np.uint8)
        self.facts, self.keys = np.zeros((count, 5), np.float32), np.zeros(count)

    def offer(self, example: Example, weight: float, random: np.random.Generator) -> None:
        key = random.random() ** (1 / weight)
        if len(self.keys) and key > self.keys[slot := self.keys.argmin()]:
            self.pixels[slot], self.facts[slot], self.keys[slot] = *example, key

    def take(self) -> Example:
        """Return the sample, and start a new one."""
        held = self.keys > 0
        self.keys[:] = 0
        return Example(self.pixels[held], self.facts[held])
