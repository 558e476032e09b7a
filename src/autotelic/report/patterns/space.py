"""Where patterns lie in the goal space."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.spaces.summaries import summariser
from autotelic.report.encoder import LEARNED, Encoder
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored

_MOST_AXES = 24


class GoalSpace:
    """A run's goal space as it is now.

    Attributes:
        note: What stands in for it, if anything does.
    """

    def __init__(self, run: StoredRun) -> None:
        config, schema = explored(run)
        self._settings, self.note = config.explorer, ""
        self._encoder = Encoder.of(run) if self._settings.space in LEARNED else None
        if self._settings.space == "dino":  # Its model would have to be fetched.
            self._settings = replace(self._settings, space="outcome")
            self.note = "DINOv2's codes are not stored, so the map is of the reduced pictures."
        self._summarise = summariser(self._settings, schema)

    def points(self, outcomes: NDArray[Any]) -> NDArray[Any]:
        """Return the point of each outcome."""
        codes = (
            self._encoder(outcomes["observation"]) if self._encoder else self._summarise(outcomes)
        )
        return np.hstack([codes, outcomes["traits"]]) if self._settings.traits else codes


def axes(
    points: NDArray[Any], fitted: NDArray[np.bool_]
) -> tuple[dict[str, NDArray[Any]], list[str]]:
    """Return what the map can show along an axis, and the names of those that span the space.

    The first two are principal components of the `fitted` points. So are the rest, if the space
    has many axes.
    """
    centred = np.nan_to_num(points - points[fitted].mean(axis=0))
    variances, directions = np.linalg.eigh(centred[fitted].T @ centred[fitted])
    many = points.shape[1] > _MOST_AXES
    found = {}
    for rank in range(1, 1 + min(_MOST_AXES if many else 2, len(variances))):
        direction, share = directions[:, -rank], abs(variances[-rank]) / (variances.sum() or 1)
        sign = np.sign(direction[abs(direction).argmax()])  # So that the map seldom flips.
        found[f"component {rank} ({share:.0%} of variance)"] = centred @ (sign * direction)
    own = {} if many else {f"goal axis {i}": values for i, values in enumerate(points.T)}
    return found | own, list(own or found)
