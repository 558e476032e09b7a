"""Goal spaces. Each has two halves: a summary of an outcome, which shards can make,
and a model that turns summaries into codes."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from autotelic.devices import Device, resolve
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.goals.spaces.frozen import FrozenEncoder
from autotelic.learners.goals.spaces.plain import PlainSpace
from autotelic.worlds.world import Schema


class Space(Protocol):
    """A model that turns summaries into codes.

    Attributes:
        box: The lows and highs of goals, shape (2, d); None to follow what has been reached.
        metrics: What there is to say about the model in use.
    """

    box: NDArray[np.float64] | None
    metrics: dict[str, float]

    def add(self, summaries: NDArray[Any]) -> NDArray[np.float64]:
        """Return the codes of these next rows; or of all rows, if the model has just changed."""

    def encode(self, summaries: NDArray[Any]) -> NDArray[np.float64]:
        """Return the codes of summaries that are not rows."""

    def frozen(self) -> FrozenEncoder | None:
        """Return its encoder, if it has one that will never change."""

    def save(self) -> dict[str, NDArray[Any]]:
        """Return the model."""

    def restore(
        self, state: Mapping[str, NDArray[Any]], summaries: NDArray[Any]
    ) -> NDArray[np.float64]:
        """Take up a saved model and the rows that it had, and return their codes."""


def make_space(
    settings: ExplorerSettings,
    schema: Schema,
    seed: int,
    device: Device,
    executor: Executor | None,
    examples: Callable[[], NDArray[Any]],
) -> Space:
    """Return the space that settled `settings` name. `pretrained` learns from `examples`."""
    if settings.space in ("outcome", "hand", "dino"):
        return PlainSpace(settings, schema)
    from autotelic.learners.goals.spaces.online import OnlineSpace

    return OnlineSpace(settings, seed, resolve(device), executor, examples)
