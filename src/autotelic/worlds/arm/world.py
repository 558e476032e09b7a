"""The arm's kinematics."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.compiled import compiled, summing
from autotelic.dice import roll, two_normals
from autotelic.errors import InputError
from autotelic.seeds import Stream, generator, key
from autotelic.worlds.arm.settings import SHAPES, ArmSettings, Preset
from autotelic.worlds.world import Schema

Floats = NDArray[np.float64]


class Arm:
    """Links of total length 1, from the origin. Parameters are the relative joint angles.

    Attributes:
        bounds: The limits of each angle, shape (joints, 2). Angles past them are clipped.
        lengths: The length of each link.
    """

    def __init__(
        self, preset: Preset = ArmSettings.preset, noise: float = ArmSettings.noise, seed: int = 0
    ) -> None:
        self.settings = ArmSettings(preset, noise)
        joints, self._limit, ratio, box = SHAPES[preset]
        lengths = float(ratio) ** -np.arange(joints)
        self.lengths = lengths / lengths.sum()
        self.bounds = np.tile([-self._limit, self._limit], (joints, 1))
        self.schema = Schema(
            params=np.dtype(("f8", (joints,))),
            outcome=np.dtype(("f8", (2,))),
            bounds=self.bounds,
            outcome_bounds=np.array(box, float),
            names={"params": tuple(f"q{i}" for i in range(joints)), "observation": ("x", "y")},
            axes={"params": ("joint",), "observation": ("coordinate",)},
        )
        self._key, self._row = key(seed, Stream.WORLD), 0

    def run(self, params: ArrayLike, first: int | None = None) -> Floats:
        """Return the hand as the noisy sensor sees it, shape (n, 2), for angles (n, joints).

        The noise is that of the rows from `first` on; by default, those after the last call.
        """
        angles, row = self._checked(params), self._row if first is None else first
        self._row = row + len(angles)
        return _hands(angles, self.lengths, self._limit, float(self.settings.noise), self._key, row)

    def truth(self, params: ArrayLike) -> Floats:
        """Return where the hand really is, shape (n, 2)."""
        return _hands(self._checked(params), self.lengths, self._limit, 0.0, 0, 0)

    def postures(self, params: ArrayLike) -> Floats:
        """Return the base and the end of each link, shape (n, joints + 1, 2)."""
        angles = self._checked(params)
        ends = [
            _hands(angles, self.lengths[:links], self._limit, 0.0, 0, 0)
            for links in range(len(self.lengths) + 1)
        ]
        return np.stack(ends, axis=1)

    def test_goals(self, count: int = 200) -> Floats:
        """Return hand positions spread evenly over all that the arm can reach; always the same."""
        rng, joints, tries = generator(0, Stream.TESTS, 0), len(self.lengths), 60_000
        # Independent angles would cancel out. Three stretches of even bend get everywhere.
        stretch = (np.arange(joints)[:, None] >= rng.integers(0, joints + 1, (tries, 1, 2))).sum(2)
        bends = rng.uniform(-1.2 * self._limit, 1.2 * self._limit, (tries, 3))
        hands = self.truth(np.take_along_axis(bends, stretch, axis=1))
        _, one_for_each_cell = np.unique(np.floor(hands / 0.02) @ [1, 1j], return_index=True)
        return hands[rng.choice(one_for_each_cell, count, replace=False)]

    def _checked(self, params: ArrayLike) -> Floats:
        angles = np.ascontiguousarray(params, float)
        if angles.shape[1:] != self.lengths.shape:
            raise InputError(f"params must have shape (n, {len(self.lengths)}), not {angles.shape}")
        return angles


# Taylor's series, highest term first. No angle passes π/3, where these are good to rounding.
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(9)))
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(9)))


@summing
def _series(terms: tuple[float, ...], square: float) -> float:
    total = 0.0
    for term in terms:
        total = total * square + term
    return total


@compiled
def _hands(
    angles: Floats, lengths: Floats, limit: float, noise: float, key: int, first: int
) -> Floats:
    """Work from the hand back to the base, so that each joint's own small angle is all there is."""
    hands, cosines, sines = (
        np.empty((len(angles), 2)),
        np.empty(len(lengths)),
        np.empty(len(lengths)),
    )
    for i in range(len(angles)):
        for joint in range(len(lengths)):
            angle = angles[i, joint]
            angle = limit if angle > limit else -limit if angle < -limit else angle
            cosines[joint] = _series(_COSINE, angle * angle)
            sines[joint] = angle * _series(_SINE, angle * angle)
        x = y = 0.0
        for joint in range(len(lengths) - 1, -1, -1):
            x += lengths[joint]
            x, y = x * cosines[joint] - y * sines[joint], x * sines[joint] + y * cosines[joint]
        dx, dy = two_normals(roll(key, first + i))
        hands[i, 0], hands[i, 1] = x + noise * dx, y + noise * dy
    return hands
