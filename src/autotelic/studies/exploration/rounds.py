"""The rounds between two commits, wherever the learner and the world live."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.experience import essentials
from autotelic.learners.goals.explorer import Proposal
from autotelic.learners.goals.spaces.frozen import FrozenEncoder


class Aids(NamedTuple):
    """Models that the learner lends the shards, so that it need not do their work itself."""

    judge: bytes | None = None
    encoder: FrozenEncoder | None = None


class Block(NamedTuple):
    """What came of some experiments, without the bulk, which is already in the history.

    Attributes:
        outcomes: The other fields of each outcome.
        summaries: What the learner reads of each.
        params: The other fields of parameters that were bred.
        packed: Those experiments as the learner keeps them.
        note: An account of the last one that failed.
    """

    outcomes: NDArray[Any]
    summaries: NDArray[Any]
    params: NDArray[Any] | None = None
    packed: NDArray[Any] | None = None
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
    *fields, notes = zip(*parts, strict=True)
    joined: Any = [None if field[0] is None else np.concatenate(field) for field in fields]
    return Block._make([*joined, next(filter(None, reversed(notes)), None)])


def explore(
    learner: Callable[..., Any],
    run: Callable[[int, NDArray[Any], Aids], Block],
    rounds: list[tuple[int, int]],
) -> Explored:
    """Play these rounds. `learner` calls a `Learner`'s method by name."""
    proposals, outcomes, note = [], [], None
    for first, end in rounds:
        tried, aids = learner("propose", end)
        kept, block = tried, run(first, tried.params, aids)
        if block.packed is not None:
            tried, kept = tried._replace(params=block.params), tried._replace(params=block.packed)
        learner("learn", kept, Block(essentials(block.outcomes), block.summaries))
        proposals.append(tried)
        outcomes.append(block.outcomes)
        note = block.note or note
    return Explored(join_proposals(proposals), np.concatenate(outcomes), learner("news"), note)
