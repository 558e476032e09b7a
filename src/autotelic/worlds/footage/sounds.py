"""Sound as binary cells."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.worlds.footage import SPECTROGRAM

RATE = 16_000
_WINDOW, _HOP = 1024, 256
_LOWEST, _HIGHEST, _RANGE = 100, 7000, 1e-4  # In hertz; and the faintest share of the peak's power.


def spectrogram(samples: ArrayLike, rate: int = RATE) -> NDArray[np.bool_] | None:
    """Return which cells of pitch and time are louder than the mean in decibels; None if silent.

    The steps of time divide the clip evenly, so neither its length nor its loudness matters.
    """
    (bands, steps), wave = SPECTROGRAM, np.asarray(samples, np.float32)
    if not len(wave) or np.abs(wave).max() < 1e-4:
        return None
    window, hop = _WINDOW * rate // RATE, _HOP * rate // RATE
    wave = np.pad(wave, (0, max(0, window + hop * (steps - 1) - len(wave))))
    frames = np.lib.stride_tricks.sliding_window_view(wave, window)[::hop]
    power = np.abs(np.fft.rfft(frames * np.hanning(window).astype(np.float32))) ** 2
    mels = np.linspace(np.log1p(_LOWEST / 700), np.log1p(_HIGHEST / 700), bands + 1)
    edges = (700 * np.expm1(mels) * window / rate).astype(int).clip(max=power.shape[1] - 1)
    cuts = np.linspace(0, len(power), steps + 1).astype(int)
    cells = np.add.reduceat(np.add.reduceat(power, edges, axis=1)[:, :-1], cuts[:-1])
    cells /= np.diff(cuts)[:, None]
    # Natural sound fades with pitch. Tilting that away keeps every band of use.
    cells *= edges[1:]
    level = np.log(cells + _RANGE * cells.max() + 1e-30).T[::-1]
    return level > level.mean()
