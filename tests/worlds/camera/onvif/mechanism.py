"""A head with motors and a lens, in a patterned world, for mock cameras to drive."""

import math
import time
from functools import cache

import cv2
import numpy as np

from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.optics import directions


@cache
def pattern():
    """An equirectangular picture with detail at every scale, and no two places alike."""
    rng = np.random.default_rng(0)
    layers = (rng.normal(size=(rows, 2 * rows, 3)).astype(np.float32) for rows in (40, 160, 640))
    total = sum(cv2.resize(layer, (2560, 1280), interpolation=cv2.INTER_CUBIC) for layer in layers)
    return (128 + 36 * total).clip(8, 247).astype(np.uint8)


def render(scene, pose, size=(180, 320)):
    pan, tilt = directions(pose, *size)
    x, y = (pan / 360 + 0.5) % 1 * scene.shape[1], (0.5 - tilt / 180) * scene.shape[0]
    x, y = x.astype(np.float32), y.astype(np.float32)
    return cv2.remap(scene, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


class Mechanism:
    """Positions are generic: pan and tilt from -1 to 1, zoom from 0 to 1.

    `speed` is of jumps and `run_speed` of continuous moves, in such units a second.
    """

    LOW, HIGH = np.array([-1.0, -1, 0]), np.ones(3)

    def __init__(self, speed=20, run_speed=(1, 4, 2), angles=(180, 45), fov=(10, 60), delay=0):
        self.speed, self.run_speed, self.delay = speed, np.array(run_speed), delay
        self.angles, self.fov = angles, fov
        self.legs = [(0, np.zeros(3), np.zeros(3), np.zeros(3), math.inf)]

    def position(self, ago=0):
        now = time.monotonic() - ago
        start, origin, goal, rate, seconds = next(leg for leg in self.legs[::-1] if leg[0] <= now)
        gone = rate * min(now - start, seconds)
        return origin + np.clip(goal - origin, -gone, gone)

    def pose(self, ago=0):
        """Where it truly points."""
        return self.pose_at(self.position(ago))

    def pose_at(self, position):
        pan, tilt, zoom = position
        narrow, wide = np.tan(np.radians(self.fov) / 2)
        fov = 2 * np.degrees(np.arctan(wide / (1 + zoom * (wide / narrow - 1))))
        return Pose(pan * self.angles[0], tilt * self.angles[1], fov)

    @property
    def moving(self):
        return bool((self.position() != self.position(-0.01)).any())

    def jump(self, goal):
        self._begin(goal, np.full(3, self.speed), math.inf, self.delay)

    def run(self, velocity, seconds=math.inf):
        self._begin(9 * np.sign(velocity), abs(velocity) * self.run_speed, seconds, 0)

    def stop(self):
        self.run(np.zeros(3))

    def _begin(self, goal, rate, seconds, delay):
        goal = np.clip(goal, self.LOW, self.HIGH)
        self.legs.append((time.monotonic() + delay, self.position(-delay), goal, rate, seconds))
