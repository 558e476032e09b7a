"""Finding words for blanks: stored sentences that fit, and new ones chained from overlaps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, compiled, inner
from autotelic.learners.memory.sentences import MARK, Numbers
from autotelic.learners.memory.weights import Floats, Index, Ranges, begin, copy, locate, step

UNKNOWN, GAP = -1, -2
"""In a pattern: a word that the memory has never met, and a blank."""
_AHEAD = 2  # Known words after a blank that are weighed before the beam is cut.


@compiled
def fitting(index: Index, pattern: Numbers) -> NDArray[np.int64]:
    """Return where each stored sentence starts that fits a pattern, which has both its marks."""
    low, high, offset, start = 0, len(index.suffixes) + 1, 0, 0
    for stop in range(1, len(pattern) + 1):  # Only the rarest run of known words is looked through.
        if stop == len(pattern) or pattern[stop] == GAP:
            if start < min(stop, len(pattern) - 1):
                first, end = locate(index, pattern[start:stop])
                if end - first < high - low:
                    low, high, offset = first, end, start
            start = stop + 1
    found, count = np.empty(high - low, np.int64), 0
    for suffix in range(low, high):
        found[count] = index.suffixes[suffix] - offset
        count += _fits(index.text, found[count], pattern)
    return found[:count]


@borrowing
def _fits(text: Numbers, start: int, pattern: Numbers) -> bool:
    if start < 0 or start + len(pattern) > len(text):
        return False
    for place in range(len(pattern) - 1, -1, -1):
        word = text[start + place]
        if word != pattern[place] and (pattern[place] != GAP or word == MARK):
            return False
    return True


class _Beam(NamedTuple):
    """Sentences as far as they have got, each with its score and its ranges of suffixes."""

    words: Numbers
    scores: Floats
    ranges: Ranges


@compiled
def chained(index: Index, pattern: Numbers, width: int, tries: int) -> tuple[Numbers, Floats]:
    """Fill a pattern's blanks by beam search. Returns the sentences and their weights.

    Each hyperedge that touches a blank offers up to `tries` of the words that it has there.
    """
    order, count, place = len(index.tallies), 1, 1
    beam, spare = _new_beam(width, len(pattern), order), _new_beam(width, len(pattern), order)
    notes = np.zeros((order, 2))
    begin(index, beam.ranges[0])
    while place < len(pattern):
        if pattern[place] == GAP:
            stop = place + 1
            while stop < min(len(pattern), place + 1 + _AHEAD) and pattern[stop] != GAP:
                stop += 1
            count = _branch(index, pattern, place, stop, tries, beam, count, spare)
            beam, spare, place = spare, beam, stop
        else:
            for i in range(count):
                beam.scores[i] += step(index, beam.ranges[i], place, pattern[place], notes)
                beam.words[i, place] = pattern[place]
            place += 1
    return beam.words[:count], beam.scores[:count]


@inner
def _new_beam(width: int, length: int, order: int) -> _Beam:
    ranges = np.zeros((width, order + 1, 2), np.int64)
    return _Beam(np.zeros((width, length), np.int32), np.zeros(width), ranges)


@inner
def _branch(
    index: Index,
    pattern: Numbers,
    blank: int,
    stop: int,
    tries: int,
    old: _Beam,
    count: int,
    new: _Beam,
) -> int:
    """Fill `new` with the best ways to go on from `old`, through a blank and up to `stop`."""
    order, width, mixed = len(index.tallies), len(new.scores), not len(index.drawn)
    offers = np.zeros(2 * (order + 1) * (tries + 1) + width, np.int32)
    seen, notes = np.zeros(len(index.firsts), np.bool_), np.zeros((order, 2))
    trial, kept, worst, floor = np.zeros((order + 1, 2), np.int64), 0, 0, -np.inf
    for rank in range(count):
        parent = _extreme(old.scores[:count], 1)
        base, before, old.scores[parent] = old.scores[parent], old.ranges[parent], -np.inf
        # What suited the best parent will suit the others, unless they differ in the last word.
        total, fresh = 0, not rank or pattern[blank - 1] == GAP
        for i in range(kept):
            total = _add(new.words[i, blank], offers, seen, total)
        share = max(tries // (rank + 1), tries // 4)
        if fresh:
            total = _from_ahead(index, pattern, blank, share, offers, seen, total)
        for depth in range(order - 1, 0 if fresh else 1, -1):
            total = _offer(
                index, before[depth, 0], before[depth, 1], depth, share, offers, seen, total
            )
        for word in offers[:total]:
            score, seen[word] = base, False
            copy(before, trial)
            for at in range(blank, stop):
                if score > floor or not mixed:  # With mixed hyperedges a score only falls.
                    score += step(index, trial, at, word if at == blank else pattern[at], notes)
            if score > floor:
                slot, kept = (worst, kept) if kept == width else (kept, kept + 1)
                for at in range(stop):
                    new.words[slot, at] = old.words[parent, at] if at < blank else pattern[at]
                new.words[slot, blank], new.scores[slot] = word, score
                copy(trial, new.ranges[slot])
                worst = _extreme(new.scores[:kept], -1)
                floor = new.scores[worst] if kept == width else floor
    return kept


@inner
def _extreme(scores: Floats, sign: int) -> int:
    best = 0
    for i in range(len(scores)):
        best = i if sign * scores[i] > sign * scores[best] else best
    return best


@inner
def _from_ahead(
    index: Index,
    pattern: Numbers,
    blank: int,
    tries: int,
    offers: Numbers,
    seen: NDArray[np.bool_],
    count: int,
) -> int:
    """Offer words that come this far before the next known words, and common words."""
    start = blank + 1
    while pattern[start] == GAP:
        start += 1
    for stop in range(min(len(pattern), start + len(index.tallies) - 1), start - 1, -1):
        # A lone mark is found at the start of a sentence, which is also the end of the one before.
        low, high = locate(index, pattern[start:stop])
        count = _offer(index, low, high, blank - start, tries, offers, seen, count)
    return count if count else _offer(index, 0, 1, 1, 1, offers, seen, 0)


@borrowing
def _offer(
    index: Index,
    low: int,
    high: int,
    shift: int,
    tries: int,
    offers: Numbers,
    seen: NDArray[np.bool_],
    count: int,
) -> int:
    """Add the words `shift` places on from evenly spaced suffixes, which finds the common ones."""
    for suffix in range(low, high, (high - low) // tries + 1):
        count = _add(index.text[max(0, index.suffixes[suffix] + shift)], offers, seen, count)
    return count


@borrowing
def _add(word: int, offers: Numbers, seen: NDArray[np.bool_], count: int) -> int:
    if word == MARK or seen[word]:
        return count
    offers[count], seen[word] = word, True
    return count + 1
