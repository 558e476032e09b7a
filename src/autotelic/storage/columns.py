"""Between structured rows in memory and one plain array for each field in the history."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Column:
    """One array of the history.

    Attributes:
        dtype: The type of one row, which includes its shape.
        axes: Names for the axes of that shape.
        chunk: Rows in each file.
        sparse: Whether rows may be left unwritten, to read as zeros.
        fill: What an expired row reads as.
    """

    dtype: np.dtype[Any]
    axes: tuple[str, ...] = ()
    chunk: int = 1000
    sparse: bool = False
    fill: float | None = None


def split(rows: NDArray[Any], path: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """Yield the path and a view of each plain field of `rows`, such as `params/cppn/weight`."""
    if rows.dtype.names is None:
        yield path, rows
    for name in rows.dtype.names or ():
        yield from split(rows[name], f"{path}/{name}".lstrip("/"))
