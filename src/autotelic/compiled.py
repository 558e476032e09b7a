"""Typed numba decorators for the CPU hot loops."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def inner(function: Function) -> Function:
    """Compile a helper that only other compiled functions call."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


def compiled(function: Function) -> Function:
    """Compile a function that Python calls, release the GIL in it, and cache it on disk.

    Numba checks only the function's own file for changes, and would keep stale code for the
    helpers in the files beside it. So the cache is stamped with the whole folder.
    """
    dispatcher = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    files = sorted(Path(inspect.getfile(function)).parent.glob("*.py"))
    stamp = [(status.st_mtime, status.st_size) for status in map(Path.stat, files)]
    dispatcher._cache._cache_file._source_stamp = stamp
    return cast(Function, dispatcher)
