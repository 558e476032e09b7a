"""Between the pixels of a pinhole camera and directions. Angles are degrees."""

import math
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.worlds.camera.camera import Pose

Angles = NDArray[np.float32]


def direction(pose: Pose, x: ArrayLike, y: ArrayLike) -> tuple[Angles, Angles]:
    """Return the pan and tilt of points that lie right of and above a picture's centre.

    `x` and `y` are in picture widths.
    """
    scale, tilt = (
        np.float32(2 * np.tan(np.radians(pose.fov / 2))),
        np.radians(np.float32(pose.tilt)),
    )
    right, up = scale * np.asarray(x, np.float32), scale * np.asarray(y, np.float32)
    ahead, high = np.cos(tilt) - up * np.sin(tilt), np.sin(tilt) + up * np.cos(tilt)
    pan = np.degrees(np.arctan2(right, ahead)) + np.float32(pose.pan)
    return pan, np.degrees(np.arctan2(high, np.sqrt(right**2 + ahead**2)))


def directions(pose: Pose, height: int, width: int, stretch: float = 1) -> tuple[Angles, Angles]:
    """Return the pan and tilt of each pixel's centre. Pans are not wrapped.

    `stretch` is a pixel's width over its height.
    """
    x, y = np.arange(width) - (width - 1) / 2, (height - 1) / 2 - np.arange(height)
    return direction(pose, x[None] / width, y[:, None] / width / stretch)


def place(pose: Pose, pan: ArrayLike, tilt: ArrayLike) -> tuple[Angles, Angles]:
    """Undo `direction`. What lies behind the camera is far outside the picture."""
    turn, rise = np.radians(np.subtract(pan, pose.pan)), np.radians(tilt)
    sine, cosine = np.sin(np.radians(pose.tilt)), np.cos(np.radians(pose.tilt))
    right, ahead, high = np.cos(rise) * np.sin(turn), np.cos(rise) * np.cos(turn), np.sin(rise)
    depth = np.maximum(ahead * cosine + high * sine, 1e-9) * 2 * np.tan(np.radians(pose.fov / 2))
    return np.where(depth > 1e-6, right / depth, 1e6), (high * cosine - ahead * sine) / depth


def apart(one: Sequence[float], other: Sequence[float]) -> float:
    """Return the angle between two directions, each a pan and a tilt."""
    turn, first, second = map(math.radians, (one[0] - other[0], one[1], other[1]))
    cosine = math.sin(first) * math.sin(second) + math.cos(first) * math.cos(second) * math.cos(
        turn
    )
    return math.degrees(math.acos(max(-1, min(1, cosine))))


def sample(panorama: NDArray[Any], pan: Angles, tilt: Angles) -> NDArray[Any]:
    """Return what an equirectangular picture shows in these directions."""
    height, width = panorama.shape[:2]
    x, y = (pan / 360 + 0.5) % 1 * width - 0.5, (0.5 - tilt / 180) * height - 0.5
    return cv2.remap(panorama, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
