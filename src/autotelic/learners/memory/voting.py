"""Hyperedges over words vote for the sources and the scenes that they came from."""

import math
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.memory.answers import Edge
from autotelic.learners.memory.contents import Contents
from autotelic.learners.memory.phrases import Phrases
from autotelic.learners.memory.search import UNKNOWN
from autotelic.learners.memory.sentences import MARK, Numbers

Floats = NDArray[np.float64]
# The say of a hyperedge, by its order. It fades with the count, and each hyperedge is taken to
# have occurred a few more times, in the usual mix of sources.
_SAY = np.array([0, 1.4, 0.42, 0.35, 0.12])
_FADE, _DOUBT, _PRIOR = -0.22, 4.7, 0.8
_WHOLE, _COMMON = 40.0, 1000


class Voters:
    """Counts the votes of the hyperedges that agree with a pattern."""

    def __init__(self, contents: Contents, phrases: Phrases) -> None:
        self._contents, self._phrases = contents, phrases
        self._common: dict[tuple[int, int], NDArray[np.int64]] = {}

    def for_sources(self, pattern: Numbers) -> tuple[Floats, list[tuple[int, int, int]], Floats]:
        """Return each source's weight, and each hyperedge's start, order and count, and votes."""
        found = list(self._phrases.matches(pattern))
        found = [edge for edge in found if edge[1] > 1 or pattern[edge[0]] != MARK]
        items = np.log(self._counts(0, self._phrases.occurrences(MARK)))
        counts = np.reshape([self._counts(low, high) for *_, low, high in found], (-1, len(items)))
        orders = np.array([order for _, order, *_ in found], int)
        totals, whole = counts.sum(axis=1, keepdims=True), orders == len(pattern)
        if self._phrases.fixed:
            votes = counts / totals
        else:
            usual = self._counts(0, len(self._source_at)) / len(self._source_at)
            say = _SAY.take(orders, mode="clip")[:, None] * totals**_FADE
            votes = say * np.log((counts / usual + _DOUBT) / (totals + _DOUBT))
            votes[whole] = _WHOLE * np.log1p(counts[whole])
        edges = [(start, order, high - low) for start, order, low, high in found]
        return votes.sum(axis=0) + items * (1e-6 if self._phrases.fixed else _PRIOR), edges, votes

    def for_scenes(self, pattern: Numbers, items: NDArray[np.int64]) -> Floats:
        """Return the share of the pattern's weight that agrees with the caption of each item.

        Rare hyperedges weigh more, and single words far more than their order does. Of two
        captions that agree equally, the shorter one wins.
        """
        weights = np.zeros(len(self._contents))
        total = math.log1p(len(weights)) * np.count_nonzero(pattern == UNKNOWN)
        for _, _, voters, weight in self._ballots(pattern):
            weights[voters] += weight
            total += weight
        marks = self._phrases.sentences.marks
        spare = np.maximum(0, marks[items + 1] - marks[items] + 1 - len(pattern))
        return weights[items] / (total or 1) * (1 - 1e-4 * spare)

    def edges_for(self, pattern: Numbers, item: int) -> list[Edge]:
        """Return the hyperedges that vote for an item's scene."""
        return [
            Edge(self._phrases.label(pattern, start, order), len(voters), weight)
            for start, order, voters, weight in self._ballots(pattern)
            if item in voters
        ]

    def _ballots(self, pattern: Numbers) -> list[tuple[int, int, NDArray[np.int64], float]]:
        ballots = []
        for start, order, low, high in self._phrases.matches(pattern):
            if order == len(pattern) or MARK not in pattern[start : start + order]:
                rarity = math.log1p(len(self._contents) / (high - low))
                voters = self._phrases.items_at(low, high)
                ballots.append((start, order, voters, rarity / order**2))
        return ballots

    def _counts(self, low: int, high: int) -> NDArray[np.int64]:
        if (counts := self._common.get((low, high))) is None:
            counts = np.bincount(self._source_at[low:high], minlength=len(self._contents.names))
            if high - low > _COMMON * len(counts):
                self._common[low, high] = counts
        return counts

    @cached_property
    def _source_at(self) -> NDArray[np.unsignedinteger]:
        sentences, sources = self._contents.sentences, self._contents.sources
        compact = sources.astype(np.min_scalar_type(len(self._contents.names)))
        return np.repeat(compact, np.diff(sentences.marks))[sentences.suffixes]
