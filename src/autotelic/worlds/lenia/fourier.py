"""In-place Fourier transforms along y of one strip: `height` packs, a power of two, from `at`.

Every butterfly works on whole packs, so nothing is transposed. The forward transform leaves its
frequencies in bit-reversed order, and the inverse takes them so. Neither scales.
"""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import inner
from autotelic.worlds.lenia.packs import load, store, times_i

Singles = NDArray[np.float32]


@cache
def twiddles(height: int) -> Singles:
    """Return the cosine and sine of each multiple of 2π / height, shape (height, 2)."""
    angles = 2 * np.pi * np.arange(height) / height
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


@cache
def mirror_rows(height: int) -> NDArray[np.int64]:
    """Return where `forward` leaves the frequencies k and -k, for k = 0 .. height / 2."""
    bits = height.bit_length() - 1
    row = np.array([int(f"{k:0{bits}b}"[::-1], 2) for k in range(height)])
    k = np.arange(height // 2 + 1)
    return np.stack([row[k], row[-k]], axis=1)


@inner
def _butterfly(a: Any, b: Any, c: Any, d: Any) -> tuple[Any, Any, Any, Any]:
    """A four-point transform, with the result in the order of frequencies 0, 2, 1, 3."""
    even, odd, near, far = a + c, b + d, a - c, times_i(b - d)
    return even + odd, even - odd, near - far, near + far


@inner
def _turn(value: Any, circle: Singles, k: int, sign: int) -> Any:
    k_ = np.uint64(k)  # Unsigned, so that numba adds no test for a negative index.
    cosine, sine = value * circle[k_, 0], times_i(value) * circle[k_, 1]
    return cosine + sine if sign > 0 else cosine - sine


@inner
def _pairs(work: Singles, at: int, height: int) -> None:
    for i in range(at, at + height, 2):
        a, b = load(work, i), load(work, i + 1)
        store(work, i, a + b)
        store(work, i + 1, a - b)


@inner
def forward(work: Singles, at: int, height: int, circle: Singles) -> None:
    """Decimate in frequency, four points at a time."""
    span, stride = height, 1
    while span >= 4:
        gap = span // 4
        for block in range(stride):
            for j in range(gap):
                i, k = at + block * span + j, j * stride
                a, b = load(work, i), load(work, i + gap)
                c, d = load(work, i + 2 * gap), load(work, i + 3 * gap)
                a, b, c, d = _butterfly(a, b, c, d)
                if j:
                    b = _turn(b, circle, 2 * k, -1)
                    c = _turn(c, circle, k, -1)
                    d = _turn(d, circle, 3 * k, -1)
                store(work, i, a)
                store(work, i + gap, b)
                store(work, i + 2 * gap, c)
                store(work, i + 3 * gap, d)
        span, stride = gap, stride * 4
    if span == 2:
        _pairs(work, at, height)


@inner
def inverse(work: Singles, at: int, height: int, circle: Singles) -> None:
    """Decimate in time, undoing `forward` pass by pass."""
    gap = 1
    if height & 0x2AAAAAAA:
        _pairs(work, at, height)
        gap = 2
    while gap < height:
        span = gap * 4
        stride = height // span
        for block in range(stride):
            for j in range(gap):
                i, k = at + block * span + j, j * stride
                a, b = load(work, i), load(work, i + gap)
                c, d = load(work, i + 2 * gap), load(work, i + 3 * gap)
                if j:
                    b = _turn(b, circle, 2 * k, 1)
                    c = _turn(c, circle, k, 1)
                    d = _turn(d, circle, 3 * k, 1)
                a, c, b, d = _butterfly(a, d, b, c)
                store(work, i, a)
                store(work, i + gap, b)
                store(work, i + 2 * gap, c)
                store(work, i + 3 * gap, d)
        gap = span
