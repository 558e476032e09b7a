"""Typed numba decorators for the CPU hot loops."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])
_HELPER = {
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "no_cpython_wrapper": True,
}


def inner(function: Function) -> Function:
    """Compile a helper that only other compiled functions call."""
    return cast(Function, numba.njit(**_HELPER)(function))


def borrowing(function: Function) -> Function:
    """As `inner`, for a helper that makes and returns no array, so need count no references."""
    return cast(Function, numba.njit(_nrt=False, **_HELPER)(function))


def summing(function: Function) -> Function:
    """As `inner`, for a loop whose sum may be reordered so that it can be vectorised."""
    return cast(Function, numba.njit(fastmath={"reassoc", "contract"}, **_HELPER)(function))


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, release the GIL in it, and cache it on disk.

    Numba checks only the function's own file for changes, and would keep stale code for the
    helpers that it imports. So the cache is stamped with the source of its whole package.
    """
    dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    dispatcher._cache._cache_file._source_stamp = _stamp(function.__module__.split(".")[1])
    return cast(Function, dispatcher)


@cache
def _stamp(package: str) -> bytes:
    root = Path(__file__).parent
    files = [root / "compiled.py", root / "dice.py", *sorted((root / package).rglob("*.py"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
