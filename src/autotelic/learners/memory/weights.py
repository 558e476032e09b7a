"""The weights of word hyperedges, worked out from the sorted sentences as they are needed.

Mixed hyperedges are weighted so that their sum over a sentence is its log-probability under
modified Kneser-Ney smoothing (Chen and Goodman 1999). That needs four counts over any range of
suffixes. Each is a bit for each suffix, with a running total for every 64, so the weights of one
order take a byte for each word of text.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, compiled, inner
from autotelic.learners.memory.sentences import MARK, Numbers, shared

Ranges = NDArray[np.int64]
"""Row k is the range of suffixes that start with the last k words."""
Floats = NDArray[np.float64]

MATCH = 10.0
"""What a fixed hyperedge weighs, besides the logarithm of the times that it was drawn."""
ORDERS = 256
"""A hyperedge's key is the start of its range times this, plus its order."""
_USES, _TOTALS = 0, 4  # Columns 1 to 3 mark the hyperedges with 1, 2 and more uses.
_USUAL_DISCOUNTS = np.array([0.0, 0.75, 1.1, 1.4])


class Index(NamedTuple):
    """All that compiled code needs to weigh a sentence.

    Attributes:
        firsts: Where the suffixes that start with each word begin.
        tallies: For each order and each 64 suffixes, four words of bits and their totals so far.
        discounts: For each order, what is taken from 0, 1, 2 and more uses.
        drawn: If hyperedges are fixed, the running total of draws over the suffixes; else empty.
        keys: The sorted keys of the hyperedges that the learning rule has changed.
        changes: What it has added to their weights.
    """

    text: NDArray[Any]
    suffixes: Numbers
    firsts: NDArray[np.int64]
    tallies: NDArray[np.uint64]
    discounts: Floats
    drawn: NDArray[np.int64]
    keys: NDArray[np.int64]
    changes: Floats


