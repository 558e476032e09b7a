"""What a goal explorer needs of a world."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.lib.recfunctions import repack_fields
from numpy.typing import NDArray

from autotelic.errors import InputError


class Niche(NamedTuple):
    """A kind of outcome.

    Attributes:
        share: The attention that it deserves.
        worth: What a rare outcome of this kind is worth.
        family: How often to aim at a random family of it, rather than at any of its rows.
        screened: The share of the usual candidates that its children have. More make safer bets.
    """

    share: float = 1
    worth: float = 1
    family: float = 0
    screened: float = 1


@dataclass(frozen=True)
class Schema:
    """The rows of a world.

    Attributes:
        params: The type of one experiment's parameters: a vector of floats, or a record.
        outcome: The type of its outcome: the observation itself, or a record that has the field
            `observation`, and may have `label`, `features`, `traits`, `niche` and `failed`.
        bounds: The low and high of each parameter, shape (p, 2), if they are a vector.
        outcome_bounds: The same for a vector observation; shape (1, 2) for a picture's values.
        feature_bounds: The same for `features`.
        names: A name for each element of `params`, and of `observation`, if it is a vector.
        classes: The meaning of each value of `label`.
        axes: Names for the axes that a field has within one row.
        niches: What each value of the outcome's `niche` stands for.
        given: How many of the first rows the world has parameters of its own for.
        previews: Whether the world has `preview`.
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
    niches: tuple[Niche, ...] = (Niche(),)
    given: int = 0
    previews: bool = False
    torus: bool = False

    @property
    def traits(self) -> int:
        """How many numbers the outcome's `traits` has, which a goal space may add to its own."""
        return self.outcome["traits"].shape[0] if "traits" in (self.outcome.names or ()) else 0

    def require_records(self, params: Any) -> NDArray[Any]:
        """Return `params` as an array, if they are rows of this world's records."""
        params = np.asarray(params)
        if params.dtype != self.params or params.ndim != 1:
            raise InputError(
                f"params must be rows of this world's schema.params with shape (n,), "
                f"not {params.dtype} with shape {params.shape}"
            )
        return params

    @property
    def observation(self) -> np.dtype[Any]:
        """The type of one observation, which includes its shape."""
        return self.outcome["observation"] if self.outcome.names else self.outcome

    @property
    def pictures(self) -> bool:
        """Whether observations are pictures, rather than vectors."""
        return len(self.observation.shape) > 1


def no_bounds(name: str) -> InputError:
    """Return the error for a plain function where a world is needed."""
    return InputError(f"{name} has no bounds: put @autotelic.world(bounds=[...]) above it")


def observations(outcomes: NDArray[Any]) -> NDArray[Any]:
    """Return the observations among these outcomes."""
    return outcomes["observation"] if outcomes.dtype.names else outcomes


def without(rows: NDArray[Any], fields: Container[str]) -> NDArray[Any]:
    """Return a copy of rows that lacks these fields. Rows that are no records keep none."""
    names = [name for name in rows.dtype.names or () if name not in fields]
    return repack_fields(rows[names]) if names else np.zeros(len(rows), [])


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
    """A world whose parameters are records, which only it can draw and vary.

    It may also have `preview(params)`: for each row, cheap numbers that hint at the outcome.
    """

    def sample(self, rng: np.random.Generator, row: int = -1) -> Any:
        """Return random parameters for one experiment; or its own, for one of the `given` rows."""

    def mutate(self, params: Any, outcome: Any, rng: np.random.Generator, scale: float = 1) -> Any:
        """Return a copy of an experiment's parameters, changed by `scale` times the usual amount.

        `outcome` is that experiment's, without its observation.
        """
