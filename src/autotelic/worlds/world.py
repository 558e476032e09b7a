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
        params: The type of one experiment's parameters: a vector of floats, or a record.
        outcome: The type of its outcome: the observation itself, or a record that has the field
            `observation`, and may have `label`, `features` and `failed`.
        bounds: The low and high of each parameter, shape (p, 2), if they are a vector.
        outcome_bounds: The same for a vector observation; shape (1, 2) for a picture's values.
        feature_bounds: The same for `features`.
        names: A name for each element of `params`, and of `observation`, if it is a vector.
        classes: The meaning of each value of `label`.
        axes: Names for the axes that a field has within one row.
        torus: Whether a picture's opposite edges meet.
    """

    params: np.dtype[Any]
    outcome: np.dtype[Any]
    bounds: NDArray[np.float64] | None = None
    outcome_bounds: NDArray[np.float64] | None = None
    feature_bounds: NDArray[np.float64] | None = None
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    classes: tuple[str, ...] = ()
    axes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    torus: bool = False

    @property
    def observation(self) -> np.dtype[Any]:
        """The type of one observation, which includes its shape."""
        return self.outcome["observation"] if self.outcome.names else self.outcome

    @property
    def pictures(self) -> bool:
        """Whether observations are pictures, rather than vectors."""
        return len(self.observation.shape) > 1


def observations(outcomes: NDArray[Any]) -> NDArray[Any]:
    """Return the observations among these outcomes."""
    return outcomes["observation"] if outcomes.dtype.names else outcomes


class Described(Protocol):
    """All that an explorer needs of a world whose parameters are a vector."""

    @property
    def schema(self) -> Schema:
        """The types of its rows."""


class World(Described, Protocol):
    """A system that can be run.

    It may also have `truth(params)`, the observations without the sensor's noise, for tests;
    `last_failure`, an account of a row that failed; and `close()`.
    """

    def run(self, params: NDArray[Any], first: int | None = None) -> NDArray[Any]:
        """Return the outcome of each row of parameters, whatever rows it is batched with.

        Any chance in the world is seeded by the row's number, counting from `first`.
        """


class Breeding(Protocol):
    """A world whose parameters are records, which only it can draw and vary."""

    def sample(self, rng: np.random.Generator) -> Any:
        """Return random parameters for one experiment."""

    def mutate(self, params: Any, rng: np.random.Generator) -> Any:
        """Return a changed copy of one experiment's parameters."""
