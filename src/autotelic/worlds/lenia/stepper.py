"""The compiled Lenia update.

A grid of width W is stored as S = W / WIDTH strips. Strip j holds, for each y, one pack of the
columns j, j + S, j + 2S and so on. So a strip fits the first-level cache while it is transformed
along y, and a cell's neighbour along x is in the same lane of the next strip.

The transform reads the left half of the grid as real and the right half as imaginary. The kernel
is even in both axes, so its transform along y is real, and even in x: each frequency is convolved
along x directly, with `reach + 1` taps.

Columns past the width, which fill up the last lanes, stay empty. A height that is slow to transform
is padded, with the rows that lie round the torus.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, compiled, inner
from autotelic.worlds.lenia import rule
from autotelic.worlds.lenia.fourier import Singles, forward, inverse
from autotelic.worlds.lenia.packs import (
    WIDTH,
    filled,
    larger,
    load,
    pushed_first,
    pushed_last,
    smaller,
    splice,
    store,
    times_i,
    total,
)

_bump = inner(rule.bump)


def seams(width: int, strips: int, reach: int) -> NDArray[np.uint64]:
    """Return the cells of `_convolve`'s ring that continue a row round the torus.

    They are `reach` pairs for the margins, past the right end and before the left; and then, for
    each empty column in reach, its own cell and that of the column which it stands for.
    """
    step, padded = np.arange(reach), strips * WIDTH
    empty = np.arange(width, min(padded, width + reach))
    margins = np.stack([padded + step, -1 - step], axis=1) % width
    lane, strip = np.divmod(np.vstack([margins, np.stack([empty, empty % width], axis=1)]), strips)
    return np.asarray(2 * (reach + strip) * WIDTH + lane, np.uint64)


@inner
def _rows(a: Any, b: Any, whole: bool) -> tuple[Any, Any]:
    """Turn the packs at frequencies k and -k into packs of two real rows.

    Moving x by half the width swaps the real and imaginary parts and negates the frequency. So with
    no empty columns, the real part at k and then the imaginary part at -k go `whole` round the
    torus. Otherwise the rows are twice the real and imaginary parts of the grid's own transform.
    """
    return (splice(a, b), splice(b, a)) if whole else (a + b, times_i(a - b))


@inner
def _frequencies(a: Any, b: Any, whole: bool) -> tuple[Any, Any]:
    """Undo `_rows`."""
    if whole:
        return splice(a, b), splice(b, a)
    return (a - times_i(b)) * 0.5, (a + times_i(b)) * 0.5


@borrowing
def _convolve(
    work: Singles,
    taps: Singles,
    mirror: NDArray[np.int64],
    seam: NDArray[np.uint64],
    ring: Singles,
) -> None:
    """Convolve every frequency along x.

    `ring` holds the two rows of each k, interleaved, with `reach` packs of margin.
    """
    (strips, pitch, _), reach = work.shape, taps.shape[1] - 1
    first, end, whole = 2 * reach, 2 * (reach + strips), len(seam) == reach
    for k in range(len(mirror)):
        up, down = mirror[k, 0], mirror[k, 1]
        for j in range(strips):
            a, b = _rows(load(work, j * pitch + up), load(work, j * pitch + down), whole)
            store(ring, first + 2 * j, a)
            store(ring, first + 2 * j + 1, b)
        for i in range(reach, len(seam)):
            for row in (np.uint64(0), np.uint64(WIDTH)):
                ring[seam[i, 0] + row] = ring[seam[i, 1] + row]
        for i in range(reach):
            for second in (0, 1):
                row, near, far = np.uint64(second * WIDTH), 2 * i + second, second - 2 * i - 2
                right, left = ring[seam[i, 0] + row], ring[seam[i, 1] + row]
                store(ring, end + near, pushed_last(load(ring, first + near), right))
                store(ring, first + far, pushed_first(load(ring, end + far), left))
        # Two strips of both rows at once: each pack that is loaded serves two sums.
        for j in range(0, strips, 2):
            at = first + 2 * j
            left_a, left_b = load(ring, at), load(ring, at + 1)
            right_a, right_b = load(ring, at + 2), load(ring, at + 3)
            tap = taps[k, 0]
            a0, b0, a1, b1 = left_a * tap, left_b * tap, right_a * tap, right_b * tap
            for d in range(1, reach + 1):
                tap = taps[k, np.uint64(d)]
                far_left, far_right = load(ring, at - 2 * d), load(ring, at + 2 * d + 2)
                a0, a1 = a0 + (far_left + right_a) * tap, a1 + (left_a + far_right) * tap
                left_a, right_a = far_left, far_right
                far_left, far_right = load(ring, at - 2 * d + 1), load(ring, at + 2 * d + 3)
                b0, b1 = b0 + (far_left + right_b) * tap, b1 + (left_b + far_right) * tap
                left_b, right_b = far_left, far_right
            (a0, b0), (a1, b1) = _frequencies(a0, b0, whole), _frequencies(a1, b1, whole)
            store(work, j * pitch + up, a0)
            store(work, j * pitch + down, b0)
            store(work, (j + 1) * pitch + up, a1)
            store(work, (j + 1) * pitch + down, b1)


@inner
def _pad(work: Singles, at: int, height: int, padded: int) -> None:
    """Continue a strip past its end, and before its start, which the padding's far half is."""
    below = (padded - height) // 2
    for i in range(below):
        store(work, at + height + i, load(work, at + i))
    for i in range(padded - height - below):
        store(work, at + padded - 1 - i, load(work, at + height - 1 - i))


