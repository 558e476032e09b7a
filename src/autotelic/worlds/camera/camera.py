"""What every camera offers, virtual or real. Angles are degrees."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import RunError

Picture = NDArray[np.uint8]


class CameraError(RunError):
    """A camera gave no frame. The message names the cause, and holds no login."""


class Pose(NamedTuple):
    """Pan grows to the right and tilt upwards. `fov` is the width of the picture."""

    pan: float
    tilt: float
    fov: float


@dataclass(frozen=True)
class Reach:
    """The lowest and highest value of each part of a pose, and a picture's width over height.

    `scan` is the range of tilts that is worth watching, where that is less than all.
    """

    pan: tuple[float, float]
    tilt: tuple[float, float]
    fov: tuple[float, float]
    aspect: float = 1
    scan: tuple[float, float] = (-90, 90)

    @property
    def wraps(self) -> bool:
        """Whether it pans all the way round."""
        return self.pan[1] - self.pan[0] >= 360

    def nearest(self, pose: Pose) -> Pose:
        """Return the nearest pose within reach."""
        return Pose(*self.clip(np.array(pose, float)).tolist())

    def clip(self, poses: NDArray[np.float64]) -> NDArray[np.float64]:
        """As `nearest`, for an array of shape (..., 3)."""
        middle, turned = sum(self.pan) / 2, poses.copy()
        turned[..., 0] = middle + (poses[..., 0] - middle + 180) % 360 - 180
        low, high = zip(self.pan, self.tilt, self.fov, strict=True)
        return turned.clip(low, high)


@dataclass(frozen=True)
class Look:
    """All that a learner is told.

    Attributes:
        picture: RGB, shape (H, W, 3), made after the head came to rest.
        pose: Where the camera says that it points.
        time: When the picture was made, in Unix seconds.
        estimated: Whether the pose is reckoned from the moves, as the camera reports none.
        moves: How many moves it took to get there, corrections included.
    """

    picture: Picture
    pose: Pose
    time: float
    estimated: bool = False
    moves: int = 1


class Camera(Protocol):
    """A head that moves and looks. Making one contacts nothing."""

    def reach(self) -> Reach:
        """Return where it can look. Raises `CameraError` if it can't say now."""

    def look(self, pose: Pose) -> Look:
        """Move, wait until still, and take a picture. After a `CameraError`, ask again."""

    def close(self) -> None:
        """Stop the head and let go of the camera. Any thread may call this."""
