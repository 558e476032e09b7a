"""All that a memory holds. It depends on the items and their order, and not on how they came."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.memory.kinds import Kinds, kinds_of
from autotelic.learners.memory.sentences import Numbers, Sentences, renumbering

SENSES = ("picture", "sound")
ARRAYS = (
    *("vocabulary", "text", "suffixes", "kinds", "names", "sources"),
    *(f"{sense}_{part}" for sense in SENSES for part in ("items", "bits")),
)
# Bytes, with the indexes that recall builds: for a word of text, a sentence, a word of the
# vocabulary, a scene, and each of its bytes.
_PLACE, _SENTENCE, _WORD, _SCENE, _BYTE = 25, 12, 160, 200, 4


@dataclass(frozen=True)
class Experience:
    """The words of one sentence, and the bits of what was seen and heard with it, by sense."""

    words: list[str]
    source: str
    senses: Mapping[str, NDArray[np.bool_]]


@dataclass(frozen=True)
class Scenes:
    """The `items` that came with one sense, ascending, and a row of packed `bits` for each."""

    items: NDArray[np.int64]
    bits: NDArray[np.uint8]

    def followed_by(self, later: "Scenes", shift: int) -> "Scenes":
        """Return both, with `shift` added to the later items."""
        bits = [part.bits for part in (self, later) if len(part.items)] or [self.bits]
        return Scenes(np.append(self.items, later.items + shift), np.concatenate(bits))

    def since(self, first: int) -> "Scenes":
        """Return those from item `first` on, numbered from there."""
        kept = self.items >= first
        return Scenes(self.items[kept] - first, self.bits[kept] if kept.any() else _packed([]))


@dataclass(frozen=True)
class Contents:
    """Item i is the row `first + i` of its life: the rows before that are forgotten.

    Attributes:
        sources: Each item's place in `names`, which is sorted.
    """

    sentences: Sentences
    names: list[str]
    sources: Numbers
    scenes: Mapping[str, Scenes]
    first: int = 0

    @classmethod
    def of(cls, experiences: Sequence[Experience]) -> "Contents":
        """Learn these from nothing."""
        sources, scenes = [item.source for item in experiences], {}
        for sense in SENSES:
            items = [i for i, item in enumerate(experiences) if sense in item.senses]
            bits = _packed([experiences[i].senses[sense] for i in items])
            scenes[sense] = Scenes(np.array(items, np.int64), bits)
        names, sentences = sorted(set(sources)), Sentences.of([item.words for item in experiences])
        return cls(sentences, names, renumbering(sources, names), scenes)

    @cached_property
    def kinds(self) -> Kinds:
        """The kind of each word. It follows from the sentences, and is stored only to save time."""
        return kinds_of(self.sentences)

    def __len__(self) -> int:
        return len(self.sources)

    def __add__(self, later: "Contents") -> "Contents":
        names = sorted({*self.names, *later.names})
        return Contents(
            self.sentences + later.sentences,
            names,
            np.concatenate([renumbering(x.names, names)[x.sources] for x in (self, later)]),
            {s: self.scenes[s].followed_by(later.scenes[s], len(self)) for s in SENSES},
            self.first,
        )

    def costs(self) -> NDArray[np.int64]:
        """Return the bytes that forgetting each item would free, once the older ones are gone."""
        text, marks = self.sentences.text, self.sentences.marks
        costs = _SENTENCE + _PLACE * np.diff(marks)
        last = np.zeros(len(self.sentences.vocabulary), np.int32)
        np.maximum.at(last, text, np.arange(len(text), dtype=np.int32))
        np.add.at(costs, np.searchsorted(marks, last[1:]) - 1, _WORD)
        for scenes in self.scenes.values():
            costs[scenes.items] += _SCENE + _BYTE * scenes.bits.shape[1]
        return costs

    def within(self, megabytes: float) -> "Contents":
        """Return the newest items that fit in this size, and at least one."""
        fit = np.searchsorted(self.costs()[::-1].cumsum(), megabytes * 1e6, "right")
        lost = len(self) - max(1, int(fit))
        if lost <= 0:
            return self
        used, sources = np.unique(self.sources[lost:], return_inverse=True)
        return Contents(
            self.sentences.since(lost),
            [self.names[i] for i in used],
            sources.astype(np.int32),
            {sense: scenes.since(lost) for sense, scenes in self.scenes.items()},
            self.first + lost,
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return it by the names under which it is stored."""
        words = (
            np.array(self.sentences.vocabulary, "T"),
            self.sentences.text,
            self.sentences.suffixes,
            self.kinds,
        )
        scenes = [
            x for sense in SENSES for x in (self.scenes[sense].items, self.scenes[sense].bits)
        ]
        return dict(
            zip(ARRAYS, (*words, np.array(self.names, "T"), self.sources, *scenes), strict=True)
        )

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], rows: int) -> "Contents":
        """Undo `arrays`, for a memory that had met this many `rows`."""
        contents = cls(
            Sentences(arrays["vocabulary"].tolist(), arrays["text"], arrays["suffixes"]),
            arrays["names"].tolist(),
            arrays["sources"],
            {s: Scenes(arrays[f"{s}_items"], arrays[f"{s}_bits"]) for s in SENSES},
            rows - len(arrays["sources"]),
        )
        vars(contents)["kinds"] = arrays["kinds"]
        return contents


def merged(parts: Sequence[Contents]) -> Contents:
    """Join parts in their order, by halves, so that no item is copied many times."""
    half = len(parts) // 2
    return merged(parts[:half]) + merged(parts[half:]) if half else parts[0]


def _packed(patterns: Sequence[NDArray[np.bool_]]) -> NDArray[np.uint8]:
    return np.array([np.packbits(x) for x in patterns]) if patterns else np.zeros((0, 0), np.uint8)
