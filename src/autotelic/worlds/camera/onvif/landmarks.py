"""Remembered views, by which a head that reports no position finds the same place again."""

import numpy as np

from autotelic.worlds.camera.camera import Picture, Pose
from autotelic.worlds.camera.onvif.scale import Aim
from autotelic.worlds.camera.onvif.vision import grey, matches
from autotelic.worlds.camera.optics import direction

_KEPT, _WIDTH = 500, 320


class Landmarks:
    """One small grey picture for each of the latest poses. They stay in memory only."""

    def __init__(self) -> None:
        self._views: dict[tuple[float, ...], Picture] = {}

    def correction(self, pose: Pose, picture: Picture, most: float) -> Aim:
        """Return the step that leads from this picture to the one remembered for its pose.

        If there is none within `most` picture widths, this one is remembered in its place.
        """
        key, view = tuple(round(angle, 1) for angle in pose), grey(picture, _WIDTH)
        known = self._views.pop(key, None)
        self._views[key] = view
        if len(self._views) > _KEPT:
            del self._views[next(iter(self._views))]
        if known is None or not (pairs := matches(known, view)):
            return np.zeros(3)
        then, now = (np.array(direction(pose, *points.T)) for points in pairs)
        step = np.median(now - then, axis=1)
        if abs(step).max() > most * pose.fov:
            return np.zeros(3)
        self._views[key] = known
        return np.array([*step, 0], float)
