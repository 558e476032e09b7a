"""Zhang's cross-modal hyperedges: each binds a run of a caption's words to some random cells."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.memory.answers import Answer, Edge
from autotelic.learners.memory.contents import Contents
from autotelic.learners.memory.draws import POOL, agreeing, draw_edges
from autotelic.learners.memory.patterns import Cells
from autotelic.learners.memory.phrases import Phrases
from autotelic.learners.memory.sentences import MARK, Numbers
from autotelic.learners.memory.settings import MemorySettings
from autotelic.seeds import Stream, generator, key
from autotelic.worlds.footage.words import join

Phrase = tuple[int, ...]
_BEST_PLACES, _STARTS = 300, 5


class Crossings:
    """The fixed hyperedges of one sense."""

    def __init__(
        self,
        contents: Contents,
        sense: str,
        cells: int,
        phrases: Phrases,
        settings: MemorySettings,
        seed: int,
    ) -> None:
        scenes, self._phrases, self._cells = contents.scenes[sense], phrases, cells
        drawing = key(seed, Stream.WEIGHTS), contents.first, contents.sentences.marks, scenes.items
        self._words, self._starts = draw_edges(*drawing, phrases.order, settings.samples)
        self._bits, self._order = scenes.bits, settings.image_order
        self._pool = generator(seed, Stream.WEIGHTS, 1).integers(cells, size=POOL + self._order)

    def describe(self, cells: Cells, top: int) -> list[Answer]:
        """Chain the phrases of the hyperedges whose cells agree, from those with most votes."""
        agree = agreeing(self._bits, self._starts, self._pool, cells.ravel())
        places, counts = np.unique(self._words[agree], return_counts=True)
        votes: Counter[Phrase] = Counter()
        for i in np.argsort(-counts, kind="stable")[:_BEST_PLACES].tolist():
            votes[self._phrase(places[i])] = max(votes[self._phrase(places[i])], int(counts[i]))
        answers: dict[str, Answer] = {}
        for start, _ in votes.most_common(max(top, _STARTS)):
            sentence, used = _chain(start, votes)
            edges = tuple(
                Edge(self._label(phrase), votes[phrase], votes[phrase]) for phrase in used
            )
            text = join(self._phrases.sentences.spell(np.array([n for n in sentence if n != MARK])))
            score = min(1, sum(votes[phrase] for phrase in used) / self._words.shape[1])
            answers.setdefault(text, Answer(text, score, edges))
        return sorted(answers.values(), key=lambda answer: -answer.score)[:top]

    def imagine(self, pattern: Numbers) -> NDArray[np.float64]:
        """Let the hyperedges whose words agree vote on each cell. Say how near each scene is."""
        found = np.zeros(len(self._phrases.index.text), bool)
        for *_, low, high in self._phrases.matches(pattern):
            found[self._phrases.index.suffixes[low:high]] = True
        scenes, edges = np.nonzero(found[self._words])
        cells = self._pool[self._starts[scenes, edges][:, None] + np.arange(self._order)]
        dark = self._bits[scenes[:, None], cells >> 3] >> (7 - (cells & 7)) & 1
        votes = np.bincount(cells.ravel(), 2.0 * dark.ravel() - 1, self._cells)
        wrong = (self._bits ^ np.packbits(votes > 0)) & np.packbits(votes != 0)
        voted = np.count_nonzero(votes)
        return (voted - np.bitwise_count(wrong).sum(axis=1)) / max(1, voted)

    def _phrase(self, place: int) -> Phrase:
        numbers = self._phrases.index.text[place : place + self._phrases.order].tolist()
        return tuple(numbers[: numbers.index(MARK, 1) + 1] if MARK in numbers[1:] else numbers)

    def _label(self, phrase: Phrase) -> str:
        words = self._phrases.label(np.array(phrase), 0, len(phrase))
        return f"{words}, with {self._order} cells"


def _chain(start: Phrase, votes: Counter[Phrase]) -> tuple[Phrase, list[Phrase]]:
    """Grow a phrase at each end, by the strongest unused one that overlaps it, up to the marks."""
    sentence, used, overlap = start, [start], len(start) - 1
    for way in (1, -1):
        while sentence[::way][-1] != MARK:
            end = sentence[::way][-overlap:]
            fits = [x for x in votes if x[::way][:-1] == end and x not in used]
            if not fits:
                break
            used.append(max(fits, key=votes.__getitem__))
            sentence = (*sentence[::way], used[-1][::way][-1])[::way]
    return sentence, used
