"""Typed numba decorators for the CPU hot loops."""

import hashlib
import re
import sys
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
_IMPORT = re.compile(r"^from (autotelic[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_NOTHING_TO_COMPILE = {"autotelic.errors", "autotelic.setting"}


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
    helpers and constants that it imports. So the cache is stamped with those files too.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        dispatcher.enable_caching()
    except RuntimeError:
        _warn_of_no_cache()
    else:
        dispatcher._cache._cache_file._source_stamp = _stamp(function.__module__)
    return cast(Function, dispatcher)


def sources(module: str) -> list[str]:
    """Return a module and all of ours that it imports, directly or not."""
    found = [module]
    for name in found:
        found += [other for other in _imports(name) if other not in found]
    return sorted(found)


@cache
def _stamp(module: str) -> bytes:
    return hashlib.sha256("".join(map(_source, sources(module))).encode()).digest()


@cache
def _imports(module: str) -> set[str]:
    names = set()
    for package, imported in _IMPORT.findall(_source(module)):
        names |= {package, *(f"{package}.{name}" for name in re.findall(r"\w+", imported))}
    return {name for name in names - _NOTHING_TO_COMPILE if _source(name)}


@cache
def _source(module: str) -> str:
    """Return a module's text, or nothing if the name is not a module's."""
    path = Path(__file__).parent.joinpath(*module.split(".")[1:])
    for file in (path.with_suffix(".py"), path / "__init__.py"):
        if file.is_file():
            return file.read_text("utf-8")
    return ""


@cache
def _warn_of_no_cache() -> None:
    print(
        "Compiled code can't be kept, so every start is slow. Set NUMBA_CACHE_DIR to a folder "
        "that you can write to.",
        file=sys.stderr,
    )