def index_of(
    text: NDArray[Any], suffixes: Numbers, words: int, order: int, draws: NDArray[Any] | None = None
) -> Index:
    """Index hyperedges up to `order`; or of that order alone, given the `draws` at each place."""
    firsts, none = np.zeros(words + 1, np.int64), np.zeros(0, np.int64)
    tallies = np.zeros((order, len(suffixes) // 64 + 1, 2 * _TOTALS), np.uint64)
    spectrum = np.zeros((order, 6))
    _tally(text, suffixes, firsts, tallies, spectrum)
    for level in tallies:
        level[1:, _TOTALS:] = np.bitwise_count(level[:-1, :_TOTALS]).cumsum(axis=0)
    drawn = none if draws is None else np.append(0, draws[suffixes].cumsum(dtype=np.int64))
    return Index(
        text, suffixes, firsts.cumsum(), tallies, _discounts(spectrum), drawn, none, np.zeros(0)
    )


def _discounts(spectrum: Floats) -> Floats:
    """Estimate them from how many hyperedges have 1 to 4 uses, if there are enough of those."""
    discounts, uses = np.tile(_USUAL_DISCOUNTS, (len(spectrum), 1)), np.arange(1, 4)
    for row, n in zip(discounts, spectrum, strict=True):
        if n[1:5].min() >= 100:
            estimate = uses - (uses + 1) * n[1] / (n[1] + 2 * n[2]) * n[2:5] / n[1:4]
            row[1:] = np.clip(estimate, 0.3, uses - 0.02)
    return discounts


@compiled
def _tally(
    text: Numbers,
    suffixes: Numbers,
    firsts: NDArray[np.int64],
    tallies: NDArray[np.uint64],
    spectrum: Floats,
) -> None:
    """A use is an occurrence after a new word; at the top order or a start, it is any."""
    order, count = len(tallies), len(suffixes)
    starts, uses = np.zeros(order, np.int64), np.zeros(order, np.int64)
    last_after = np.zeros(len(firsts), np.int64)
    for i in range(count + 1):
        same = shared(text, suffixes[i - 1], suffixes[i], order) if 0 < i < count else 0
        for level in range(same, order):
            if uses[level]:
                start = starts[level]
                tallies[level, start >> 6, min(uses[level], 3)] |= _bit(start)
                spectrum[level, min(uses[level], 5)] += 1
            starts[level], uses[level] = i, 0
        if i < count:
            word, before = text[suffixes[i]], text[suffixes[i] - 1]
            firsts[word + 1] += 1
            for level in range(order):
                if (
                    last_after[before] <= starts[level]
                    or level == order - 1
                    or (level and not word)
                ):
                    tallies[level, i >> 6, _USES] |= _bit(i)
                    uses[level] += 1
            last_after[before] = i + 1


@inner
def _bit(place: int) -> np.uint64:
    return np.uint64(1) << np.uint64(place & 63)


@inner
def _ones(bits: np.uint64) -> np.uint64:
    """The compiler turns this loop into one instruction."""
    count = np.uint64(0)
    while bits:
        bits &= bits - np.uint64(1)
        count += np.uint64(1)
    return count


@borrowing
def _count(tallies: NDArray[np.uint64], level: int, column: int, low: int, high: int) -> int:
    upper = _ones(tallies[level, high >> 6, column] & (_bit(high) - np.uint64(1)))
    lower = _ones(tallies[level, low >> 6, column] & (_bit(low) - np.uint64(1)))
    upper += tallies[level, high >> 6, _TOTALS + column]
    lower += tallies[level, low >> 6, _TOTALS + column]
    return int(np.int64(upper - lower))


@borrowing
def narrow(index: Index, low: int, high: int, depth: int, word: int) -> tuple[int, int]:
    """Return the part of a range that has `word` after its `depth` words. Unknown words are < 0."""
    if word < 0:
        return 0, 0
    if not depth:
        return index.firsts[word], index.firsts[word + 1]
    text, suffixes, end = index.text, index.suffixes, high
    while low < high:
        middle = (low + high) >> 1
        found = text[suffixes[middle] + depth]
        if found < word:
            low = middle + 1
        else:
            high = middle
            end = middle if found > word else end
    first = low
    while low < end:
        middle = (low + end) >> 1
        if text[suffixes[middle] + depth] == word:
            low = middle + 1
        else:
            end = middle
    return first, end


@inner
def begin(index: Index, ranges: Ranges) -> None:
    """Set `ranges`, shape (order + 1, 2), to those before the first word of a sentence."""
    for depth in range(len(ranges)):
        ranges[depth, 0] = ranges[depth, 1] = 0
    ranges[0, 1], ranges[1, 1] = len(index.suffixes), index.firsts[MARK + 1]


@borrowing
def step(index: Index, ranges: Ranges, place: int, word: int, weights: Floats) -> float:
    """Move `ranges` past the word at `place`, and return what it adds to the sentence's weight.

    Row k of `weights` gets the factors by which the hyperedge of k + 1 words that ends here, and
    the one of k words that ended at the word before, multiply the sentence's probability.
    """
    order, tallies, fixed = len(ranges) - 1, index.tallies, len(index.drawn) > 0
    chance, added, alive = 1 / len(index.firsts), 0.0, True
    low, high = ranges[0, 0], ranges[0, 1]
    for depth in range(order):
        first, end = narrow(index, low, high, depth, word) if alive and low < high else (0, 0)
        alive = first < end
        own = context = 1.0
        if fixed:
            if alive and (depth == order - 1 or (depth == place and word == MARK)):
                draws = index.drawn[end] - index.drawn[first]
                own += draws * math.exp(MATCH)
            elif (
                alive and depth == place
            ):  # Of openings that are not yet matched, try the commonest.
                own = (end - first) ** 0.001
        elif low < high:
            total, spared = _count(tallies, depth, _USES, low, high), 0.0
            for kind in range(1, 4):
                spared += index.discounts[depth, kind] * _count(tallies, depth, kind, low, high)
            context = spared / total
            if alive:
                uses = _count(tallies, depth, _USES, first, end)
                own += (uses - index.discounts[depth, min(uses, 3)]) / (spared * chance)
        chance *= own * context
        change = changed(index, first, depth + 1) if alive and len(index.keys) else 0.0
        added += change
        weights[depth, 0], weights[depth, 1] = own * math.exp(change) if change else own, context
        low, high = ranges[depth + 1, 0], ranges[depth + 1, 1]
        ranges[depth + 1, 0], ranges[depth + 1, 1] = first, end
    return math.log(chance) + added


@borrowing
def changed(index: Index, first: int, order: int) -> float:
    """Return what the learning rule has added to a hyperedge's weight."""
    key, low, high = first * ORDERS + order, 0, len(index.keys)
    while low < high:
        middle = (low + high) >> 1
        if index.keys[middle] == key:
            return index.changes[middle]
        low, high = (middle + 1, high) if index.keys[middle] < key else (low, middle)
    return 0.0


@compiled
def weigh(index: Index, marked: Numbers) -> tuple[float, Ranges, Floats]:
    """Return the weight of a sentence with its marks, and `step`'s results at each place."""
    order, total = len(index.tallies), 0.0
    ranges = np.zeros((len(marked), order + 1, 2), np.int64)
    weights = np.zeros((len(marked), order, 2))
    begin(index, ranges[0])
    for place in range(1, len(marked)):
        copy(ranges[place - 1], ranges[place])
        total += step(index, ranges[place], place, marked[place], weights[place])
    return total, ranges, weights


@borrowing
def copy(ranges: Ranges, into: Ranges) -> None:
    """Copy ranges. Assigning a slice takes seconds to compile."""
    for depth in range(len(ranges)):
        into[depth, 0], into[depth, 1] = ranges[depth, 0], ranges[depth, 1]


@compiled
def locate(index: Index, words: Numbers) -> tuple[int, int]:
    """Return the range of the suffixes that start with these words."""
    low, high = 0, len(index.suffixes)
    for depth in range(len(words)):
        low, high = narrow(index, low, high, depth, words[depth])
    return low, high
