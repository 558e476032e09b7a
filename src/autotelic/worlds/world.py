"""What a goal explorer needs of a world."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Schema:
    """The rows of a world.

    Attributes:
        params: The structured type of one experiment's parameters.
        outcome: The structured type of its outcome, with a field `observation`.
        classes: The meaning of each value of the outcome's `label`.
        axes: Names for the axes that a field has within one row.
    """

    params: np.dtype[Any]
    outcome: np.dtype[Any]
    classes: tuple[str, ...] = ()
    axes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)


class World(Protocol):
    """A system to explore."""

    @property
    def schema(self) -> Schema:
        """The types of its rows."""

    def sample(self, rng: np.random.Generator) -> Any:
        """Return random parameters for one experiment."""

    def mutate(self, params: Any, rng: np.random.Generator) -> Any:
        """Return a changed copy of one experiment's parameters."""

    def run(self, params: NDArray[Any]) -> NDArray[Any]:
        """Return the outcome of each row of parameters, whatever rows it is batched with."""