@inner
def _grow(growth: int, work: Singles, at: int, height: int, peak: Any, sharpness: Any) -> None:
    for i in range(at, at + height):
        store(work, i, _bump(growth, (load(work, i) - peak) * sharpness))


@inner
def _clear(sums: Singles, margin: int) -> bool:
    """Whether the first and last `margin` sums are zero."""
    for i in range(margin):  # noqa: SIM110 (numba has no generators here)
        if sums[i] != 0 or sums[len(sums) - 1 - i] != 0:
            return False
    return True


@compiled
def advance(
    state: Singles,
    work: Singles,
    ring: Singles,
    taps: Singles,
    circle: Singles,
    primes: NDArray[np.int64],
    mirror: NDArray[np.int64],
    seam: NDArray[np.uint64],
    ceilings: Singles,
    growth: int,
    m: float,
    s: float,
    T: float,
    margins: tuple[int, int],
    rows: Singles,
    columns: Singles,
) -> tuple[int, bool]:
    """Update `state`, shape (strips, height + 1, WIDTH), up to `len(rows)` times.

    `work` has that shape with the padded height. `ceilings` is 0 in each empty column, else 1.
    Writes each new frame's sums by row into `rows`, and by column into `columns`. Stops early
    after a frame that equals the one before, or one with a live cell within `margins` (y, x) of
    the edge. Returns the number of updates made, and whether the last changed nothing.
    """
    (strips, pitch, _), padded = state.shape, len(circle)
    height = pitch - 1
    peak, sharpness = filled(m), filled(1 / s)
    rise, fall = filled(2 / T), filled(1 / T)
    for j in range(strips):
        at = j * (padded + 1)
        for y in range(height):
            store(work, at + y, load(state, j * pitch + y))
        _pad(work, at, height, padded)
        forward(work, at, circle, primes, ring)
    for step in range(len(rows)):
        _convolve(work, taps, mirror, seam, ring)
        change = filled(0)
        for j in range(strips):
            at = j * (padded + 1)
            inverse(work, at, circle, primes, ring)
            # A constant argument gives each growth function a loop with no branch in it.
            if growth == 0:
                _grow(0, work, at, height, peak, sharpness)
            elif growth == 1:
                _grow(1, work, at, height, peak, sharpness)
            else:
                _grow(2, work, at, height, peak, sharpness)
            column, ceiling = filled(0), load(ceilings, j)
            for y in range(height):
                old = load(state, j * pitch + y)
                new = smaller(larger(old + (load(work, at + y) * rise - fall), 0), ceiling)
                store(state, j * pitch + y, new)
                store(work, at + y, new)
                column = column + new
                change = change + (new - old) * (new - old)
            _pad(work, at, height, padded)
            forward(work, at, circle, primes, ring)
            store(ring, 0, column)
            for lane in range((columns.shape[1] - j + strips - 1) // strips):
                columns[step, lane * strips + j] = ring[lane]
        for y in range(height):
            row = load(state, y)
            for j in range(1, strips):
                row = row + load(state, j * pitch + y)
            rows[step, y] = total(row)
        still = total(change) == 0
        if still or not (_clear(rows[step], margins[0]) and _clear(columns[step], margins[1])):
            return step + 1, still
    return len(rows), False


@compiled
def grows(growth: int, z: float) -> bool:
    """Whether G is positive at z = (u - m) / s."""
    return bool(total(_bump(growth, filled(z))) > WIDTH / 2)
