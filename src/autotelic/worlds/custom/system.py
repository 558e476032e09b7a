"""A user's system in the caller's own process."""

import inspect
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.errors import InputError
from autotelic.seeds import Stream, generator
from autotelic.worlds.custom.description import Description, as_outcome, require_shape
from autotelic.worlds.world import Schema

EARLY_CALLS = 30


class System:
    """Describes something that the caller runs, such as real hardware, to an `Explorer`.

    Args:
        bounds: A (low, high) for each parameter, as a list, or as a dict by name.
        outcome_bounds: The same for each number of the outcome, or one pair for all. Goals are
            drawn within them. Without them, goals follow what has been reached.
        outcome_shape: (d,), (H, W) or (H, W, 3). It can be left out if `outcome_bounds` has a pair
            for each number.
    """

    def __init__(
        self, bounds: Any, outcome_bounds: Any = None, outcome_shape: tuple[int, ...] | None = None
    ) -> None:
        described = Description.of(bounds, outcome_bounds)
        if outcome_shape is None and described.outcome_bounds is None:
            raise InputError("System needs outcome_bounds or outcome_shape")
        example = np.empty(outcome_shape or len(described.outcome_bounds or ()))
        self.schema = described.with_outcome(example).schema(plain=True)
        self.bounds = self.schema.bounds


class FunctionWorld:
    """What `world` makes of a function. Calling it still calls the function.

    Attributes:
        seed: That of the `rng` which `run` gives the function.
    """

    seed = 0

    def __init__(self, function: Callable[..., Any], bounds: Any, outcome_bounds: Any = None):
        self.function, self.description = function, Description.of(bounds, outcome_bounds)
        self.bounds = np.array(self.description.bounds)
        self._takes_rng, self._row = "rng" in inspect.signature(function).parameters, 0

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self.function(*arguments, **keywords)

    @cached_property
    def schema(self) -> Schema:
        """The types of its rows. Finding them calls the function until it gives an outcome."""
        rng = np.random.default_rng(0)
        for row in range(EARLY_CALLS):
            outcome = self.call(rng.uniform(*self.bounds.T), 0, row)
            if np.isfinite(outcome).all():
                break
        return self.description.with_outcome(outcome).schema(plain=True)

    def call(self, params: NDArray[np.float64], seed: int, row: int) -> NDArray[Any]:
        """Run one experiment."""
        extra = {"rng": generator(seed, Stream.WORLD, row)} if self._takes_rng else {}
        return as_outcome(self.function(params.copy(), **extra))

    def run(self, params: ArrayLike, first: int | None = None) -> NDArray[Any]:
        """Return the outcome of each row of `params`. What the function raises is not caught."""
        params, first = np.asarray(params, float), self._row if first is None else first
        if params.shape[1:] != (len(self.bounds),):
            raise InputError(f"params must have shape (n, {len(self.bounds)}), not {params.shape}")
        self._row = first + len(params)
        outcomes = np.empty(len(params), self.schema.outcome)
        for i, row in enumerate(params):
            outcome = self.call(row, self.seed, first + i)
            if outcome.size > 1 or not np.isnan(outcome).all():
                require_shape(outcome, outcomes.shape[1:], f"row {first + i}")
            outcomes[i] = outcome
        return outcomes


def world(bounds: Any, outcome_bounds: Any = None) -> Callable[[Callable[..., Any]], FunctionWorld]:
    """Make a world of a function from a vector of parameters to a vector or a picture.

    `System` explains the arguments. A function with a parameter `rng` gets a numpy generator that
    is seeded for its row.
    """
    if callable(bounds):
        raise InputError("@world needs bounds: write @world(bounds=[(low, high), ...])")
    return lambda function: FunctionWorld(function, bounds, outcome_bounds)
