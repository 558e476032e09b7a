"""The Multimodal Memory Game: a manager asks, hints after a miss, and keeps the score."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.learners.memory.patterns import cells_of
from autotelic.seeds import Stream, generator
from autotelic.worlds.footage import words

Picture = NDArray[np.bool_]
_PICTURE_HINTS = 4


@dataclass(frozen=True)
class Card:
    """A scene and its line."""

    text: str
    picture: Picture


@dataclass(frozen=True)
class Score:
    """One kind of question in one round: the share right at once, and the mean hints needed."""

    round: int
    kind: str
    right: float
    hints: float


class Player(Protocol):
    """Whoever answers the manager."""

    def line(self, picture: Picture, hint: str) -> str:
        """Say a scene's line. The hint is empty, or has `?` for the words that are still hidden."""

    def scene(self, text: str, hint: NDArray[np.float64] | None) -> Picture | None:
        """Show a line's scene. The hint is a grey picture, with NaN where it is still hidden."""

    def study(self, card: Card) -> None:
        """Look at an answer that needed hints."""


class Pupil:
    """A memory as a player."""

    def __init__(self, memory: Hypernetwork) -> None:
        self.memory = memory

    def line(self, picture: Picture, hint: str) -> str:
        with suppress(InputError):  # It has seen no picture yet.
            return "".join(answer.text for answer in self.memory.describe(picture, hint=hint))
        return ""

    def scene(self, text: str, hint: NDArray[np.float64] | None) -> Picture | None:
        with suppress(InputError):  # The words bring nothing to mind.
            picture = self.memory.imagine(text, hint=hint)[0].picture
            return None if picture is None else picture == 0
        return None

    def study(self, card: Card) -> None:
        self.memory.learn(card.text, picture=card.picture)


def deal(memory: Hypernetwork, most: int, rng: np.random.Generator) -> list[Card]:
    """Return up to `most` of the scenes that a memory holds, shuffled."""
    contents, cards = memory.contents, []
    if not len(items := contents.scenes["picture"].items):
        raise InputError("the game needs a memory that holds pictures")
    for item in rng.permutation(items)[:most].tolist():
        cells = cells_of(memory.picture(contents.first + item), memory.shapes["picture"], "picture")
        cards.append(Card(words.join(contents.sentences[item]), cells == 1))
    return cards


def line_hints(text: str, hidden: Sequence[int]) -> Iterator[str]:
    """Yield a line with these words hidden, and then with one fewer each time, down to one."""
    line = words.split(text)
    for shown in range(len(hidden)):
        yield " ".join(words.BLANK if i in hidden[shown:] else x for i, x in enumerate(line))


def ask_line(player: Player, card: Card, shown: Picture, rng: np.random.Generator) -> int:
    """Return the hints that it took. They give the length, then each word, and then the answer."""
    line = words.split(card.text)
    for given, hint in enumerate(["", *line_hints(card.text, rng.permutation(len(line)).tolist())]):
        if words.split(player.line(shown, hint)) == line:
            return given
    return len(line) + 1


def ask_scene(player: Player, card: Card, rng: np.random.Generator) -> int:
    """Return the hints that it took. Each shows another quarter of the pixels."""
    turns = rng.integers(_PICTURE_HINTS, size=card.picture.shape)
    for given in range(_PICTURE_HINTS):
        hint = np.where(turns < given, 255.0 * ~card.picture, np.nan) if given else None
        if (answer := player.scene(card.text, hint)) is not None and (answer == card.picture).all():
            return given
    return _PICTURE_HINTS


def play(
    player: Player, cards: Sequence[Card], rounds: int, noise: float, seed: int
) -> Iterator[Score]:
    """Ask for the lines of a quarter of the cards in each round, and the scenes of another.

    A scene is shown with the share `noise` of its pixels flipped. The player studies each miss.
    """
    asked = -(-len(cards) // 4)
    for number in range(1, rounds + 1):
        rng = generator(seed, Stream.TESTS, number)
        order = rng.permutation(len(cards))
        for kind, chosen in (
            ("text from picture", order[:asked]),
            ("picture from text", order[-asked:]),
        ):
            hints = []
            for card in (cards[i] for i in chosen):
                if kind == "text from picture":
                    shown = card.picture ^ (rng.random(card.picture.shape) < noise)
                    hints.append(ask_line(player, card, shown, rng))
                else:
                    hints.append(ask_scene(player, card, rng))
                if hints[-1]:
                    player.study(card)
            yield Score(number, kind, hints.count(0) / asked, sum(hints) / asked)


def against_novice(
    memory: Hypernetwork, scenes: int, rounds: int, noise: float, seed: int
) -> Iterator[Score]:
    """Play with a memory's scenes. The player has its settings, and has seen none of them."""
    cards = deal(memory, scenes, generator(seed, Stream.TESTS, 0))
    return play(
        Pupil(Hypernetwork(seed=seed, **asdict(memory.settings))), cards, rounds, noise, seed
    )
