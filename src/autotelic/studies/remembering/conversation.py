"""The game in a terminal: a person asks the memory, and is asked by it."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.memory.game import line_hints
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.learners.memory.patterns import cells_of
from autotelic.worlds.footage import words

HELP = """\
Type a sentence with a ? for each missing word, and I fill it in and name its source.
  /imagine WORDS   I show a picture
  /ask             I ask you (so does an empty line)
  /quit            the end (so is Ctrl-D)"""
_BLOCKS, _MOST_BLANKS = np.array(list(" ▀▄█")), 3


def sketch(picture: NDArray[np.uint8]) -> str:
    """Return a picture in block characters, two pixels in each. The rarer colour is the ink."""
    dark = cells_of(picture, (picture.shape[0], picture.shape[1]), "picture")
    ink = np.pad(dark if dark.mean() < 0.5 else 1 - dark, ((0, len(dark) % 2), (0, 0)))
    return "\n".join("".join(row).rstrip() for row in _BLOCKS[ink[::2] + 2 * ink[1::2]]).strip("\n")


class Conversation:
    """Takes turns until `listen`, which is given a prompt, raises `EOFError`."""

    def __init__(
        self,
        memory: Hypernetwork,
        rng: np.random.Generator,
        listen: Callable[[str], str],
        say: Callable[[str], None],
    ) -> None:
        self._memory, self._rng, self._listen, self._say = memory, rng, listen, say
        self._asked = self._right = self._hints = 0

    def hold(self) -> None:
        """Play to the end, and give the score."""
        self._say(HELP)
        with suppress(EOFError, KeyboardInterrupt):
            while True:
                try:
                    self._turn(self._hear("> ", "quit", "exit"))
                except InputError as error:
                    self._say(f"Sorry: {error}")
        self._say(f"\nYou got {self._right} of {self._asked}. Hints used: {self._hints}.")

    def _hear(self, prompt: str, *ends: str) -> str:
        if (line := self._listen(prompt).strip()).lower() in ("/quit", *ends):
            raise EOFError
        return line

    def _turn(self, line: str) -> None:
        command, _, rest = line.lower().partition(" ")
        if command in ("", "/ask"):
            self._ask()
        elif command == "/imagine":
            answer = self._memory.imagine(rest)[0]
            assert answer.picture is not None
            self._say(f"{sketch(answer.picture)}\n{answer.text}  {answer.origin}".rstrip())
        elif command.startswith("/"):
            self._say(HELP)
        else:
            text = self._memory.complete(line)[0].text
            self._say(f"{text}  ({self._memory.classify(text)[0].text})")

    def _ask(self) -> None:
        contents = self._memory.contents
        if not len(contents):
            raise InputError("the memory has learned nothing yet")
        item = int(self._rng.integers(len(contents)))
        line, picture = contents.sentences[item], self._memory.picture(contents.first + item)
        hidden = self._rng.permutation(len(line)).tolist()
        if picture is None:
            hidden = hidden[: min(_MOST_BLANKS, 1 + len(line) // 4)]
        else:
            self._say(sketch(picture))
        self._say("Type the missing words, or the whole line.")
        for given, hint in enumerate(line_hints(words.join(line), hidden)):
            self._say(f"No. A hint: {hint}" if given else hint)
            self._hints += given > 0
            missing = [line[i] for i in sorted(hidden[given:])]
            guess = list(map(words.bare, words.split(self._hear("your answer: "))))
            if right := guess in ([*map(words.bare, line)], [*map(words.bare, missing)]):
                break
        self._asked, self._right = self._asked + 1, self._right + right
        verdict = "Right" if right else "No. It was"
        self._say(f"{verdict}: {words.join(line)}  ({contents.names[contents.sources[item]]})")
