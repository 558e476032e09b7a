"""Hyperedges with a gap: two words that are not neighbours, such as `neither ... nor`.

One weighs more the more often its words come together than chance would have it. That is counted
when it is asked for, around evenly spaced occurrences of the rarer word.
"""

import math

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, compiled
from autotelic.learners.memory.sentences import MARK, Numbers
from autotelic.learners.memory.weights import Floats, Index

_REACH, _LOOKS, _DOUBT = 8, 400, 1.5
# A pair with one word between has a direction. One with more counts either way round.
_AFTER, _BEFORE, _FAR = range(3)
_SAY = (0.25, 0.25, 0.45)


@compiled
def gap_weights(index: Index, patterns: Numbers) -> Floats:
    """Return the weight of each pattern's pairs, shape (patterns, first place, distance)."""
    count, length = patterns.shape
    numbers, used = np.zeros(len(index.firsts), np.int32), 1
    for word in patterns.ravel():
        if word > MARK and not numbers[word]:
            numbers[word], used = used, used + 1
    met, done = np.zeros((used, 3, used + 1), np.int32), np.zeros(used, np.bool_)
    weights, total = np.zeros((count, length, _REACH + 1)), len(index.suffixes) - _uses(index, MARK)
    for row in range(count):
        for i in range(1, length - 1):
            for distance in range(2, min(_REACH + 1, length - 1 - i)):
                rare, common, way = patterns[row, i], patterns[row, i + distance], _AFTER
                if rare <= MARK or common <= MARK:
                    continue
                if _uses(index, rare) > _uses(index, common):
                    rare, common, way = common, rare, _BEFORE
                number, way = numbers[rare], way if distance == 2 else _FAR
                if not done[number]:
                    _look_around(index, rare, numbers, met[number])
                    done[number] = True
                expected = met[number, way, used] * _uses(index, common) / total
                surprise = (met[number, way, numbers[common]] + _DOUBT) / (expected + _DOUBT)
                weights[row, i, distance] = _SAY[way] * math.log(surprise)
    return weights


@borrowing
def _uses(index: Index, word: int) -> int:
    return index.firsts[word + 1] - index.firsts[word]


@borrowing
def _look_around(index: Index, word: int, numbers: Numbers, met: NDArray[np.int32]) -> None:
    """Count the words each way by their `numbers`, and in the last column all of them."""
    text, low, high = index.text, index.firsts[word], index.firsts[word + 1]
    stride = (high - low) // _LOOKS + 1
    for suffix in range(low, high, stride):  # Column 0 is spare. This fetches all the text at once.
        met[0, 0] += text[index.suffixes[suffix] - 1] + text[index.suffixes[suffix] + 1]
    for suffix in range(low, high, stride):
        for way, sign in ((_AFTER, 1), (_BEFORE, -1)):
            for distance in range(1, _REACH + 1):
                other = text[index.suffixes[suffix] + sign * distance]
                if other == MARK:
                    break
                if distance > 1:
                    met[way if distance == 2 else _FAR, numbers[other]] += 1
                    met[way if distance == 2 else _FAR, -1] += 1
