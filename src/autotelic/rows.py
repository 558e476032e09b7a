"""An array that grows by rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def grown(array: NDArray[Any], more: int) -> NDArray[Any]:
    """Return a copy with zeros after it: twice as many rows, and `more`."""
    larger = np.zeros((2 * len(array) + more, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class Rows:
    """Appends in amortised constant time. Takes its type and row shape from the first rows."""

    def __init__(self) -> None:
        self._buffer: NDArray[Any] = np.empty(0)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    @property
    def array(self) -> NDArray[Any]:
        """A view of the rows so far. Later appends leave it as it is."""
        return self._buffer[: self._count]

    def extend(self, rows: NDArray[Any]) -> None:
        """Append a copy of `rows`."""
        stop = self._count + len(rows)
        if stop > len(self._buffer) or not self._count:
            self._buffer = grown(self.array if self._count else rows[:0], len(rows))
        self._buffer[self._count : stop] = rows
        self._count = stop
