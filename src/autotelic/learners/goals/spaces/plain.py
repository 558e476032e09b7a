"""Goal spaces with nothing to learn: the summary is the code."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.choices import own_axes
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.worlds.world import Schema


class PlainSpace:
    """The outcome itself, perhaps clipped to its bounds; or features that are fixed."""

    def __init__(self, settings: ExplorerSettings, schema: Schema) -> None:
        bounds = schema.feature_bounds if settings.space == "hand" else schema.outcome_bounds
        if schema.pictures and (settings.space == "outcome" or bounds is None):
            bounds = np.tile([0.0, 1.0], (own_axes(settings, schema), 1))
        bounds = None if settings.space == "dino" else bounds
        self.box: NDArray[np.float64] | None = None if bounds is None else bounds.T.copy()
        self.metrics: dict[str, float] = {}
        self._limits = tuple(bounds.T) if bounds is not None and settings.clip else None

    def encode(self, summaries: NDArray[Any]) -> NDArray[np.float64]:
        if self._limits is None:
            return summaries
        return np.minimum(np.maximum(summaries, self._limits[0]), self._limits[1])

    add = encode

    def frozen(self) -> None:
        return None

    def save(self) -> dict[str, NDArray[Any]]:
        return {}

    def restore(
        self, state: Mapping[str, NDArray[Any]], summaries: NDArray[Any]
    ) -> NDArray[np.float64]:
        return self.add(summaries)
