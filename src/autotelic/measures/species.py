"""Grouping a run's lasting travellers into species of near-copies."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from autotelic.storage.reader import StoredRun
from autotelic.worlds.torus import cropped

_RINGS = 4


@dataclass(frozen=True)
class Travellers:
    """The rows of each species, the most numerous first, and how many ancestors they have.

    A species' first row is the one that founded it.
    """

    species: list[list[int]]
    ancestors: int

    @property
    def count(self) -> int:
        return sum(map(len, self.species))


def travellers(run: StoredRun) -> Travellers:
    """A traveller joins the nearest species whose founder differs plainly in none of its looks."""
    rows = np.flatnonzero(run["traveller"][:]).tolist() if "traveller" in run else []
    species: list[list[int]] = []
    founders = np.empty((0, 3 + _RINGS))
    for first in range(0, len(rows), 100):
        block = rows[first : first + 100]
        for row, picture in zip(block, run["observation"].oindex[np.array(block)], strict=True):
            gaps = abs(founders - (own := looks(picture))).max(axis=1)
            if gaps.min(initial=1) < 1:
                species[gaps.argmin()].append(row)
            else:
                species, founders = [*species, [row]], np.vstack([founders, own])
    ancestor = run["parent"][:].tolist() if rows else []
    for row, parent in enumerate(ancestor):
        ancestor[row] = row if parent < 0 else ancestor[parent]
    return Travellers(sorted(species, key=len, reverse=True), len({ancestor[row] for row in rows}))


def looks(picture: NDArray[np.uint8]) -> list[float]:
    """Return size, elongation, density and brightness by ring, each in units of a plain difference.

    Those are a factor of 1.5 in size or elongation, and 0.25 in the rest. Heading plays no part.
    """
    body = cropped(picture) / 255
    places, mass = np.indices(body.shape).reshape(2, -1), body.ravel()
    short, long = np.linalg.eigvalsh(np.cov(places, aweights=mass, bias=True)) + 1 / 12
    size = math.sqrt(short + long)
    distance = np.hypot(*(places - (places @ mass / mass.sum())[:, None]))
    ring = (distance / (0.4 * size)).astype(int)
    areas = math.pi * (0.4 * size) ** 2 * (2 * np.arange(_RINGS) + 1)
    brightness = np.minimum(1, np.bincount(ring, mass, _RINGS)[:_RINGS] / areas)
    ratios = np.log([size, math.sqrt(long / short)]) / math.log(1.5)
    return [*ratios, mass @ mass / mass.sum() / 0.25, *(brightness / 0.25)]
