"""What recall returns."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Edge:
    """A hyperedge that agrees with an answer, how often it was met if that is kept, and its weight.

    In `binds`, `^` and `$` are the start and the end of a sentence.
    """

    binds: str
    count: int | None
    weight: float


@dataclass(frozen=True)
class Answer:
    """One alternative.

    Attributes:
        text: The sentence, the source, or the caption.
        score: From 0 to 1. For a sentence or a source it is its share of the probability; for a
            scene, the share of the query's hyperedges that agree with it.
        edges: The hyperedges behind it, heaviest first, if they were asked for.
        row: The item that was recalled, if it was one scene.
        picture: That scene, in grey, shape (height, width).
        origin: For a stored memory, the scene's file, its time in a video or its row in a run.
    """

    text: str
    score: float
    edges: tuple[Edge, ...] = ()
    row: int | None = None
    picture: NDArray[np.uint8] | None = field(default=None, repr=False, compare=False)
    origin: str = ""


def shares(weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the probabilities that these weights give."""
    odds = np.exp(weights - weights.max())
    return odds / odds.sum()


def heaviest(weights: NDArray[np.float64], count: int) -> list[int]:
    """Return the places of the largest weights. Of equal ones the earliest comes first."""
    if count == 1:
        return [int(weights.argmax())]
    return np.argsort(-weights, kind="stable")[:count].tolist()
