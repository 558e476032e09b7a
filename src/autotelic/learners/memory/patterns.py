"""Mixed hyperedges over the cells of pictures or sounds. Each binds some cells to their scene.

Every scene is covered twice: by hyperedges of 4 scattered cells, which outlast noise, and by
squares of 64, which weigh more the rarer they are, and so outlast a part that is painted over.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.memory.answers import Edge

Cells = NDArray[np.int8]
"""1 where a picture is dark, 0 where it is light, and `HIDDEN` where that is not known."""
HIDDEN = -1
_SCATTERED, _SIDE, _BATCH = 4, 8, 512
_SQUARE = 8.0  # The weight of a square for each nat of its rarity; a scattered hyperedge has 1.
_FLAT = 0.01


def cells_of(values: Any, shape: tuple[int, int], name: str) -> Cells:
    """Return the cells of a grey array from 0 to 255 with NaN where it is hidden, or of booleans.

    Dark is below 128; or below the mean, if that would leave the picture almost of one colour.
    """
    array = np.asarray(values)
    if array.shape != shape or array.dtype.kind not in "buif":
        raise InputError(
            f"{name} must be numbers of shape {shape}, not {array.dtype} {array.shape}"
        )
    if array.dtype == bool:
        return array.astype(np.int8)
    known = ~np.isnan(array)
    if not known.any():
        raise InputError(f"all of the {name} is hidden")
    dark = array < 128
    if not _FLAT <= dark[known].mean() <= 1 - _FLAT and np.ptp(array[known]):
        dark = array < array[known].mean()
    return np.where(known, dark, HIDDEN).astype(np.int8)


def unpacked(bits: NDArray[np.uint8], shape: tuple[int, int]) -> NDArray[np.uint8]:
    """Return the cells of one or more rows of packed bits."""
    return np.unpackbits(bits, axis=-1, count=shape[0] * shape[1]).reshape(*bits.shape[:-1], *shape)


class Tilings:
    """All scenes share the two tilings, so that 64 hyperedges are compared in one instruction."""

    def __init__(
        self, bits: NDArray[np.uint8], shape: tuple[int, int], rng: np.random.Generator
    ) -> None:
        self._shuffle = rng.permutation(shape[0] * shape[1])
        batches = (unpacked(bits[i : i + _BATCH], shape) for i in range(0, len(bits), _BATCH))
        planes, squares = zip(*map(self._cut, batches), strict=True)
        self._planes, self._squares = np.concatenate(planes, axis=1), np.concatenate(squares)

    def votes(self, cells: Cells) -> NDArray[np.float64]:
        """Return the share of the weight of the query's hyperedges that agrees with each scene."""
        scattered, squares, rarity, asked = self._agree(cells)
        return (scattered + squares @ rarity) / (asked + rarity.sum())

    def edges(self, cells: Cells, scene: int) -> list[Edge]:
        """Return the hyperedges of one scene that agree."""
        scattered, squares, rarity, _ = self._agree(cells)
        count, across = int(scattered[scene]), -(-cells.shape[1] // _SIDE)
        edges = [Edge(f"{count} sets of {_SCATTERED} scattered cells", None, count)]
        for square in np.flatnonzero(squares[scene] * rarity).tolist():
            y, x = (_SIDE * place for place in divmod(square, across))
            binds = f"the {_SIDE}x{_SIDE} cells at x={x}, y={y}"
            edges.append(Edge(binds, int(squares[:, square].sum()), float(rarity[square])))
        return edges

    def _agree(self, cells: Cells) -> tuple[Any, NDArray[np.bool_], NDArray[np.float64], int]:
        planes, squares = self._cut(np.array([cells == 1, cells != HIDDEN]))
        broken = np.zeros_like(self._planes[0])
        for stored, (asked, known) in zip(self._planes, planes, strict=True):
            broken |= (stored ^ asked) & known
        count = int(np.bitwise_count(np.bitwise_or.reduce(planes[:, 1])).sum())
        whole = (self._squares ^ squares[0]) & squares[1] == 0
        sharing = np.count_nonzero(whole, axis=0)
        rarity = _SQUARE * np.log(len(whole) / np.where(sharing, sharing, len(whole)))
        return count - np.bitwise_count(broken).sum(axis=1, dtype=np.int32), whole, rarity, count

    def _cut(self, cells: NDArray[Any]) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
        """Return the first, second... cells of the scattered hyperedges, and the squares."""
        count, height, width = cells.shape
        flat = np.zeros((count, height * width + -(height * width) % (64 * _SCATTERED)), np.uint8)
        flat[:, : height * width] = cells.reshape(count, -1).take(self._shuffle, axis=1)
        planes = np.packbits(flat.reshape(count, -1, _SCATTERED).transpose(2, 0, 1).copy(), axis=2)
        rows = np.zeros((count, height + -height % _SIDE, -(-width // _SIDE)), np.uint8)
        rows[:, :height] = np.packbits(cells, axis=2)
        squares = rows.reshape(count, -1, _SIDE, rows.shape[2]).transpose(0, 1, 3, 2).copy()
        return planes.view(np.uint64), squares.view(np.uint64).reshape(count, -1)
