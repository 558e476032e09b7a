"""A pan-tilt-zoom camera in a panorama. Each picture is a function of the seed, step and pose."""

import math
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from autotelic.seeds import Stream, generator
from autotelic.worlds.camera import effects
from autotelic.worlds.camera.camera import Look, Picture, Pose, Reach
from autotelic.worlds.camera.events import SMOKE, Script
from autotelic.worlds.camera.landscape import landscape
from autotelic.worlds.camera.optics import apart, directions, sample
from autotelic.worlds.camera.scenery import Still, open_scenery
from autotelic.worlds.camera.settings import CameraSettings

_STEP_SECONDS, _NOISE, _JITTER = 2, 0.02, 0.5
_REACH = Reach((-180, 180), (-45, 45), (5, 30), scan=(-30, 30))


class VirtualCamera:
    """Its clock starts at 0, and moves on in steps of two seconds.

    Attributes:
        script: The scene's truth, if it has events. It is for a referee, never for a learner.
        fingerprint: A checksum of the scenery.
        step: The step of the last picture.
        pose: The pose of the last picture.
    """

    def __init__(self, settings: CameraSettings, seed: int = 0, size: int = 64) -> None:
        self._settings, self._size = settings, size
        if settings.source:
            self._scenery = open_scenery(Path(settings.source))
        else:
            self._scenery = Still(landscape(generator(seed, Stream.SCENERY, 0)))
        self._outline = self._scenery.at(0, 512)
        # Each panorama has events of its own, so that runs on several are independent samples.
        self.fingerprint = zlib.crc32(np.ascontiguousarray(self._outline).data)
        self._seed = seed << 32 | self.fingerprint
        self.script = None if settings.events == "none" else Script(self._seed, settings.events)
        weather = generator(self._seed, Stream.SCENERY, 1)
        self._wind = effects.Wind(self._outline, weather) if settings.wind else None
        self.step, self.pose = -1, Pose(0, 0, _REACH.fov[1])

    def reach(self) -> Reach:
        return _REACH

    def look(self, pose: Pose) -> Look:
        pose = _REACH.nearest(pose)
        turn = max(
            abs((pose.pan - self.pose.pan + 180) % 360 - 180), abs(pose.tilt - self.pose.tilt)
        )
        self.step += max(1, math.ceil(turn / self._settings.slew / _STEP_SECONDS))
        self.pose = pose
        return Look(self._render(pose, self.step), pose, float(_STEP_SECONDS * self.step))

    def place(self, step: int, pose: Sequence[float]) -> None:
        """Carry on from an earlier look."""
        self.step, self.pose = step, Pose(*pose)

    def close(self) -> None:
        """It has no head to stop."""

    def _render(self, pose: Pose, step: int) -> Picture:
        random = generator(self._seed, Stream.WORLD, step)
        right, up = random.uniform(-_JITTER, _JITTER, 2) * pose.fov / self._size
        aimed = Pose(pose.pan + right, pose.tilt + up, pose.fov)
        pan, tilt = directions(aimed, self._size, self._size)
        # Sampling a much finer panorama would alias. Sizes are few, so that they can be kept.
        panorama = self._scenery.at(step, 1 << math.ceil(math.log2(360 / pose.fov * self._size)))
        blown = self._wind.sway(pan, tilt, step) if self._wind else (pan, tilt)
        canvas: effects.Canvas = sample(panorama, *blown) / np.float32(255)
        if self._wind:
            self._wind.overcast(canvas, pan, tilt, step)
        if self.script:
            near = [e for e in self.script.at(step) if apart(pose[:2], (e.pan, e.tilt)) < 45]
            for event in (event for event in near if event.length == SMOKE):
                behind = sample(self._outline, *directions(Pose(event.pan, event.tilt, 4), 4, 4))
                effects.smoke(canvas, pan, tilt, event, step, behind.mean() / 255)
            if apart(pose[:2], self.script.distractor[:2]) < 30:
                effects.distractor(canvas, pan, tilt, self.script.distractor, random)
            canvas *= effects.light(step)
            for event in (event for event in near if event.length != SMOKE):
                effects.flash(canvas, pan, tilt, event, step)
        canvas += _NOISE * random.standard_normal(canvas.shape, np.float32)
        return np.rint(255 * np.clip(canvas, 0, 1)).astype(np.uint8)
