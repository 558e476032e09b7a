"""An associative memory for words, pictures and sound (Zhang 2008)."""

from collections.abc import Iterable
from dataclasses import fields, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.errors import InputError
from autotelic.learners.memory import search
from autotelic.learners.memory.answers import Answer, Edge, heaviest, shares
from autotelic.learners.memory.contents import Contents, Experience, merged
from autotelic.learners.memory.crossing import Crossings
from autotelic.learners.memory.patterns import HIDDEN, Cells, Tilings, cells_of, unpacked
from autotelic.learners.memory.phrases import Changes, Phrases
from autotelic.learners.memory.repair import near_spellings, repairs
from autotelic.learners.memory.sentences import Numbers
from autotelic.learners.memory.settings import MemorySettings
from autotelic.learners.memory.tuning import tune
from autotelic.learners.memory.voting import Voters
from autotelic.seeds import Stream, generator
from autotelic.worlds.footage import SPECTROGRAM, words

MOST_ANSWERS = 100
_BLOCK = 10_000


class Hypernetwork:
    """Learns one experience at a time, and recalls from any part of one.

    Each kind of recall returns up to `top` answers, best first, and with `explain` the hyperedges
    behind them. A picture is a grey array of shape (height, width) from 0 to 255, with NaN where
    it is hidden; or booleans, true where it is dark. A sound is a `spectrogram`.

    Args:
        settings: The keys under `memory` in docs/settings.md.

    Raises:
        InputError: A query has no word or too many, or nothing in the memory can answer it.
    """

    def __init__(self, *, seed: int = 0, **settings: Any) -> None:
        if unknown := settings.keys() - {item.name for item in fields(MemorySettings)}:
            raise InputError(f"unknown setting {min(unknown)}")
        self.settings, self.seed = MemorySettings(**settings), seed
        self.shapes = {"picture": (self.settings.height, self.settings.width), "sound": SPECTROGRAM}
        self.changes: Changes = {}
        self._fresh: list[Experience] = []
        self._parts: list[Contents] = []
        self._contents: Contents | None = None
        self._recall: tuple[Phrases, Voters] | None = None
        self._senses: dict[str, Tilings | Crossings] = {}

    def learn(
        self,
        text: str,
        source: str = "",
        picture: ArrayLike | None = None,
        sound: ArrayLike | None = None,
    ) -> None:
        """Take in one sentence, with what was seen and heard with it."""
        if not isinstance(source, str):
            raise InputError(f"a source must be text, not {type(source).__name__}")
        senses = {}
        for sense, values in (("picture", picture), ("sound", sound)):
            if values is not None:
                senses[sense] = cells_of(values, self.shapes[sense], sense) == 1
        self._fresh.append(Experience(_sentence(text), source, senses))
        if len(self._fresh) >= _BLOCK:
            self._sort_fresh()

    def merge(self, contents: Contents) -> None:
        """Take in what another memory holds, as if its experiences had come now."""
        self._sort_fresh()
        self._parts.append(contents)
        # Waiting until the parts rival the whole keeps the cost of merging linear.
        if sum(map(len, self._parts)) >= len(self._contents or ()):
            self._settle()

    def adopt(self, contents: Contents) -> None:
        """Hold these contents in place of its own."""
        self._contents, self._fresh, self._parts = contents, [], []
        self._recall, self._senses = None, {}

    @property
    def contents(self) -> Contents:
        """All that it holds."""
        self._sort_fresh()
        self._settle()
        return Contents.of([]) if self._contents is None else self._contents

    def tune(self, steps: int) -> None:
        """Take steps of the learning rule, on the weights of the hyperedges over words."""
        contents, phrases = self.contents, self._indexes()[0]
        rng = generator(
            self.seed, Stream.TRAINING, contents.first + len(contents) + len(self.changes)
        )
        tune(phrases, steps, self.settings.rate, rng)
        self.changes = phrases.changes

    def energy(self, text: str) -> float:
        """Return minus the sum of the weights of the hyperedges that agree with a sentence."""
        phrases = self._indexes()[0]
        return -float(phrases.weights([phrases.pattern(_sentence(text))])[0])

    def complete(self, text: str, top: int = 1, *, explain: bool = False) -> list[Answer]:
        """Fill each free-standing `?` with a word. A sentence that has none is repaired."""
        asked, phrases = _sentence(text, blanks=True), self._indexes(top)[0]
        if words.BLANK in asked:
            filled = phrases.fillings(phrases.pattern(asked), top)
            weights = phrases.weights(filled).tolist() if len(filled) > 1 else [0.0]
            found = list(zip((phrases.spell(x, asked) for x in filled), weights, strict=True))
        else:
            found = repairs(phrases, asked)
        scores, answers = shares(np.array([weight for _, weight in found])), []
        for i in heaviest(scores, top):
            edges = phrases.edges(phrases.pattern(found[i][0])) if explain else ()
            answers.append(Answer(words.join(found[i][0]), float(scores[i]), _ranked(edges)))
        return answers

    def classify(self, text: str, top: int = 1, *, explain: bool = False) -> list[Answer]:
        """Say which source a sentence came from."""
        phrases, voters = self._indexes(top)
        pattern = self._known(text)
        weights, found, votes = voters.for_sources(pattern)
        scores, answers = shares(weights), []
        for source in heaviest(weights, top):
            edges = (
                Edge(phrases.label(pattern, start, order), count, float(vote))
                for (start, order, count), vote in zip(found, votes[:, source], strict=True)
            )
            name = self.contents.names[source]
            answers.append(Answer(name, float(scores[source]), _ranked(edges if explain else ())))
        return answers

    def describe(
        self,
        picture: ArrayLike | None = None,
        top: int = 1,
        *,
        sound: ArrayLike | None = None,
        hint: str = "",
        explain: bool = False,
    ) -> list[Answer]:
        """Return the words for a picture or a sound, which must fit a `hint` such as `red ? ?`.

        Fixed hyperedges give no answer if none of them agrees.
        """
        if (picture is None) == (sound is None):
            raise InputError("describe takes a picture or a sound")
        sense, values = ("sound", sound) if picture is None else ("picture", picture)
        cells, phrases = cells_of(values, self.shapes[sense], sense), self._indexes(top)[0]
        edges = self._sense(sense)
        if isinstance(edges, Crossings):
            if hint:
                return self.complete(hint, top, explain=explain)
            found = edges.describe(cells, top)
            return [replace(x, edges=_ranked(x.edges if explain else ())) for x in found]
        scores, items = edges.votes(cells), self.contents.scenes[sense].items
        if hint:
            starts = search.fitting(phrases.index, phrases.pattern(_sentence(hint, blanks=True)))
            fit = np.isin(phrases.sentences.marks[items], starts)
            if not fit.any():
                return self.complete(hint, top, explain=explain)
            scores = np.where(fit, scores, -1)
        return [
            self._scene(items[i], scores[i], edges.edges(cells, i) if explain else ())
            for i in heaviest(scores, top)
            if scores[i] >= 0
        ]

    def imagine(
        self, text: str, top: int = 1, *, hint: ArrayLike | None = None, explain: bool = False
    ) -> list[Answer]:
        """Return the scenes that some words bring to mind. A `hint` is a partly hidden picture."""
        voters, edges = self._indexes(top)[1], self._sense("picture")
        pattern, scenes = self._known(text), self.contents.scenes["picture"]
        if isinstance(edges, Crossings):
            scores = edges.imagine(pattern)
        else:
            scores = voters.for_scenes(pattern, scenes.items)
        if not scores.any():
            raise InputError(f"no picture has a caption like {text!r}")
        if hint is not None:
            cells = cells_of(hint, self.shapes["picture"], "hint")
            scores = (scores + _agreement(scenes.bits, cells)) / 2
        best = {scenes.items[i]: scores[i] for i in heaviest(scores, top) if scores[i] > 0}
        return [
            self._scene(item, score, voters.edges_for(pattern, item) if explain else ())
            for item, score in best.items()
        ]

    def picture(self, row: int) -> NDArray[np.uint8] | None:
        """Return the picture that came with a row, in black and white, if it holds one."""
        scenes, item = self.contents.scenes["picture"], row - self.contents.first
        place = np.searchsorted(scenes.items, item)
        if item not in scenes.items[place : place + 1]:
            return None
        return np.uint8(255) * (1 - unpacked(scenes.bits[place], self.shapes["picture"]))

    def origin(self, row: int) -> str:
        """Return where a row came from, if that is known."""
        return ""

    def _scene(self, item: int, score: float, edges: Iterable[Edge]) -> Answer:
        text, row = words.join(self.contents.sentences[item]), int(self.contents.first + item)
        return Answer(text, float(score), _ranked(edges), row, self.picture(row), self.origin(row))

    def _known(self, text: str) -> Numbers:
        """Return the pattern of a query that has at least one word to go by."""
        asked, phrases = _sentence(text), self._indexes()[0]
        pattern = phrases.pattern(asked)
        if pattern.max() <= 0:
            near = [x for word in asked[:3] for x in near_spellings(phrases, word)[:2]]
            hint = f". It knows {', '.join(near)}" if near else ""
            raise InputError(f"the memory has met no word of {text!r}{hint}")
        return pattern

    def _indexes(self, top: int = 1) -> tuple[Phrases, Voters]:
        if not isinstance(top, Integral) or not 1 <= top <= MOST_ANSWERS:
            raise InputError(f"top must be between 1 and {MOST_ANSWERS}, not {top!r}")
        if not len(contents := self.contents):
            raise InputError("the memory has learned nothing yet")
        if self._recall is None:
            phrases = Phrases(contents, self.settings, self.seed, self.changes)
            self._recall = phrases, Voters(contents, phrases)
        return self._recall

    def _sense(self, sense: str) -> Tilings | Crossings:
        contents, shape = self.contents, self.shapes[sense]
        if not len(contents.scenes[sense].items):
            raise InputError(f"the memory holds no {sense}s")
        if sense not in self._senses and self.settings.edges == "fixed":
            crossing = contents, sense, shape[0] * shape[1], self._indexes()[0], self.settings
            self._senses[sense] = Crossings(*crossing, self.seed)
        elif sense not in self._senses:
            rng = generator(self.seed, Stream.WEIGHTS, 1)
            self._senses[sense] = Tilings(contents.scenes[sense].bits, shape, rng)
        return self._senses[sense]

    def _sort_fresh(self) -> None:
        if self._fresh:
            fresh, self._fresh = self._fresh, []
            self.merge(Contents.of(fresh))

    def _settle(self) -> None:
        if self._parts:
            new = merged(self._parts)
            whole = new if self._contents is None else self._contents + new
            self.adopt(whole.within(self.settings.megabytes))


def _sentence(text: str, *, blanks: bool = False) -> list[str]:
    if not isinstance(text, str):
        raise InputError(f"a sentence must be text, not {type(text).__name__}")
    found = words.split(text, blanks=blanks)
    if not found:
        raise InputError(f"{text[:40]!r} has no words")
    if len(found) > words.LONGEST:
        raise InputError(f"a sentence has at most {words.LONGEST} words, not {len(found):,}")
    return found


def _agreement(bits: NDArray[np.uint8], cells: Cells) -> Any:
    """A hint is one hyperedge, which a scene agrees with or does not."""
    return ~((bits ^ np.packbits(cells == 1)) & np.packbits(cells != HIDDEN)).any(axis=1)


def _ranked(edges: Iterable[Edge]) -> tuple[Edge, ...]:
    return tuple(sorted(edges, key=lambda edge: -edge.weight))
