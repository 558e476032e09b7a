"""One thing to learn, as it is listed before anything bulky is read."""

from collections.abc import Callable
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
    """

    text: str
    source: str
    origin: str = ""
    scene: Reader | None = None
