"""An array that grows by rows."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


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
            grown = np.empty((stop + self._count // 2, *rows.shape[1:]), rows.dtype)
            if self._count:
                grown[: self._count] = self.array
            self._buffer = grown
        self._buffer[self._count : stop] = rows
        self._count = stop
