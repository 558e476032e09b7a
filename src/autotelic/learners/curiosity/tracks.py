"""Finding surprises in a frame's scores, and grouping those that are one thing seen again."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.optics import apart, direction

_CALM_LOOKS = 2  # A track ends after this many looks that find nothing there.
_MARGIN = 0.08  # Picture widths that a thing may move between looks.
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class Surprise(NamedTuple):
    """Something new in a frame.

    Attributes:
        box: Left, top, right and bottom, as shares of the picture.
        pan: With `tilt`, the direction of the part that scores highest.
        radius: About how many degrees it reaches from there.
    """

    score: float
    box: tuple[float, float, float, float]
    pan: float
    tilt: float
    radius: float


@dataclass
class Track:
    """One thing. It was absent at frame `before`, present `first` to `last`, and absent `after`."""

    view: int
    pan: float
    tilt: float
    radius: float
    before: int
    first: int
    last: int
    after: int = -1
    looks: int = 1
    calm: int = 0


def surprises(
    scores: NDArray[Any], threshold: float, pose: Pose, aspect: float
) -> Iterator[Surprise]:
    """Yield each group of cells that score above the threshold, and lie near each other."""
    above = scores > threshold
    if not above.any():
        return
    count, labels = cv2.connectedComponents(cv2.dilate(above.astype(np.uint8), _NEIGHBOURS))
    for label in range(1, count):
        cells = np.argwhere(above & (labels == label))
        inside = scores[tuple(cells.T)]
        (top, left), (bottom, right) = cells.min(0) / len(scores), (cells.max(0) + 1) / len(scores)
        down, across = (cells[inside.argmax()] + 0.5) / len(scores)
        pan, tilt = direction(pose, across - 0.5, (0.5 - down) / aspect)
        radius = pose.fov * np.hypot(right - left, (bottom - top) / aspect) / 2
        box = float(left), float(top), float(right), float(bottom)
        yield Surprise(float(inside.max()), box, float(pan), float(tilt), float(radius))


def outside(scores: NDArray[Any], threshold: float, side: int) -> NDArray[Any]:
    """Return 1 for each pixel that is well away from every surprise, and else 0."""
    near = cv2.dilate((scores > threshold).astype(np.uint8), _NEIGHBOURS, iterations=2)
    return 1 - cv2.resize(near, (side, side), interpolation=cv2.INTER_NEAREST)


class Tracks:
    """What is being followed."""

    def __init__(self, fov: float, views: int) -> None:
        self._margin, self._recent = _MARGIN * fov, views
        self.open: list[Track] = []

    def follow(self, view: int, frame: int, age: int, found: list[Surprise]) -> list[Surprise]:
        """Take in a look's surprises, and return those that are new."""
        new = []
        for surprise in sorted(found, reverse=True):
            where = surprise.pan, surprise.tilt, surprise.radius
            near = [track for track in self.open if self._touches(track, view, frame, surprise)]
            own = [track for track in near if track.view == view]
            for track in own:
                track.pan, track.tilt, track.radius = where
                track.looks += track.last < frame
                track.last, track.calm = frame, 0
            if not own:
                self.open.append(Track(view, *where, frame - age, frame, frame))
            if not near:
                new.append(surprise)
        for track in self.open:
            if track.view == view and track.last < frame:
                track.after = track.after if track.calm else frame
                track.calm += 1
        return new

    def ended(self) -> list[Track]:
        """Remove and return the tracks that have ended."""
        ended = [track for track in self.open if track.calm >= _CALM_LOOKS]
        self.open = [track for track in self.open if track.calm < _CALM_LOOKS]
        return ended

    def longest(self, view: int) -> int:
        """Return the most looks for which something in this view has been surprising."""
        return max((track.looks for track in self.open if track.view == view), default=0)

    def _touches(self, track: Track, view: int, frame: int, surprise: Surprise) -> bool:
        distance = apart((track.pan, track.tilt), (surprise.pan, surprise.tilt))
        if track.view == view:
            return distance < max(track.radius, surprise.radius) + self._margin
        return frame - track.last <= self._recent and distance < track.radius + surprise.radius
