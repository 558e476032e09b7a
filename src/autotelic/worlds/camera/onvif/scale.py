"""Between a camera's own numbers and aims.

An aim is an array of pan and tilt in degrees, and zoom from 0 (widest) to 1.
"""

import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.onvif.settings import OnvifSettings
from autotelic.worlds.camera.onvif.survey import ABSOLUTE, RELATIVE, TURN, ZOOM, Space, Survey

Aim = NDArray[np.float64]
AXES = {TURN: slice(0, 2), ZOOM: slice(2, 3)}
_GENERIC = {TURN: Space("", ((-1, 1), (-1, 1))), ZOOM: Space("", ((0, 1),))}


class Scale:
    """Maps each range of a camera onto the travel that the settings give.

    Attributes:
        ends: The lowest and highest aim of the mechanism, shape (3, 2).
        limits: The same, within what the owner has set in the camera.
        sign: Of each axis, -1 if it is reversed.
    """

    def __init__(self, survey: Survey, settings: OnvifSettings) -> None:
        self._survey, self._fov = survey, settings.fov
        inverted = [settings.invert_pan, settings.invert_tilt, settings.invert_zoom]
        self.sign = np.where(inverted, -1.0, 1.0)
        self.ends = np.array([settings.pan_ends, settings.tilt_ends, (0, 1)], float)
        turn = self.space(TURN)
        if turn.in_degrees:
            self.ends[:2] = np.sort(np.array(turn.ranges) * self.sign[:2, None])
        rigid = np.flatnonzero(np.ptp(turn.ranges, axis=1) == 0)
        self.ends[rigid] = self.ends[rigid].mean(1, keepdims=True)
        self.limits = self.ends.copy()
        for part, space in survey.limits.items():
            corners = np.array(
                [self.read(part, end, space.uri) for end in np.array(space.ranges).T]
            )
            if np.isfinite(corners).all():
                self.limits[AXES[part]] = np.sort(corners.T)
        self.limits[1] = self.limits[1].clip(-90, 90)

    @property
    def wraps(self) -> bool:
        """Whether the pan's two ends are one direction."""
        return bool(np.ptp(self.ends[0]) == 360)

    def space(self, part: str, uri: str = "") -> Space:
        """Return the space of positions that has this URI, or else the one in use."""
        spaces = self._survey.spaces.get((part, ABSOLUTE), (_GENERIC[part],))
        return next((space for space in spaces if space.uri == uri), spaces[0])

    def read(self, part: str, numbers: Aim, uri: str = "") -> Aim:
        """Return a part of an aim. It is NaN where a number is not within its range."""
        ranges, axes = np.array(self.space(part, uri).ranges), AXES[part]
        share = (numbers - ranges.mean(1)) / np.maximum(np.ptp(ranges, axis=1), 1e-9)
        share = np.where(abs(share) < 0.52, share.clip(-0.5, 0.5), np.nan)
        return self.ends[axes].mean(1) + self.sign[axes] * share * np.ptp(self.ends[axes], axis=1)

    def position(self, part: str, aim: Aim) -> Aim:
        """Undo `read`."""
        ranges, axes = np.array(self.space(part).ranges), AXES[part]
        offset = (aim - self.ends.mean(1))[axes] * self._units(part, self.space(part))
        return np.clip(ranges.mean(1) + offset, *ranges.T)

    def translation(self, part: str) -> Aim:
        """Return the numbers of a relative move that should change each axis by one."""
        space = self._survey.spaces[part, RELATIVE][0]
        if space.in_degrees:
            return self.sign[AXES[part]]
        if "fov" in space.uri.lower():
            return self.sign[AXES[part]] * 2 / self._fov[1]
        return self._units(part, _GENERIC[part] if "Generic" in space.uri else self.space(part))

    def aim(self, pose: Pose) -> Aim:
        """Return the aim of a pose, taking the focal length to grow evenly with zoom."""
        stretch = magnification(self._fov[1], self._fov[0]) - 1
        zoom = (magnification(self._fov[1], pose.fov) - 1) / stretch if stretch else 0
        return np.array([pose.pan, pose.tilt, zoom])

    def pose(self, aim: Aim) -> Pose:
        """Undo `aim`."""
        times = 1 + aim[2] * (magnification(self._fov[1], self._fov[0]) - 1)
        return Pose(*np.round([aim[0], aim[1], magnified(self._fov[1], times)], 4).tolist())

    def _units(self, part: str, space: Space) -> Aim:
        travel = np.maximum(np.ptp(self.ends[AXES[part]], axis=1), 1e-9)
        return self.sign[AXES[part]] * np.ptp(space.ranges, axis=1) / travel


def magnification(wide: float, narrow: float) -> float:
    """Return how many times larger things are in the narrow field of view."""
    return float(np.tan(np.radians(wide / 2)) / np.tan(np.radians(narrow / 2)))


def magnified(fov: float, times: float) -> float:
    """Return the field of view in which things are so many times larger."""
    return float(2 * np.degrees(np.arctan(np.tan(np.radians(fov / 2)) / times)))
