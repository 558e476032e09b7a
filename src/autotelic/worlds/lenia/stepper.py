"""The compiled Lenia update on a torus whose height is a power of two.

A grid of width W is stored as S = W / WIDTH strips. Strip j holds, for each y, one pack of the
columns j, j + S, j + 2S and so on. So a strip fits the first-level cache while it is transformed
along y, and a cell's neighbour along x is in the same lane of the next strip.

The transform reads the left half of the grid as real and the right half as imaginary. The kernel
is even in both axes, so its transform along y is real, and even in x: each frequency is convolved
along x directly, with `reach + 1` taps.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner
from autotelic.worlds.lenia import rule
from autotelic.worlds.lenia.fourier import Singles, forward, inverse
from autotelic.worlds.lenia.packs import (
    WIDTH,
    filled,
    larger,
    load,
    next_lane,
    previous_lane,
    smaller,
    splice,
    store,
    total,
)

_bump = inner(rule.bump)


@inner
def _convolve(
    work: Singles, pitch: int, strips: int, taps: Singles, mirror: NDArray[np.int64], ring: Singles
) -> None:
    """Convolve every frequency along x.

    Moving x by half the width swaps the real and imaginary parts and negates the frequency. So
    the real part at k followed by the imaginary part at -k is one whole row around the torus.
    `ring` holds the two such rows of each k, interleaved, with `reach` packs of margin.
    """
    reach = taps.shape[1] - 1
    first, end = 2 * reach, 2 * (reach + strips)
    for k in range(len(mirror)):
        up, down = mirror[k, 0], mirror[k, 1]
        for j in range(strips):
            a, b = load(work, j * pitch + up), load(work, j * pitch + down)
            store(ring, first + 2 * j, splice(a, b))
            store(ring, first + 2 * j + 1, splice(b, a))
        for i in range(first):
            store(ring, end + i, next_lane(load(ring, first + i)))
            store(ring, first - 1 - i, previous_lane(load(ring, end - 1 - i)))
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
            store(work, j * pitch + up, splice(a0, b0))
            store(work, j * pitch + down, splice(b0, a0))
            store(work, (j + 1) * pitch + up, splice(a1, b1))
            store(work, (j + 1) * pitch + down, splice(b1, a1))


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
    mirror: NDArray[np.int64],
    growth: int,
    m: float,
    s: float,
    T: float,
    margins: tuple[int, int],
    rows: Singles,
    columns: Singles,
) -> tuple[int, bool]:
    """Update `state`, shape (strips, height + 1, WIDTH), up to `len(rows)` times.

    Writes each new frame's sums by row into `rows`, and by column into `columns`. Stops early
    after a frame that equals the one before, or one with a live cell within `margins` (y, x) of
    the edge. Returns the number of updates made, and whether the last changed nothing.
    """
    strips, pitch, _ = state.shape
    height = pitch - 1
    peak, sharpness = filled(m), filled(1 / s)
    rise, fall = filled(2 / T), filled(1 / T)
    for j in range(strips):
        for i in range(j * pitch, j * pitch + height):
            store(work, i, load(state, i))
        forward(work, j * pitch, height, circle)
    for step in range(len(rows)):
        _convolve(work, pitch, strips, taps, mirror, ring)
        change = filled(0)
        for j in range(strips):
            inverse(work, j * pitch, height, circle)
            # A constant argument gives each growth function a loop with no branch in it.
            if growth == 0:
                _grow(0, work, j * pitch, height, peak, sharpness)
            elif growth == 1:
                _grow(1, work, j * pitch, height, peak, sharpness)
            else:
                _grow(2, work, j * pitch, height, peak, sharpness)
            column = filled(0)
            for i in range(j * pitch, j * pitch + height):
                old = load(state, i)
                new = smaller(larger(old + (load(work, i) * rise - fall), 0), 1)
                store(state, i, new)
                store(work, i, new)
                column = column + new
                change = change + (new - old) * (new - old)
            forward(work, j * pitch, height, circle)
            store(ring, 0, column)
            for lane in range(WIDTH):
                columns[step, lane * strips + j] = ring[0, lane]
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
