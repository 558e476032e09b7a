"""The tuned CPU path: the compiled update, run on as little of the grid as gives the same result.

Where empty space stays empty, a pattern with a clear margin around it evolves on a small torus
exactly as on the large one. A frame that equals the one before ends the rollout.
"""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled
from autotelic.worlds.lenia.fourier import Singles, factors, mirror_rows, twiddles
from autotelic.worlds.lenia.packs import WIDTH
from autotelic.worlds.lenia.rollout import Rollout, Watch
from autotelic.worlds.lenia.rule import GROWTHS, Rule
from autotelic.worlds.lenia.stepper import advance, grows, seams
from autotelic.worlds.torus import occupied

_COLUMNS = 64  # Two packs, on every processor.
_FURTHEST = 256
_SLACK = 6  # Cells of room to move, on each side, before the window is placed again.
_PATIENCE = 20  # Updates between two looks for a smaller window.


def serves(shape: tuple[int, ...], rule: Rule) -> bool:
    """Whether this path is the quicker. Its cost grows with the kernel, and an FFT's does not."""
    return min(rule.reach, shape[1] // 2) <= _FURTHEST


def roll_out(
    initial: Singles, rule: Rule, updates: int, *, crop: bool = True, watch: Watch | None = None
) -> Rollout:
    """Run `updates` updates. With `crop` off, every update covers the whole grid.

    `watch` sees each new frame, until one stands still. It changes no rounding.
    """
    height, width = initial.shape
    rows = np.zeros((updates + 1, height), np.float32)
    columns = np.zeros((updates + 1, width), np.float32)
    rows[0], columns[0] = initial.sum(axis=1), initial.sum(axis=0)
    crop = crop and initial.min() >= 0 and not grows(GROWTHS.index(rule.growth), -rule.m / rule.s)

    def place(step: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        room = rule.reach + _SLACK if crop else max(height, width)
        return _cover(rows[step], room, 0), _cover(columns[step], room, _COLUMNS)

    window = _Window(initial, rule, *place(0))
    previous, step = initial, 0
    while step < updates:
        if step == updates - 1:
            previous = window.frame()
        most = min(_PATIENCE if crop else updates, max(1, updates - 1 - step))
        stop, still = step + most, False
        while step < stop and not still and not window.crowded(rows[step], columns[step]):
            ahead = slice(step + 1, step + 2 if watch else stop + 1)
            made, still = window.advance(rows[ahead], columns[ahead])
            step += made
            if watch:
                watch(window.frame())
        if still:
            rows[step:], columns[step:] = rows[step], columns[step]
            previous = window.frame()
            break
        ys, xs = place(step)
        if len(ys) * len(xs) < window.area or window.crowded(rows[step], columns[step]):
            window = _Window(window.frame(), rule, ys, xs)
    return Rollout(window.frame(), previous, rows, columns)


@compiled
def _cover(sums: Singles, room: int, unit: int) -> NDArray[np.int64]:
    """Return the shortest cyclic range that holds all nonzero sums, with `room` on each side.

    Its length is a multiple of `unit`, or a power of two if `unit` is 0.
    """
    (first, extent), size, length = occupied(sums), len(sums), max(unit, 1)
    while length < extent + 2 * room:
        length += unit if unit else length
    if length >= size:
        return np.arange(size)
    return (np.arange(length) + first - (length - extent) // 2) % size


class _Window:
    """The rows `ys` and columns `xs` of a frame, as a torus in the compiled update's layout."""

    def __init__(self, frame: Singles, rule: Rule, ys: NDArray[Any], xs: NDArray[Any]) -> None:
        self.area = len(ys) * len(xs)
        self._shape, self._ys, self._xs = frame.shape, ys, xs
        self._margins = (
            rule.reach if len(ys) < frame.shape[0] else 0,
            rule.reach if len(xs) < frame.shape[1] else 0,
        )
        height, width = len(ys), len(xs)
        strips = 2 * math.ceil(width / (2 * WIDTH))
        # The spare row keeps strips from sharing cache sets.
        self._state = _aligned(strips, height + 1, WIDTH)
        _copy(frame, self._state, ys, xs, False)
        dy, dx = (_offsets(size, rule.reach) for size in (height, width))
        tall, wide = -dy[0], -dx[0]
        padded = _padded(height, tall, wide)
        kernel = rule.kernel(dy, dx)[:, : wide + 1][:, ::-1]
        taps = np.einsum("ky,yx->kx", _cosines(padded, tall)[:, : len(dy)], kernel) / padded
        if 2 * wide == width:  # The far column is met from both sides.
            taps[:, -1] /= 2
        primes = [prime for prime in factors(padded) if prime > 2]
        self._arguments = (
            _aligned(strips, padded + 1, WIDTH),
            _aligned((2 * (strips + 2 * wide) + max(primes, default=0)) * WIDTH),
            taps.astype(np.float32, order="C"),
            twiddles(padded),
            np.array(primes, np.int64),
            mirror_rows(padded),
            seams(width, strips, wide),
            (width > np.arange(strips * WIDTH).reshape(WIDTH, -1).T).astype(np.float32, order="C"),
            GROWTHS.index(rule.growth),
            float(rule.m),
            float(rule.s),
            float(rule.T),
        )

    def advance(self, rows: Singles, columns: Singles) -> tuple[int, bool]:
        """As `stepper.advance`, with sums laid out for the whole grid."""
        own_rows = np.empty((len(rows), len(self._ys)), np.float32)
        own_columns = np.empty((len(rows), len(self._xs)), np.float32)
        made, still = advance(self._state, *self._arguments, self._margins, own_rows, own_columns)
        rows[:made, self._ys], columns[:made, self._xs] = own_rows[:made], own_columns[:made]
        return made, still

    def crowded(self, rows: Singles, columns: Singles) -> bool:
        """Whether the next update could reach past the window's edge."""
        return any(
            margin and (sums[cells[:margin]].any() or sums[cells[-margin:]].any())
            for sums, cells, margin in zip(
                (rows, columns), (self._ys, self._xs), self._margins, strict=True
            )
        )

    def frame(self) -> Singles:
        """Return the whole grid."""
        frame = np.zeros(self._shape, np.float32)
        _copy(frame, self._state, self._ys, self._xs, True)
        return frame


@compiled
def _copy(
    frame: Singles, state: Singles, ys: NDArray[np.int64], xs: NDArray[np.int64], back: bool
) -> None:
    strips = len(state)
    for y in range(len(ys)):
        row = np.uint64(ys[y])
        for j in range(strips):
            for lane in range((len(xs) - j + strips - 1) // strips):
                column = np.uint64(xs[lane * strips + j])
                if back:
                    frame[row, column] = state[j, y, lane]
                else:
                    state[j, y, lane] = frame[row, column]


def _offsets(size: int, reach: int) -> NDArray[np.int64]:
    """Return the offsets within reach along one axis. None of them meet round the torus."""
    return np.arange(-min(reach, size // 2), min(reach, (size - 1) // 2) + 1)


@cache
def _padded(height: int, tall: int, wide: int) -> int:
    """Return the height that is quickest to transform, for a kernel that reaches this far."""

    def cost(padded: int) -> float:
        passes = sum(1 if prime == 2 else 2 + prime / 2 for prime in factors(padded))
        return padded * (passes + 4 + wide / 2)

    return min([height, *range(height + 2 * tall, 2 * height + 1)], key=cost)


@lru_cache(256)
def _cosines(height: int, reach: int) -> NDArray[np.float64]:
    frequencies, offsets = np.arange(height // 2 + 1), np.arange(-reach, reach + 1)
    return np.asarray(np.cos(2 * np.pi * np.outer(frequencies, offsets) / height))


def _aligned(*shape: int) -> Singles:
    """Return an array of zeros that starts on a cache line."""
    size = math.prod(shape)
    buffer = np.zeros(size + 16, np.float32)
    return buffer[-buffer.ctypes.data % 64 // 4 :][:size].reshape(shape)
