"""The rounds between two commits, wherever the learner and the world live."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.explorer import Proposal


class Block(NamedTuple):
    """What came of some experiments, without any pictures: those are already in the history.

    Attributes:
        outcomes: The other fields of each outcome.
        summaries: What the learner reads of each.
        note: An account of the last one that failed.
    """

    outcomes: NDArray[Any]
    summaries: NDArray[Any]
    note: str | None = None


class Explored(NamedTuple):
    """The rows since the last commit, and the metrics that are new."""

    tried: Proposal
    outcomes: NDArray[Any]
    metrics: dict[str, float]
    note: str | None


def spans(start: int, stop: int, size: int) -> list[tuple[int, int]]:
    """Cut a range of rows at the multiples of `size`."""
    return list(pairwise([start, *range(start - start % size + size, stop, size), stop]))


def join_proposals(parts: Sequence[Proposal]) -> Proposal:
    """Put proposals end to end."""
    return parts[0] if len(parts) == 1 else Proposal(*map(np.concatenate, zip(*parts, strict=True)))


def join_blocks(parts: Sequence[Block]) -> Block:
    """Put blocks end to end."""
    if len(parts) == 1:
        return parts[0]
    outcomes, summaries, notes = zip(*parts, strict=True)
    note = next(filter(None, reversed(notes)), None)
    return Block(np.concatenate(outcomes), np.concatenate(summaries), note)


def explore(
    learner: Callable[..., Any],
    run: Callable[[int, NDArray[Any]], Block],
    rounds: list[tuple[int, int]],
) -> Explored:
    """Play these rounds. `learner` calls a `Learner`'s method by name."""
    proposals, blocks = [], []
    for first, end in rounds:
        proposals.append(learner("propose", end))
        blocks.append(run(first, proposals[-1].params))
        learner("learn", proposals[-1], blocks[-1])
    block = join_blocks(blocks)
    return Explored(join_proposals(proposals), block.outcomes, learner("news"), block.note)
