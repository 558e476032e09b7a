"""What is known of a user's system without running it. It is stored with each run."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.worlds.world import Schema

MOST_PARAMETERS = 100_000
_MOST_AXES = 10_000
_MOST_PIXELS = 2048 * 2048 * 4


@dataclass(frozen=True)
class Description:
    """Bounds as lists of [low, high], with their names, and the outcome's shape and type."""

    bounds: list[list[float]]
    names: list[str] | None = None
    outcome_bounds: list[list[float]] | None = None
    outcome_names: list[str] | None = None
    shape: list[int] | None = None
    dtype: str = "float64"

    @classmethod
    def of(cls, bounds: Any, outcome_bounds: Any = None) -> "Description":
        """Check bounds as a user gives them: pairs, or pairs by name."""
        pairs, names = _checked("bounds", bounds)
        if outcome_bounds is None:
            return cls(pairs, names)
        return cls(pairs, names, *_checked("outcome_bounds", outcome_bounds))

    @classmethod
    def from_schema(cls, schema: Schema) -> "Description":
        """Describe a built-in world that takes vectors, so that its runs can be read without it."""
        assert schema.bounds is not None
        return cls(
            schema.bounds.tolist(),
            list(schema.names.get("params", ())) or None,
            None if schema.outcome_bounds is None else schema.outcome_bounds.tolist(),
            list(schema.names.get("observation", ())) or None,
            list(schema.observation.shape),
            schema.observation.base.name,
        )

    def with_outcome(self, outcome: NDArray[Any]) -> "Description":
        """Take the shape and type of every outcome from one, which `as_outcome` has passed."""
        shape, pairs = outcome.shape, len(self.outcome_bounds or [0])
        picture = len(shape) == 2 or (len(shape) == 3 and shape[2] in (1, 3, 4))
        if not (len(shape) == 1 or picture) or min(shape) < (2 if len(shape) == 2 else 1):
            raise InputError(
                f"an outcome must be a vector (d,) or a picture (H, W) or (H, W, 3), and this one "
                f"has shape {shape}"
            )
        if outcome.size > (most := _MOST_PIXELS if picture else _MOST_AXES):
            raise InputError(f"an outcome of shape {shape} is past the limit of {most:,} numbers")
        if pairs != 1 and (picture or pairs != shape[0]):
            raise InputError(f"outcome_bounds has {pairs} pairs, and the outcome has shape {shape}")
        dtype = "float64" if not picture else "uint8" if outcome.dtype == np.uint8 else "float32"
        return replace(self, shape=list(shape), dtype=dtype)

    def schema(self, *, failures: bool = False, plain: bool = False) -> Schema:
        """Return the types of its rows, if asked with a field that says why a row failed.

        A picture is the field of a record, as a stored run's readers take it, unless it is `plain`.
        """
        assert self.shape
        observation = np.dtype((self.dtype, tuple(self.shape)))
        outcome_bounds = None if self.outcome_bounds is None else np.array(self.outcome_bounds)
        names = {"params": tuple(self.names or (f"p{i}" for i in range(len(self.bounds))))}
        axes: tuple[str, ...] = ("y", "x", "channel")[: len(self.shape)]
        if len(self.shape) == 1:
            axes, size = ("coordinate",), self.shape[0]
            named = len(self.outcome_names or ()) == size
            usual = "xyz"[:size] if size <= 3 else (f"y{i}" for i in range(size))
            names["observation"] = tuple(self.outcome_names or () if named else usual)
            if outcome_bounds is not None:
                outcome_bounds = np.broadcast_to(outcome_bounds, (size, 2)).copy()
        record = np.dtype([("observation", observation), *[("failed", "u1")] * failures])
        return Schema(
            params=np.dtype(("f8", (len(self.bounds),))),
            outcome=record if failures or (len(self.shape) > 1 and not plain) else observation,
            bounds=np.array(self.bounds),
            outcome_bounds=outcome_bounds,
            names=names,
            axes={"params": ("parameter",), "observation": axes},
        )


def as_outcome(value: Any) -> NDArray[Any]:
    """Return what a user's function returned as an array of real numbers."""
    try:
        outcome = np.atleast_1d(value)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"an outcome must be one array of numbers: {error}") from None
    if outcome.dtype.kind not in "biuf":
        raise InputError(f"an outcome must be an array of real numbers, not {repr(value)[:60]}")
    return outcome


def require_shape(outcome: NDArray[Any], shape: tuple[int, ...], which: str) -> None:
    """Refuse an outcome whose shape is not that of the first."""
    if outcome.shape != shape:
        raise InputError(
            f"the outcome of {which} has shape {outcome.shape}, and the first had {shape}"
        )


def _checked(name: str, bounds: Any) -> tuple[list[list[float]], list[str] | None]:
    names = [str(key) for key in bounds] if isinstance(bounds, Mapping) else None
    try:
        pairs = np.atleast_2d(np.array(list(bounds.values()) if names else bounds, float))
    except (TypeError, ValueError):
        raise InputError(f"{name} must be pairs of numbers, not {repr(bounds)[:60]}") from None
    if pairs.shape[1:] != (2,) or not 0 < len(pairs) <= MOST_PARAMETERS:
        raise InputError(
            f"{name} must have a (low, high) for each of up to {MOST_PARAMETERS:,} numbers: "
            f"shape (n, 2), not {pairs.shape}"
        )
    for label, (low, high) in zip(names or range(len(pairs)), pairs.tolist(), strict=True):
        where = f"{name}[{label!r}] is ({low:g}, {high:g})"
        if not math.isfinite(high - low):
            raise InputError(f"{where}: bounds must be finite")
        if low >= high:
            fault = "reversed" if low > high else "equal"
            raise InputError(f"{where}: its ends are {fault}, and low must be below high")
        if names and not re.match(r"\w", str(label)):  # Or a spreadsheet might run it.
            raise InputError(f"{where}: a name must start with a letter or a digit")
    return pairs.tolist(), names
