"""Checking the arrays that a caller hands to an explorer."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.compiled import compiled
from autotelic.errors import InputError


def rows_of(
    name: str, rows: ArrayLike, dtype: np.dtype[Any], count: int | None = None
) -> NDArray[Any]:
    """Return `rows` as an array with `count` rows, or any number, each of type `dtype`."""
    try:
        array = np.ascontiguousarray(rows)
        if dtype.names is None and array.dtype != np.uint8:
            array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if array.ndim == 1 and dtype.shape and (dtype.shape == (1,) or np.isnan(array).all()):
        # One number for each row: that of a world with one axis, or NaN for a failure.
        array = np.multiply.outer(array, np.ones(dtype.shape))
    if array.shape[1:] != dtype.shape or (count is not None and len(array) != count):
        expected = str((-1 if count is None else count, *dtype.shape)).replace("-1", "n")
        raise InputError(f"{name} must have shape {expected}, not {array.shape}")
    if dtype.names and array.dtype != dtype:
        raise InputError(f"{name} must have the world's type {dtype}, not {array.dtype}")
    return array


def finite_rows(
    name: str, rows: ArrayLike, dtype: np.dtype[Any], count: int | None = None
) -> NDArray[Any]:
    """As `rows_of`, and refuse a vector that holds NaN, or a number too large to square."""
    array = rows_of(name, rows, dtype, count)
    if (
        dtype.names is None
        and (row := first_unusable(array := array.astype(float, copy=False))) >= 0
    ):
        raise InputError(f"{name} must be finite, and row {row} is not")
    return array


@compiled
def first_unusable(vectors: NDArray[np.float64]) -> int:
    """Return the first row with NaN or a number too large to square, or -1."""
    for row in range(len(vectors)):
        usable = True
        for value in vectors[row]:
            usable &= abs(value) < 1e150
        if not usable:
            return row
    return -1


def failures(outcomes: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Return which of these outcomes are of failed experiments, or None if none is."""
    if outcomes.dtype.names is not None:
        return outcomes["failed"] > 0 if "failed" in outcomes.dtype.names else None
    if outcomes.dtype == np.uint8:
        return None
    values = outcomes.reshape(len(outcomes), math.prod(outcomes.shape[1:]))
    return None if first_unusable(values) < 0 else np.asarray(~(abs(values) < 1e150).all(axis=1))
