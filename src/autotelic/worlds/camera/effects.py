"""Painting the benchmark scene onto a picture: RGB floats, with the direction of each pixel."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.camera.camera import Picture, Pose
from autotelic.worlds.camera.events import SMOKE, Event
from autotelic.worlds.camera.landscape import clouds
from autotelic.worlds.camera.optics import Angles, place, sample

Canvas = NDArray[np.float32]
_DAY = 2000
_NIGHT = np.array([0.88, 0.97, 1.12], np.float32)


def light(step: int) -> Canvas:
    """Return the gain of each colour: 1 at noon, and a bluer 0.35 at midnight."""
    night = np.float32(1 - np.cos(2 * np.pi * step / _DAY)) / 2
    return (1 - 0.65 * night) * (1 + night * (_NIGHT - 1))


def smoke(
    canvas: Canvas, pan: Angles, tilt: Angles, event: Event, step: int, behind: float
) -> None:
    """Paint a plume that rises and widens. It is pale against a dark ground, and else dark."""
    random, grown = np.random.default_rng(event.start), (step - event.start + 1) / SMOKE
    x, y = _around(event, pan, tilt)
    lean, shade = random.uniform(-0.5, 0.5), random.uniform(0.7, 0.9)
    density = np.zeros_like(x)
    for height, phase in zip(np.linspace(0, 1, 6), random.uniform(0, 7, 6), strict=True):
        rise, radius = height * (2 + 5 * grown), (0.9 + 1.3 * height) * (0.8 + 0.7 * grown)
        drift = lean * rise + 0.5 * height * np.sin(phase + step / 2)
        density += np.exp(-((x - drift) ** 2 + (y + 3 - rise) ** 2) / radius**2)
    cover = 0.8 * (1 - np.exp(-density))
    canvas += cover[..., None] * ((shade if behind < 0.5 else 1 - shade) - canvas)


def flash(canvas: Canvas, pan: Angles, tilt: Angles, event: Event, step: int) -> None:
    """Paint a forked line of light, in its glow."""
    x, y = _around(event, pan, tilt)
    bends = np.random.default_rng(event.start).normal(0, 0.7, 7)
    aside = x - np.interp(y, np.linspace(-5, 5, 7), bends)
    bolt = np.exp(-((aside / 0.45) ** 2) - (y / 4.5) ** 6) + 0.4 * np.exp(-(x**2 + y**2 / 2) / 6)
    canvas += (bolt * 0.8 ** (step - event.start))[..., None] * np.array((0.9, 0.9, 1), "f4")


def distractor(
    canvas: Canvas, pan: Angles, tilt: Angles, view: Pose, random: np.random.Generator
) -> None:
    """Fill a square of 24 pixels in 64 with new colours."""
    x, y = (np.floor(side * 64 / 3 + 4) for side in place(view, pan, tilt))
    inside = (x >= 0) & (x < 8) & (y >= 0) & (y < 8)
    canvas[inside] = random.random((8, 8, 3))[y[inside].astype(int), x[inside].astype(int)]


class Wind:
    """Clouds that drift over what looks like sky, and sway in what looks like leaves."""

    def __init__(self, panorama: Picture, random: np.random.Generator) -> None:
        colour = panorama.astype(np.float32) / 255
        red, green, blue = np.moveaxis(colour, -1, 0)
        tilt = np.linspace(90, -90, len(colour))[:, None]
        rough = cv2.blur(np.abs(green - cv2.blur(green, (3, 3))), (5, 5))
        sky = (tilt > 0) & (rough < 0.015) & (blue > 0.3)
        leaves = ~sky & (green > blue) & (green > 0.8 * red)
        masks = np.dstack([sky, leaves]).astype(np.float32)
        self._masks: Any = cv2.blur(masks, (3, 3))
        self._clouds = clouds(random, 1024, 32, 4)
        self._gusts = np.dstack([clouds(random, 512, 64, 2) for _ in range(2)])

    def sway(self, pan: Angles, tilt: Angles, step: int) -> tuple[Angles, Angles]:
        """Return the directions from which each pixel's colour has blown."""
        leaves = sample(self._masks, pan, tilt)[..., 1:]
        shift = 0.4 * leaves * sample(self._gusts, pan + 2.3 * step % 360, tilt)
        return pan + shift[..., 0], tilt + shift[..., 1]

    def overcast(self, canvas: Canvas, pan: Angles, tilt: Angles, step: int) -> None:
        """Paint the clouds, which cross a view in 200 steps."""
        depth = sample(self._clouds, pan + 0.15 * step % 360, tilt)
        cover = np.clip(depth - 0.2, 0, 0.85) * sample(self._masks, pan, tilt)[..., 0]
        shade = 0.95 - 0.15 * np.clip(depth - 0.8, 0, 2)
        canvas += cover[..., None] * (shade[..., None] - canvas)


def _around(event: Event, pan: Angles, tilt: Angles) -> tuple[Angles, Angles]:
    turn = (pan - event.pan + 180) % 360 - 180
    return turn * np.float32(np.cos(np.radians(event.tilt))), tilt - event.tilt
