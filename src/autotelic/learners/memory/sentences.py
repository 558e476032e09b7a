"""Sentences, sorted from each of their words on, so that every run of words can be counted.

A run of words is a hyperedge. All the places where it occurs are neighbours in that order, so one
array holds the hyperedges of every order, and the size of a range is a hyperedge's count.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, compiled

Numbers = NDArray[np.int32]
MARK = 0
"""The number of the empty word, which stands before, between and after sentences."""


@dataclass(frozen=True)
class Sentences:
    """The arrays depend only on the sentences and their order, and not on how they were merged.

    Attributes:
        vocabulary: The words, sorted.
        text: The number of each word of each sentence, with marks.
        suffixes: Each place in `text` but the last, sorted by what follows up to the next mark.
    """

    vocabulary: list[str]
    text: Numbers
    suffixes: Numbers

    @classmethod
    def of(cls, sentences: Sequence[list[str]]) -> "Sentences":
        """Sort these sentences, each a list of at least one word."""
        words = ["", *chain.from_iterable([*sentence, ""] for sentence in sentences)]
        vocabulary = sorted(set(words))
        text = renumbering(words, vocabulary)
        return cls(vocabulary, text, _sort(text))

    @cached_property
    def marks(self) -> NDArray[np.int64]:
        """Sentence i lies between the places `marks[i]` and `marks[i + 1]`."""
        return np.flatnonzero(self.text == MARK)

    def __len__(self) -> int:
        return len(self.marks) - 1

    def __getitem__(self, index: int) -> list[str]:
        return self.spell(self.text[self.marks[index] + 1 : self.marks[index + 1]])

    def __add__(self, later: "Sentences") -> "Sentences":
        vocabulary = list(dict.fromkeys(sorted(self.vocabulary + later.vocabulary)))
        first, second = (renumbering(x.vocabulary, vocabulary)[x.text] for x in (self, later))
        text = np.concatenate([first, second[1:]])
        suffixes = np.empty(len(text) - 1, np.int32)
        _merge(text, self.suffixes, later.suffixes + np.int32(len(first) - 1), suffixes)
        return Sentences(vocabulary, text, suffixes)

    def spell(self, numbers: Numbers) -> list[str]:
        """Return the words that have these numbers."""
        return [self.vocabulary[number] for number in numbers.tolist()]

    def since(self, first: int) -> "Sentences":
        """Return the sentences from the `first` on, with only the words that they use."""
        start = np.int32(self.marks[first])
        text, used = self.text[start:], np.zeros(len(self.vocabulary), bool)
        used[text] = True
        return Sentences(
            list(compress(self.vocabulary, used)),
            (np.cumsum(used, dtype=np.int32) - np.int32(1))[text],
            self.suffixes[self.suffixes >= start] - start,
        )


def renumbering(names: Sequence[str], among: Sequence[str]) -> Numbers:
    """Return the place of each name `among` the others."""
    places = {name: place for place, name in enumerate(among)}
    return np.fromiter(map(places.__getitem__, names), np.int32, len(names))


@borrowing
def shared(text: Numbers, one: int, other: int, most: int) -> int:
    """Count the words on which two places agree, up to `most`. An ending mark gives `most`."""
    for depth in range(most):
        word = text[one + depth]
        if word != text[other + depth]:
            return depth
        if word == MARK and depth:
            break
    return most


@compiled
def _merge(text: Numbers, early: Numbers, late: Numbers, merged: Numbers) -> None:
    i = j = 0
    while i < len(early) and j < len(late):
        depth = shared(text, early[i], late[j], len(text))
        if depth == len(text) or text[early[i] + depth] < text[late[j] + depth]:
            merged[i + j] = early[i]
            i += 1
        else:
            merged[i + j] = late[j]
            j += 1
    for rest in range(i, len(early)):
        merged[rest + j] = early[rest]
    for rest in range(j, len(late)):
        merged[i + rest] = late[rest]


@compiled
def _sort(text: Numbers) -> Numbers:
    places, spare = np.empty(len(text) - 1, np.int32), np.empty(len(text) - 1, np.int32)
    for place in range(len(places)):
        places[place] = place
    run = 1
    while run < len(places):
        for start in range(0, len(places), 2 * run):
            middle, stop = start + run, start + 2 * run
            _merge(text, places[start:middle], places[middle:stop], spare[start:stop])
        places, spare, run = spare, places, 2 * run
    return places
