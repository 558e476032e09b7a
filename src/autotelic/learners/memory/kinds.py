"""Kinds of word, so that a hyperedge learned from `on monday` also speaks for `on friday`.

Words are exchanged between kinds while that makes neighbouring kinds tell more about each other
(Kneser and Ney 1993). The text, with each word replaced by its kind, is then indexed as words are.
"""

import math

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, compiled
from autotelic.learners.memory.sentences import MARK, Numbers, Sentences
from autotelic.learners.memory.weights import Floats, index_of, weigh

Kinds = NDArray[np.uint8]
Counts = NDArray[np.int64]
_KINDS, _PASSES, _LEAST_TEXT = 192, 3, 50_000
_BITS, _LONGEST = 8, 4
_PLACE_BITS = 64 - _BITS * _LONGEST


def kinds_of(sentences: Sentences) -> Kinds:
    """Return the kind of each word; or none, if there is too little text to tell."""
    if len(sentences.text) < _LEAST_TEXT:
        return np.zeros(0, np.uint8)
    uses = np.bincount(sentences.text[:-1])
    commonest = 1 + np.argsort(-uses[1:], kind="stable")
    kinds = np.zeros(len(uses), np.uint8)
    kinds[commonest] = np.minimum(np.arange(1, len(uses)), _KINDS - 1)
    small = np.arange(2**16, dtype=np.float64)
    table, firsts = small * np.log(np.maximum(small, 1)), np.append(0, uses.cumsum())
    _exchange(sentences.text, sentences.suffixes, firsts, commonest, kinds, table)
    return kinds


class KindEdges:
    """The hyperedges over kinds."""

    def __init__(self, sentences: Sentences, kinds: Kinds, uses: Counts, order: int) -> None:
        text = kinds[sentences.text]
        keys = _keys(text)
        keys.sort()
        keys &= np.uint64(2**_PLACE_BITS - 1)
        suffixes = keys.astype(np.int32)
        del keys
        self._index = index_of(text, suffixes, _KINDS, min(order, _LONGEST))
        shares = np.log(uses / np.bincount(kinds, uses)[kinds])
        # An unknown word, whose number is -1, is taken for the rarest.
        self._kinds = np.append(kinds, kinds[uses.argmin()]).astype(np.int32)
        self._shares = np.append(shares, shares[uses.argmin()])

    def weight(self, pattern: Numbers) -> float:
        """Return the log-probability of a sentence's kinds, and of each word within its kind."""
        return weigh(self._index, self._kinds[pattern])[0] + float(self._shares[pattern].sum())


@compiled
def _keys(text: Kinds) -> NDArray[np.uint64]:
    """Pack the kinds that start at each place, and then the place, into a number to sort by."""
    keys, key = np.empty(len(text) - 1, np.uint64), np.uint64(0)
    for place in range(len(keys) - 1, -1, -1):
        key = key >> np.uint64(_BITS) | np.uint64(text[place]) << np.uint64(64 - _BITS)
        key = key >> np.uint64(_PLACE_BITS) << np.uint64(_PLACE_BITS)
        keys[place] = key | np.uint64(place)
    return keys


@compiled
def _exchange(
    text: Numbers, suffixes: Numbers, firsts: Counts, words: Counts, kinds: Kinds, table: Floats
) -> None:
    """`pairs[0, a, b]` counts kind b before kind a, and `pairs[1, a, b]` after it."""
    pairs, sizes = np.zeros((2, _KINDS, _KINDS), np.int64), np.zeros(_KINDS, np.int64)
    for place in range(len(suffixes)):
        kind, after = kinds[text[place]], kinds[text[place + 1]]
        pairs[0, after, kind] += 1
        pairs[1, kind, after] += 1
        sizes[kind] += 1
    beside, gains = np.zeros((2, _KINDS), np.int64), np.zeros(_KINDS)
    for turn in range(_PASSES * len(words)):
        word, twice = words[turn % len(words)], 0
        uses = firsts[word + 1] - firsts[word]
        for place in suffixes[firsts[word] : firsts[word + 1]]:
            beside[0, kinds[text[place - 1]]] += text[place - 1] != word
            beside[1, kinds[text[place + 1]]] += text[place + 1] != word
            twice += text[place + 1] == word
        _move(pairs, beside, twice, kinds[word], -1)
        sizes[kinds[word]] -= uses
        for kind in range(_KINDS):
            gains[kind] = -2 * _growth(table, sizes[kind], uses)
        for side in range(2):
            for other in range(_KINDS):
                for kind in range(_KINDS if beside[side, other] else 0):
                    gains[kind] += _growth(table, pairs[1 - side, other, kind], beside[side, other])
        for kind in range(MARK + 1, _KINDS):
            kinds[word] = kind if gains[kind] > gains[kinds[word]] else kinds[word]
        _move(pairs, beside, twice, kinds[word], 1)
        sizes[kinds[word]] += uses
        beside.fill(0)


@borrowing
def _move(pairs: Counts, beside: Counts, twice: int, kind: int, sign: int) -> None:
    for side in range(2):
        pairs[side, kind, kind] += sign * twice
        for other in range(_KINDS):
            pairs[side, kind, other] += sign * beside[side, other]
            pairs[1 - side, other, kind] += sign * beside[side, other]


@borrowing
def _growth(table: Floats, count: int, more: int) -> float:
    """Return how much n log n grows."""
    if count + more < len(table):
        return table[count + more] - table[count]
    return (count + more) * math.log(count + more) - count * math.log(max(count, 1))
