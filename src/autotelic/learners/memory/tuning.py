"""The learning rule: each weight moves by its hyperedge's mean in the data, less that in dreams.

Dreams follow exp(-energy) among the sentences of one length, so the rule climbs the likelihood of
each sentence given its length. They are drawn by Metropolis and Hastings' method, unless there are
so few possible sentences that all can be weighed.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from itertools import product

import numpy as np

from autotelic.learners.memory.answers import shares
from autotelic.learners.memory.phrases import Phrases
from autotelic.learners.memory.sentences import MARK, Numbers
from autotelic.learners.memory.weights import ORDERS, locate

_BATCH, _MOVES, _FEW = 64, 12, 1024


def tune(phrases: Phrases, steps: int, rate: float, rng: np.random.Generator) -> None:
    """Take steps of the rule. They shrink toward the end, so that the noise of sampling dies."""
    dreamer, count = _Dreamer(phrases, rng), len(phrases.sentences)
    for step in range(steps):
        by_length: dict[int, list[Numbers]] = defaultdict(list)
        for item in rng.choice(count, min(count, _BATCH), replace=False).tolist():
            by_length[len(dreamer.stored(item))].append(dreamer.stored(item))
        size, moves = rate * (1 - step / steps) / min(count, _BATCH), defaultdict[int, float](float)
        for data in by_length.values():
            for pattern, times in [
                *((x, 1) for x in data),
                *((x, -n) for x, n in dreamer.dreams(data)),
            ]:
                for _, order, low, _ in phrases.matches(pattern):
                    moves[low * ORDERS + order] += times
        phrases.adjust({edge: size * times for edge, times in moves.items() if times})


class _Dreamer:
    """A move changes one word, or leaps from a stored sentence to another over the gulf between."""

    def __init__(self, phrases: Phrases, rng: np.random.Generator) -> None:
        self._phrases, self._rng, self._marks = phrases, rng, phrases.sentences.marks
        spans = np.diff(self._marks) + 1
        self._peers = {span: np.flatnonzero(spans == span) for span in np.unique(spans).tolist()}

    def stored(self, item: int) -> Numbers:
        return self._phrases.index.text[self._marks[item] : self._marks[item + 1] + 1]

    def dreams(self, data: list[Numbers]) -> Iterable[tuple[Numbers, float]]:
        """Return sentences as long as these, and how many of these each one stands for."""
        numbers, length = range(1, len(self._phrases.numbers)), len(data[0]) - 2
        if len(numbers) ** length > _FEW:
            return [(self._dream(pattern), 1) for pattern in data]
        every = [np.array([MARK, *x, MARK], np.int32) for x in product(numbers, repeat=length)]
        return zip(every, len(data) * shares(self._phrases.weights(every)), strict=True)

    def _dream(self, pattern: Numbers) -> Numbers:
        weight = self._phrases.weights([pattern])[0]
        for kind, where, what, luck in self._rng.random((_MOVES, 4)).tolist():
            moved, back, forth = (
                self._leap(pattern, what) if kind < 0.3 else self._change(pattern, where, what)
            )
            if back and forth:
                moved_weight = self._phrases.weights([moved])[0]
                if luck < math.exp(min(0, moved_weight - weight + math.log(back / forth))):
                    pattern, weight = moved, moved_weight
        return pattern

    def _leap(self, pattern: Numbers, what: float) -> tuple[Numbers, int, int]:
        peers = self._peers[len(pattern)]
        moved = self.stored(peers[int(what * len(peers))])
        (a, b), (c, d) = (locate(self._phrases.index, x) for x in (pattern, moved))
        return moved, b - a, d - c

    def _change(self, pattern: Numbers, where: float, what: float) -> tuple[Numbers, int, int]:
        text, moved = self._phrases.index.text, pattern.copy()
        place = 1 + int(where * (len(pattern) - 2))
        word = moved[place] = text[int(what * len(text))]
        uses = self._phrases.occurrences
        return moved, uses(pattern[place]), uses(word) if word != MARK else 0
