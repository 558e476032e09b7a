"""The hyperedges over words: their weights, and the sentences that they make."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.memory import search
from autotelic.learners.memory.answers import Edge
from autotelic.learners.memory.contents import Contents
from autotelic.learners.memory.draws import count_draws
from autotelic.learners.memory.gaps import gap_weights
from autotelic.learners.memory.kinds import KindEdges
from autotelic.learners.memory.sentences import MARK, Numbers
from autotelic.learners.memory.settings import MemorySettings
from autotelic.learners.memory.weights import ORDERS, index_of, locate, weigh
from autotelic.seeds import Stream, key
from autotelic.worlds.footage import words

Changes = Mapping[tuple[str, ...], float]
"""What the learning rule has added to the weight of each hyperedge. A mark is an empty word."""

_CHAINED = 5  # Longer hyperedges, short of a whole sentence, add nothing that can be measured.
_FAMILIAR = math.log(30)  # The odds that a sentence is a stored one rather than a new one.
# The beam for up to two blanks, and for more; words tried for each place in it; stored fits kept.
_WIDE, _NARROW, _TRIES, _WHOLES = 16, 12, 5, 8
_KINDS = 0.3  # The say of kinds of word. The words themselves have the rest.
_HOPE = 4.0  # Kinds and gaps seldom make up more weight than this.


class Phrases:
    """A sentence is given as a pattern: the numbers of its words, with a mark at each end."""

    def __init__(
        self, contents: Contents, settings: MemorySettings, seed: int, changes: Changes
    ) -> None:
        self.sentences, self.fixed = contents.sentences, settings.edges == "fixed"
        self._wholes = settings.order == "whole"
        self.order = _CHAINED if settings.order == "whole" else settings.order
        self.numbers = {word: i for i, word in enumerate(self.sentences.vocabulary)}
        self._contents, draws = contents, None
        if self.fixed:
            drawing = key(seed, Stream.WEIGHTS), contents.first, self.sentences.marks
            draws = count_draws(*drawing, self.order, settings.samples)
        self.index = index_of(
            self.sentences.text, self.sentences.suffixes, len(self.numbers), self.order, draws
        )
        self._changes: dict[int, float] = {}
        for edge, change in changes.items():
            low, high = locate(self.index, self.pattern(edge)[1:-1])
            if low < high:
                self._changes[low * ORDERS + len(edge)] = change
        self.adjust({})

    def adjust(self, steps: Mapping[int, float]) -> None:
        """Add to the weights of the hyperedges that have these keys."""
        for edge, step in steps.items():
            self._changes[edge] = self._changes.get(edge, 0) + step
        keys = sorted(self._changes)
        self.index = self.index._replace(
            keys=np.array(keys, np.int64), changes=np.array([self._changes[k] for k in keys], float)
        )

    @property
    def changes(self) -> Changes:
        """All that has been added, by words, which outlast this index."""
        starts = {edge: self.index.suffixes[edge // ORDERS] for edge in sorted(self._changes)}
        return {
            tuple(self.sentences.spell(self.index.text[at : at + edge % ORDERS])): self._changes[
                edge
            ]
            for edge, at in starts.items()
        }

    def pattern(self, sentence: Sequence[str]) -> Numbers:
        """Return the pattern of some words. One that is unknown may be known with other accents."""
        return np.array([MARK, *map(self._number, sentence), MARK], np.int32)

    def spell(self, pattern: Numbers, asked: Sequence[str]) -> list[str]:
        """Return the words of a pattern, taking those that are unknown from what was `asked`."""
        known = self.sentences.vocabulary
        return [known[n] if n > 0 else asked[i] for i, n in enumerate(pattern[1:-1].tolist())]

    def occurrences(self, number: int) -> int:
        """Return how often a word occurs."""
        return int(self.index.firsts[number + 1] - self.index.firsts[number]) if number >= 0 else 0

    def weights(self, patterns: Sequence[Numbers]) -> NDArray[np.float64]:
        """Return the energies, negated, of sentences that have one length."""
        parts = self._parts(np.array(patterns))
        return parts + [
            self._whole(*pair, _FAMILIAR)[2] for pair in zip(patterns, parts, strict=True)
        ]

    def chance(self, pattern: Numbers) -> float:
        """Return a log-probability from runs of words alone, by which any two lengths compare."""
        chain = weigh(self.index, pattern)[0]
        return chain + self._whole(pattern, chain, 0)[2]

    def fillings(self, pattern: Numbers, count: int) -> list[Numbers]:
        """Return sentences that fit a pattern, among which the `count` heaviest should be."""
        found: dict[bytes, Numbers] = {}
        if self._wholes and len(starts := search.fitting(self.index, pattern)):
            stored = self.index.text[starts[:, None] + np.arange(len(pattern))]
            rows = stored.view(f"V{4 * len(pattern)}")[:, 0]
            _, firsts, counts = np.unique(rows, return_index=True, return_counts=True)
            commonest = firsts[np.argsort(-counts, kind="stable")[: max(count, _WHOLES)]]
            found = {row.tobytes(): row for row in stored[commonest]}
        if len(found) < count:
            width = _WIDE if np.count_nonzero(pattern == search.GAP) < 3 else _NARROW
            width = max(width, 2 * count)
            made, weights = search.chained(self.index, pattern, width, _TRIES * width)
            ranked = np.argsort(-weights, kind="stable")
            hopeful = np.count_nonzero(weights > weights[ranked[:count][-1]] - _HOPE)
            found |= {row.tobytes(): row for row in made[ranked[:hopeful]]}
        return list(found.values())

    def matches(self, pattern: Numbers) -> Iterator[tuple[int, int, int, int]]:
        """Yield each agreeing hyperedge's start in the pattern, order, and range of suffixes."""
        for place, ranges in enumerate(weigh(self.index, pattern)[1].tolist()):
            for order, (low, high) in enumerate(ranges):
                spans = order == self.order or order == len(pattern)
                if place and order and low < high and (spans or not self.fixed):
                    yield place + 1 - order, order, low, high
        low, high, _ = self._whole(pattern, 0, 0)
        if low < high and len(pattern) > self.order:
            yield 0, len(pattern), low, high

    def edges(self, pattern: Numbers) -> list[Edge]:
        """Return the hyperedges that agree with a sentence, with their weights."""
        factors, edges = weigh(self.index, pattern)[2], []
        weights, parts = np.log(factors[1:, :, 0]), self._parts(pattern[None])[0]
        weights[:-1, :-1] += np.log(factors[2:, 1:, 1])
        if self._kinds:
            weights *= 1 - _KINDS
            gaps = gap_weights(self.index, pattern[None])[0]
            for i, distance in np.argwhere(gaps).tolist():
                one, other = self.sentences.spell(pattern[[i, i + distance]])
                edges.append(Edge(f"{one} ... {other}", None, float(gaps[i, distance])))
            kinds = self._kinds.weight(pattern) + (len(pattern) - 1) * math.log(
                len(self.index.firsts)
            )
            edges.append(Edge("the runs of these kinds of word", None, _KINDS * kinds))
        for start, order, low, high in self.matches(pattern):
            weight = weights[start + order - 2, order - 1] if order <= self.order else 0
            weight += self._whole(pattern, parts, _FAMILIAR)[2] if order == len(pattern) else 0
            edges.append(Edge(self.label(pattern, start, order), high - low, float(weight)))
        return edges

    def label(self, pattern: Numbers, start: int, order: int) -> str:
        """Return a hyperedge's words, as they are shown."""
        spelled = self.sentences.spell(pattern[start : start + order])
        return words.join(word or ("$" if start + i else "^") for i, word in enumerate(spelled))

    def items_at(self, low: int, high: int) -> NDArray[np.int64]:
        """Return the item that each suffix in a range belongs to."""
        return np.searchsorted(self.sentences.marks, self.index.suffixes[low:high], "right") - 1

    def _parts(self, patterns: Numbers) -> NDArray[np.float64]:
        """Return the weights of all hyperedges but those of whole sentences."""
        runs = np.array([weigh(self.index, pattern)[0] for pattern in patterns])
        if not self._kinds:
            return runs
        kinds = np.array([self._kinds.weight(pattern) for pattern in patterns])
        return (1 - _KINDS) * runs + _KINDS * kinds + gap_weights(self.index, patterns).sum((1, 2))

    @cached_property
    def _kinds(self) -> KindEdges | None:
        """A small memory does without hyperedges over kinds, and without those that have gaps."""
        if self.fixed or self.order == 1 or not len(self._contents.kinds):
            return None
        return KindEdges(
            self.sentences, self._contents.kinds, np.diff(self.index.firsts), self.order
        )

    def _whole(self, pattern: Numbers, chain: float, odds: float) -> tuple[int, int, float]:
        """A whole sentence's hyperedge adds its own frequency to the chance that its parts give."""
        low, high = locate(self.index, pattern) if self._wholes else (0, 0)
        if low == high:
            return 0, 0, 0.0
        gain = odds + math.log((high - low) / len(self.sentences)) - chain
        weight = max(gain, 0) + math.log1p(math.exp(-abs(gain)))
        if len(pattern) > self.order:
            weight += self._changes.get(low * ORDERS + len(pattern), 0)
        return low, high, weight

    def _number(self, word: str) -> int:
        if word in self.numbers:
            return self.numbers[word]
        if word == words.BLANK:
            return search.GAP
        bare = words.bare(word)
        known = [self.numbers.get(bare or word, search.UNKNOWN), *self._dressed.get(bare, ())]
        return max(known, key=self.occurrences)

    @cached_property
    def _dressed(self) -> dict[str, list[int]]:
        dressed: dict[str, list[int]] = {}
        for word, number in self.numbers.items():
            if not word.isascii() or "'" in word:
                dressed.setdefault(words.bare(word), []).append(number)
        return dressed
