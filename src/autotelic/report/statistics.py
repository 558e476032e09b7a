"""Means over seeds, and which differences between them are significant."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.05


class Estimate(NamedTuple):
    """A mean and its 95% confidence interval, which is NaN with one seed."""

    seeds: int
    mean: float
    low: float
    high: float


class Difference(NamedTuple):
    """The mean of `a` less that of `b`, and Welch's p after Holm's correction for all pairs."""

    a: str
    b: str
    difference: float
    p: float
    significant: bool


def estimate(values: Sequence[float]) -> Estimate:
    """Return the mean of one value for each seed, with Student's interval."""
    mean = float(np.mean(values))
    half = float(stdtrit(len(values) - 1, 1 - LEVEL / 2)) * math.sqrt(_squared_error(values))
    return Estimate(len(values), mean, mean - half, mean + half)


def differences(samples: Mapping[str, Sequence[float]]) -> list[Difference]:
    """Test every pair of variants."""
    pairs = list(combinations(samples, 2))
    raw = np.array([_welch(samples[a], samples[b]) for a, b in pairs])
    order = np.argsort(raw)  # Untested pairs, which are NaN, come last and stay NaN.
    p = np.empty(len(pairs))
    left = np.isfinite(raw).sum() - np.arange(len(pairs))
    p[order] = np.minimum(1, np.maximum.accumulate(raw[order] * left))
    return [
        Difference(a, b, float(np.mean(samples[a]) - np.mean(samples[b])), chance, chance < LEVEL)
        for (a, b), chance in zip(pairs, p.tolist(), strict=True)
    ]


def _squared_error(values: Sequence[float]) -> float:
    return float(np.var(values, ddof=1)) / len(values) if len(values) > 1 else math.nan


def _welch(a: Sequence[float], b: Sequence[float]) -> float:
    gap, u, v = abs(np.mean(a) - np.mean(b)), _squared_error(a), _squared_error(b)
    if u + v == 0:
        return float(gap == 0)
    if math.isnan(u + v):
        return math.nan
    freedom = 1 / ((u / (u + v)) ** 2 / (len(a) - 1) + (v / (u + v)) ** 2 / (len(b) - 1))
    return float(2 * stdtr(freedom, -gap / math.sqrt(u + v)))
