"""Measuring a camera's true angles, from how its pictures change as it moves."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from autotelic.worlds.camera.camera import Look, Pose
from autotelic.worlds.camera.onvif.vision import Points, grey, matches
from autotelic.worlds.camera.optics import direction, place

_WIDTH = 640


@dataclass(frozen=True)
class Angles:
    """The truth about a first look.

    Attributes:
        fov: Its width.
        tilt: Its height above the horizon.
        stretch: True degrees for each reported one, of pan and of tilt. Negative if reversed.
    """

    fov: float
    tilt: float
    stretch: tuple[float, float]


def shared(one: Look, other: Look) -> tuple[Points, Points] | None:
    """Return where the same things lie in two looks."""
    return matches(grey(one.picture, _WIDTH), grey(other.picture, _WIDTH))


def angles(first: Look, others: list[Look]) -> Angles | None:
    """Fit a turning pinhole camera to looks at one zoom. Perspective gives the field of view.

    Returns None if the pictures share too little, or don't change as a turning camera's do.
    """
    found = [(np.subtract(it.pose, first.pose), shared(first, it)) for it in others]
    pairs = [(step, pair) for step, pair in found if pair]
    if not pairs or len(pairs) < len(others):
        return None

    def errors(guess: Points) -> Points:
        fov, tilt, across, up = guess
        missed = []
        for step, (here, there) in pairs:
            turned = Pose(step[0] * across, tilt + step[1] * up, fov)
            seen = place(turned, *direction(Pose(0, tilt, fov), *here.T))
            missed.append((np.transpose(seen) - there).clip(-1, 1).ravel())
        return np.concatenate(missed)

    bounds = np.array([(2, 150), (-89, 89), (-20, 20), (-20, 20)]).T
    fit = least_squares(
        errors, [60, 1, 0.1, 0.1], "3-point", bounds, diff_step=1e-2, loss="soft_l1", f_scale=0.002
    )
    fov, tilt, across, up = fit.x.tolist()
    if fov < 8 or np.median(abs(fit.fun)) > 0.004 or abs(across) < 0.03:
        return None
    return Angles(fov, tilt, (across, up))


def enlargement(one: Look, other: Look) -> float | None:
    """Return how many times larger things are in the other look."""
    if not (pair := shared(one, other)):
        return None
    before, after = (np.linalg.norm(points - points.mean(0)) for points in pair)
    return float(after / before)
