"""What each view usually looks like."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.learners.curiosity.state import Arrays
from autotelic.worlds.camera.camera import Picture

CELL = 4  # The side in pixels of what gets one surprise score.
FRAME, USUAL, LAST, SPREAD = slice(0, 3), slice(3, 6), slice(6, 9), slice(9, 10)
SPREAD_SCALE = 4
_MEMORY = 12  # Looks that the usual view averages.


class Example(NamedTuple):
    """A frame beside its view's past, all in the frame's light. Several may be stacked.

    Attributes:
        pixels: Shape (side, side, 10): the frame, the usual view, the last calm look, and how far
            each pixel usually is from the usual view.
        facts: The pose, the frames since the last look, and the number of earlier looks.
    """

    pixels: NDArray[np.uint8]
    facts: NDArray[np.float32]

    def at(self, rows: Any) -> "Example":
        """Return some of a stack."""
        return Example(self.pixels[rows], self.facts[rows])


class Usual(Arrays):
    """Running means of each view, which follow the light at once and all else slowly."""

    def __init__(self, views: int, side: int) -> None:
        self.past = np.zeros((views, side, side, 7), np.float16)
        self.looks = np.zeros(views, np.int64)

    def beside(self, view: int, frame: Picture) -> NDArray[np.float32]:
        """Return an example's `pixels` as floats."""
        seen = frame.astype(np.float32)
        if not self.looks[view]:
            return np.dstack([seen, seen, seen, np.zeros_like(seen[..., 0])])
        past = self.past[view].astype(np.float32)
        # The median of many patches is not moved by something new in a few of them.
        ratios = (_patches(seen) + 1) / (_patches(past[..., :3]) + 1)
        gain = np.median(ratios, axis=0)
        past *= np.array([*gain, *gain, np.sqrt(gain.mean())], "f4")
        return np.dstack([seen, np.minimum(past, 255)])

    def learn(self, view: int, pixels: NDArray[np.float32], calm: NDArray[Any] | None) -> None:
        """Take in a frame, or only its `calm` pixels."""
        self.looks[view] += 1
        looks, frame, past = self.looks[view], pixels[..., FRAME], pixels[..., 3:]
        away = frame - pixels[..., USUAL]
        spread = SPREAD_SCALE * np.abs(away) @ np.full((3, 1), 1 / 3, np.float32)
        change = np.dstack(
            [
                away / min(looks, _MEMORY),
                frame - pixels[..., LAST],
                (spread - pixels[..., SPREAD]) / np.clip(looks - 1, 1, _MEMORY),
            ]
        )
        self.past[view] = past + (change if calm is None else change * calm[..., None])

    def aligned(self, view: int, frame: Picture) -> Picture:
        """Shift a frame onto the usual view, since a real head never stops at the same place."""
        if not self.looks[view]:
            return frame
        usual = self.past[view, ..., :3].astype(np.float32)
        window = cv2.createHanningWindow(frame.shape[:2], cv2.CV_32F)
        greys = (cv2.cvtColor(one, cv2.COLOR_RGB2GRAY).astype(np.float32) for one in (usual, frame))
        (right, down), strength = cv2.phaseCorrelate(next(greys), next(greys), window)
        if strength < 0.4 or not 1 < np.hypot(right, down) < len(frame) / 4:
            return frame
        x, y = np.meshgrid(range(len(frame)), range(len(frame)))
        return self.warped(view, frame, x + right, y + down)

    def warped(self, view: int, frame: Picture, x: NDArray[Any], y: NDArray[Any]) -> Picture:
        """Return the frame's pixels at `x` and `y`, and the usual view's where it has none."""
        x, y = x.astype(np.float32), y.astype(np.float32)
        moved = cv2.remap(frame, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        inside = (np.minimum(x, y) > -0.5) & (np.maximum(x, y) < len(frame) - 0.5)
        if self.looks[view] and inside.any():
            usual = self.past[view, ..., :3].astype(np.float32)
            gain = (moved[inside].mean(0) + 1) / (usual[inside].mean(0) + 1)
            moved[~inside] = np.minimum(usual[~inside] * gain, 255)
        return np.asarray(moved, np.uint8)


def _patches(picture: NDArray[np.float32]) -> NDArray[Any]:
    return cv2.resize(picture, (8, 8), interpolation=cv2.INTER_AREA).reshape(-1, 3)
