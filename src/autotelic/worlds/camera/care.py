"""Care for the hardware and the neighbours: allowed ranges, a limit on moves, and privacy zones."""

import threading
import time
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.camera.camera import Camera, CameraError, Look, Pose, Reach
from autotelic.worlds.camera.optics import direction
from autotelic.worlds.camera.settings import CameraSettings, Zone

_STRAY = 5  # Degrees beyond its range at which a real camera's picture is refused.
_CELLS = 128


class CaredFor:
    """A camera that keeps to its settings."""

    def __init__(self, camera: Camera, settings: CameraSettings) -> None:
        self.camera, self._settings = camera, settings
        self._reach: Reach | None = None
        self._due, self._closed = 0.0, threading.Event()

    def reach(self) -> Reach:
        """Return where it can and may look."""
        able, settings = self.camera.reach(), self._settings
        pan, tilt = _allowed_pan(able, settings.pan), _overlap(able.tilt, settings.tilt)
        for name, (low, high) in (("pan", pan), ("tilt", tilt)):
            if low > high:
                raise CameraError(
                    f"{name} is {list(getattr(settings, name))}, which leaves nothing of the "
                    f"{list(getattr(able, name))} that the camera can reach"
                )
        self._reach = replace(able, pan=pan, tilt=tilt)
        return self._reach

    def look(self, pose: Pose) -> Look:
        """Look at the nearest pose that is allowed, once the head has had its rest."""
        reach = self._reach or self.reach()
        ranges = zip(pose, (reach.pan, reach.tilt, reach.fov), strict=True)
        if not all(low <= angle <= high for angle, (low, high) in ranges):
            pose = reach.nearest(pose)
        if not self._settings.real:
            return blanked(self.camera.look(pose), self._settings)
        if self._closed.wait(max(self._due - time.monotonic(), 0)):
            raise CameraError("the camera has been closed")
        start, rest = time.monotonic(), 60 / self._settings.moves_per_minute
        self._due = start + rest
        look = self.camera.look(pose)
        self._due = start + rest * max(look.moves, 1)
        pan, tilt, _ = np.subtract(look.pose, reach.nearest(look.pose))
        if max(abs((pan + 180) % 360 - 180), abs(tilt)) > _STRAY:
            raise CameraError(
                f"the head points outside its allowed range, at pan {look.pose.pan:.0f} and "
                f"tilt {look.pose.tilt:.0f}"
            )
        return blanked(look, self._settings)

    def close(self) -> None:
        """End any wait, and close the camera."""
        self._closed.set()
        self.camera.close()


def blanked(look: Look, settings: CameraSettings) -> Look:
    """Return a look in which all that may lie in a privacy zone is black."""
    if not settings.privacy:
        return look
    if not settings.real:
        margin, doubt = 1, 1.0
    else:
        margin, doubt = (2, 1.15) if settings.onvif.calibrated else (5, 2.0)
    height, width, _ = look.picture.shape
    if look.estimated:  # A reckoning strays with the distance from the middle.
        margin += 10 + round(abs(look.pose.pan) / 6)
    cells = _private(look.pose, height, width, tuple(map(tuple, settings.privacy)), margin, doubt)
    if not cells.any():
        return look
    side = _side(width)
    hidden = cells.repeat(side, 0).repeat(side, 1)[:height, :width, None]
    return replace(look, picture=look.picture * ~hidden)


def _side(width: int) -> int:
    return -(-width // _CELLS)


@lru_cache(256)
def _private(
    pose: Pose, height: int, width: int, zones: tuple[Zone, ...], margin: float, doubt: float
) -> NDArray[np.bool_]:
    """Return which square cells of a picture come within `margin` degrees of a zone.

    The picture may be `doubt` times wider or narrower than its pose says.
    """
    side, steps = _side(width), 1 if doubt == 1 else 17
    x = (np.arange(0, width, side) + (side - width) / 2) / width
    y = -(np.arange(0, height, side) + (side - height) / 2) / width
    stretch = np.geomspace(1 / doubt, doubt, steps)[:, None, None]
    pan, tilt = direction(pose, stretch * x, stretch * y[:, None])
    # Nothing may slip between two cells' centres, or between two of the widths tried.
    cell = 2 * np.tan(np.radians(pose.fov / 2)) * doubt * side / width
    margin += float(np.degrees(0.71 * cell + np.log(doubt) / max(2 * (steps - 1), 1)))
    level = np.cos(np.radians(np.minimum(abs(tilt) + margin, 90)))
    private = np.zeros(pan.shape[1:], bool)
    for left, right, bottom, top in zones:
        half = (right - left if right >= left else (right - left) % 360) / 2
        beside = abs((pan - left - half + 180) % 360 - 180) - half
        private |= (
            (beside * level <= margin) & (tilt >= bottom - margin) & (tilt <= top + margin)
        ).any(0)
    return private


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return max(one[0], other[0]), min(one[1], other[1])


def _allowed_pan(able: Reach, allowed: tuple[float, float]) -> tuple[float, float]:
    if allowed[1] - allowed[0] >= 360:
        return able.pan
    if able.wraps:
        return allowed
    turns = [_overlap(able.pan, (allowed[0] + by, allowed[1] + by)) for by in (0, -360, 360)]
    return max(turns, key=lambda pan: pan[1] - pan[0])
