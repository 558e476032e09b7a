"""In-place Fourier transforms along y of one strip: `height` packs, from `at`.

Every butterfly works on whole packs, so nothing is transposed. The forward transform leaves its
frequencies in digit-reversed order, and the inverse takes them so. Neither scales. There is a pass
for each odd prime factor of the height, whose cost grows with that prime.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import borrowing, inner
from autotelic.worlds.lenia.packs import filled, load, store, times_i

Singles = NDArray[np.float32]


@cache
def twiddles(height: int) -> Singles:
    """Return the cosine and sine of each multiple of 2π / height, shape (height, 2)."""
    angles = 2 * np.pi * np.arange(height) / height
    return np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)


@cache
def factors(height: int) -> tuple[int, ...]:
    """Return the prime factors of `height`, in the order of the passes: the largest first."""
    prime = next((p for p in range(2, math.isqrt(height) + 1) if height % p == 0), height)
    return (*factors(height // prime), prime) if height > 1 else ()


@cache
def mirror_rows(height: int) -> NDArray[np.int64]:
    """Return where `forward` leaves the frequencies k and -k, for k = 0 .. height / 2."""
    row = np.arange(height).reshape(factors(height)).T.ravel()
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


@borrowing
def _odd_pass(
    work: Singles, at: int, span: int, prime: int, circle: Singles, spare: Singles, sign: int
) -> None:
    """Transform `prime` points at a time, in blocks of `span`: forward if `sign` is -1.

    Points r and -r share their cosines and sines, so `spare` holds their sums and differences.
    """
    height = len(circle)
    gap, stride, half, unit = span // prime, height // span, prime // 2, height // prime
    for block in range(stride):
        for j in range(gap):
            i, k = at + block * span + j, j * stride
            mean = first = load(work, i)
            for r in range(1, half + 1):
                a, b = load(work, i + r * gap), load(work, i + (prime - r) * gap)
                if sign > 0 and j:
                    a, b = _turn(a, circle, r * k, 1), _turn(b, circle, (prime - r) * k, 1)
                store(spare, 2 * r, a + b)
                store(spare, 2 * r + 1, times_i(a - b if sign > 0 else b - a))
                mean = mean + (a + b)
            store(work, i, mean)
            for q in range(1, half + 1):
                even, odd, angle = first, filled(0), 0
                for r in range(1, half + 1):
                    angle += q * unit
                    angle -= height if angle >= height else 0
                    even = even + load(spare, 2 * r) * circle[np.uint64(angle), 0]
                    odd = odd + load(spare, 2 * r + 1) * circle[np.uint64(angle), 1]
                a, b = even + odd, even - odd
                if sign < 0 and j:
                    a, b = _turn(a, circle, q * k, -1), _turn(b, circle, (prime - q) * k, -1)
                store(work, i + q * gap, a)
                store(work, i + (prime - q) * gap, b)


@borrowing
def forward(
    work: Singles, at: int, circle: Singles, primes: NDArray[np.int64], spare: Singles
) -> None:
    """Decimate in frequency: by the odd `primes`, then four points at a time.

    `circle` is `twiddles(height)`, and `spare` has room for one pack more than the largest prime.
    """
    span = height = len(circle)
    for prime in primes:
        _odd_pass(work, at, span, prime, circle, spare, -1)
        span //= prime
    stride = height // span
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


@borrowing
def inverse(
    work: Singles, at: int, circle: Singles, primes: NDArray[np.int64], spare: Singles
) -> None:
    """Decimate in time, undoing `forward` pass by pass."""
    height, gap = len(circle), 1
    twos = height & -height
    if twos & 0x2AAAAAAA:
        _pairs(work, at, height)
        gap = 2
    while gap < twos:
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
    for i in range(len(primes) - 1, -1, -1):
        gap *= primes[i]
        _odd_pass(work, at, gap, primes[i], circle, spare, 1)
