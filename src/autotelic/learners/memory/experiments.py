"""Zhang's experiments, on what a memory holds. Each has his fixed orders beside the mixed ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autotelic.learners.memory.contents import Contents, Experience
from autotelic.learners.memory.game import Card, Pupil, deal
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.seeds import Stream, generator
from autotelic.worlds.footage import words

_SIZES, _BLANKS, _EXAMPLES = 6, (1, 2, 3), 12
_IMAGE_ORDERS, _FLIPS = (10, 20, 40, 70, 100, 160, 340), (0, 0.05, 0.2)
_MIXED = "mixed"


@dataclass(frozen=True)
class Point:
    """The percentage of answers that were right, at one place on one curve of one plot."""

    plot: str
    axis: str
    curve: str
    x: int
    percent: float


@dataclass(frozen=True)
class Example:
    """A query, and what the whole memory makes of it."""

    query: str
    completion: str
    source: str
    true_sentence: str
    true_source: str


def blanked(sentence: Sequence[str], blanks: int, rng: np.random.Generator) -> str:
    """Return a query: the sentence with this many of its words hidden."""
    hidden = rng.choice(len(sentence), blanks, replace=False)
    return " ".join(words.BLANK if i in hidden else word for i, word in enumerate(sentence))


def tolerable(answer: str, truth: str) -> bool:
    """Whether two sentences share at least half of all the words that they use."""
    one, other = set(words.split(answer)), set(words.split(truth))
    return 2 * len(one & other) >= len(one | other)


def completions(contents: Contents, queries: int, seed: int) -> Iterator[Point]:
    """Ask about sentences from the whole corpus, while more and more of it is learned."""
    rng, sentences = generator(seed, Stream.TESTS, 0), contents.sentences
    asked = [sentences[item] for item in _askable(contents, queries, rng)]
    tests = {n: [(blanked(x, n, rng), words.join(x)) for x in asked] for n in _BLANKS}
    models: dict[str, dict[str, Any]] = {
        **{f"order {order}": {"edges": "fixed", "order": order} for order in (2, 3, 4)},
        _MIXED: {},
    }
    learned, order = Contents.of([]), rng.permutation(len(contents))
    for part in np.array_split(order, min(_SIZES, len(order))) if asked else ():
        learned += Contents.of([Experience(sentences[item], "", {}) for item in part.tolist()])
        for name, settings in models.items():
            (memory := Hypernetwork(seed=seed, **settings)).adopt(learned)
            for n, test in tests.items():
                right = [memory.complete(query)[0].text == truth for query, truth in test]
                plot = f"Completions with {n} blank{'s' * (n > 1)}"
                yield Point(plot, "sentences learned", name, len(learned), _percent(right))


def examples(memory: Hypernetwork, seed: int) -> Iterator[Example]:
    """Yield a few completions, with their sources."""
    contents, rng = memory.contents, generator(seed, Stream.EXAMPLES, 0)
    for i, item in enumerate(_askable(contents, _EXAMPLES, rng)):
        sentence, source = contents.sentences[item], contents.names[contents.sources[item]]
        query = blanked(sentence, _BLANKS[i % len(_BLANKS)], rng)
        answer = memory.complete(query)[0].text
        yield Example(query, answer, memory.classify(answer)[0].text, words.join(sentence), source)


def recalls(memory: Hypernetwork, queries: int, seed: int) -> Iterator[Point]:
    """Ask for lines against the image order, and for scenes against the text order."""
    rng, items = generator(seed, Stream.TESTS, 1), memory.contents.scenes["picture"].items
    if not len(items):
        return
    cards = deal(memory, len(items), rng)
    asked, (height, width) = cards[:queries], memory.shapes["picture"]
    contents = Contents.of(
        [Experience(words.split(x.text), "", {"picture": x.picture}) for x in cards]
    )

    def pupil(**settings: Any) -> Pupil:
        (learner := Hypernetwork(seed=seed, width=width, height=height, **settings)).adopt(contents)
        return Pupil(learner)

    for flips in _FLIPS:
        shown = [Card(x.text, x.picture ^ (rng.random(x.picture.shape) < flips)) for x in asked]
        plot, mixed = f"Picture to text, {flips:.0%} of pixels flipped", _lines(pupil(), shown)
        for order in _IMAGE_ORDERS:
            perfect, tolerant = _lines(pupil(edges="fixed", order=3, image_order=order), shown)
            for curve, percent in (
                ("perfect", perfect),
                ("tolerant", tolerant),
                (_MIXED, mixed[0]),
            ):
                yield Point(plot, "image order", curve, order, percent)
    usual = _scenes(pupil(), asked)
    for order in range(2, 7):
        fixed = _scenes(pupil(edges="fixed", order=order), asked)
        for curve, percent in (("fixed", fixed), (_MIXED, usual)):
            yield Point("Text to picture", "text order", curve, order, percent)


def _askable(contents: Contents, count: int, rng: np.random.Generator) -> list[int]:
    """Choose sentences of 5 to 12 words, which leave something to go by."""
    lengths = np.diff(contents.sentences.marks) - 1
    return rng.permutation(np.flatnonzero((lengths >= 5) & (lengths <= 12)))[:count].tolist()


def _lines(pupil: Pupil, cards: Sequence[Card]) -> tuple[float, float]:
    pairs = [(pupil.line(card.picture, ""), card.text) for card in cards]
    return _percent([a == b for a, b in pairs]), _percent([tolerable(a, b) for a, b in pairs])


def _scenes(pupil: Pupil, cards: Sequence[Card]) -> float:
    found = [(pupil.scene(card.text, None), card.picture) for card in cards]
    return _percent([a is not None and (a == b).all() for a, b in found])


def _percent(right: Sequence[Any]) -> float:
    return round(100 * float(np.mean(right)), 2)
