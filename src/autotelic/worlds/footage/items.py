"""One thing to learn, as it is listed before anything bulky is read."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Size = tuple[int, int]
"""Width and height."""


class Scene(NamedTuple):
    """A grey picture, shape (height, width), and a spectrogram. Either may be lacking."""

    picture: NDArray[np.uint8] | None = None
    sound: NDArray[np.bool_] | None = None


Reader = Callable[[Size], Scene]


class Item(NamedTuple):
    """A sentence.

    Attributes:
        origin: Where its scene is in its source: a file, a time or a row.
        scene: Reads what goes with it, if anything does.
        fingerprint: What it is known by, if its text, source and origin are not enough.
    """

    text: str
    source: str
    origin: str = ""
    scene: Reader | None = None
    fingerprint: str = ""


def dealt(groups: Sequence[Sequence[Item]]) -> list[Item]:
    """Mix groups evenly, so that any stretch of the items is a fair sample of all."""
    items = list(chain(*groups))
    shares = [(np.arange(len(group)) + 0.5) / len(group) for group in groups if group]
    return [items[i] for i in np.argsort(np.concatenate([[], *shares]), kind="stable").tolist()]
