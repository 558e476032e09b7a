"""A quick examination of a memory, on what it holds."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np

from autotelic.errors import InputError
from autotelic.learners.memory.experiments import blanked
from autotelic.learners.memory.game import Card, Pupil, against_novice, deal
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.learners.memory.patterns import cells_of
from autotelic.report.charts import FROM_ZERO, Chart, chart, line
from autotelic.seeds import Stream, generator
from autotelic.worlds.footage import words

QUERIES = 30
_BLANKS, _LENGTHS, _FLIPS = (1, 2, 3), range(4, 21), (0, 10, 20, 30, 40, 45)
_SCENES, _ROUNDS, _NOISE, _SHOWN, _SHOWN_FLIPS = 32, 10, 0.1, 4, 20
_PERCENT, _WHOLE = {"range": [-3, 103]}, {"dtick": 1}


class Examination:
    """The same questions for the same memory.

    Attributes:
        charts: The recall curves.
        completed: Some queries, each with its answer, its source, and any other truth.
        described: Some damaged pictures, each with its answer and the truth.
        imagined: Some damaged captions, each with the picture recalled and the true one.
    """

    def __init__(self, memory: Hypernetwork, seed: int) -> None:
        self._memory, self._seed, self._rng = memory, seed, generator(seed, Stream.TESTS, 0)
        self.completed: list[tuple[str, str, str, str]] = []
        self.described: list[tuple[Any, str, str]] = []
        self.imagined: list[tuple[str, Any, Any]] = []
        self._seen = bool(len(memory.contents.scenes["picture"].items))
        self.charts = list(self._sentences())
        if self._seen:
            cards = deal(memory, QUERIES, self._rng)
            self.charts += [self._lines(cards), self._scenes(cards)]

    def game(self) -> list[Chart]:
        """Return how a new learner scores at the game, with some of the memory's scenes."""
        if not self._seen:
            return []
        scores = against_novice(self._memory, _SCENES, _ROUNDS, _NOISE, self._seed)
        right, hints = [], []
        by_kind = groupby(sorted(scores, key=lambda score: score.kind), lambda score: score.kind)
        for number, (kind, own) in enumerate(by_kind):
            rounds, shares, needed = np.array([(x.round, x.right, x.hints) for x in own]).T
            right.append(line(number, kind, rounds, 100 * shares))
            hints.append(line(number, kind, rounds, needed))
        return [
            chart("Right at once", "round", "% of questions", right, yaxis=_PERCENT),
            chart("Hints needed", "round", "hints for each question", hints, yaxis=FROM_ZERO),
        ]

    def _sentences(self) -> Iterator[Chart]:
        contents = self._memory.contents
        fitting = np.flatnonzero(np.isin(np.diff(contents.sentences.marks) - 1, _LENGTHS))
        asked = [contents.sentences[i] for i in self._rng.permutation(fitting)[:QUERIES].tolist()]
        if not asked:
            return
        right = np.zeros(len(_BLANKS))
        for place, blanks in enumerate(_BLANKS):
            for number, sentence in enumerate(asked):
                query, truth = blanked(sentence, blanks, self._rng), words.join(sentence)
                answer = self._memory.complete(query)[0].text
                right[place] += 100 * (answer == truth) / len(asked)
                if number % len(_BLANKS) == place and number < _SHOWN * len(_BLANKS):
                    source = self._memory.classify(answer)[0].text
                    self.completed.append((query, answer, source, truth * (answer != truth)))
        yield _curve("Sentences completed", "words hidden", _BLANKS, right, xaxis=_WHOLE)

    def _lines(self, cards: list[Card]) -> Chart:
        pupil, right = Pupil(self._memory), np.zeros(len(_FLIPS))
        for place, flips in enumerate(_FLIPS):
            for number, card in enumerate(cards):
                cue = card.picture ^ (self._rng.random(card.picture.shape) < flips / 100)
                answer = pupil.line(cue, "")
                right[place] += 100 * (answer == card.text) / len(cards)
                if flips == _SHOWN_FLIPS and number < 2 * _SHOWN:
                    self.described.append((cue, answer, card.text))
        return _curve("Captions from pictures", "% of pixels flipped", _FLIPS, right)

    def _scenes(self, cards: list[Card]) -> Chart:
        """A caption keeps at least one word."""
        dropped = (0, *_BLANKS)
        right = np.zeros(len(dropped))
        for count in dropped:
            for number, card in enumerate(cards):
                said = words.split(card.text)
                gone = self._rng.permutation(len(said))[1 : 1 + count]
                cue = words.join([word for i, word in enumerate(said) if i not in gone])
                answer = self._imagine(cue)
                right[count] += 100 * (answer is not None and (answer == card.picture).all())
                if count == 1 and number < 2 * _SHOWN:
                    self.imagined.append((cue, answer, card.picture))
        title = "Pictures from captions"
        return _curve(title, "words left out", dropped, right / len(cards), xaxis=_WHOLE)

    def _imagine(self, cue: str) -> Any:
        """A stored memory answers in grey, and a card is black and white."""
        with suppress(InputError):  # The words bring nothing to mind.
            if (picture := self._memory.imagine(cue)[0].picture) is not None:
                return cells_of(picture, self._memory.shapes["picture"], "picture") == 1
        return None


def _curve(title: str, axis: str, x: Any, right: Any, **layout: Any) -> Chart:
    return chart(title, axis, "% right", [line(0, "", x, right)], yaxis=_PERCENT, **layout)
