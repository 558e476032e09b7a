"""The grid of views that covers a camera's reach, and the moves among them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.worlds.camera.camera import Pose, Reach

Poses = NDArray[np.float64]
_MOST = 600
_CROSS = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
_CORNERS = np.array([(1, 1, 0), (1, -1, 0), (-1, 1, 0), (-1, -1, 0)])
# The original's 21 moves: degrees of pan and tilt, and the logarithm of the zoom.
STEPS = np.vstack(
    [
        (0, 0, 0),
        0.2 * _CROSS,
        0.2 * _CORNERS,
        2 * _CROSS,
        (10, 6, 0) * _CROSS,
        [(0, 0, zoom) for zoom in (0.1, -0.1, 0.2, -0.2)],
    ]
)


class Views:
    """Views that are `fov` wide, or as near to that as the camera zooms.

    Attributes:
        poses: Shape (views, 3), row by row from the bottom left.
        tour: An order of all views whose first few spread over the whole reach.
    """

    def __init__(self, reach: Reach, fov: float) -> None:
        self.reach, self.fov = reach, float(np.clip(fov, *reach.fov))
        left, right = reach.pan
        if reach.wraps:
            pans = np.linspace(left, left + 360, math.ceil(360 / self.fov), endpoint=False)
        else:
            pans = _spread(left, right, self.fov)
        low, high = np.clip(reach.scan, *reach.tilt)
        tilts = _spread(low, high, self.fov / reach.aspect)
        count = len(pans) * len(tilts)
        if count > _MOST:
            raise InputError(
                f"camera.fov={self.fov:g} gives {count:,} views, and the limit is {_MOST}: widen "
                "it, or narrow camera.pan or camera.tilt"
            )
        self.poses = np.array([(pan, tilt, self.fov) for tilt in tilts for pan in pans])
        self.tour = np.argsort(np.argsort(np.arange(count) * 0.618034 % 1))

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, view: int) -> Pose:
        return Pose(*self.poses[view].tolist())

    def nearest(self, poses: Poses) -> NDArray[np.intp]:
        """Return the view that is nearest to each pose."""
        away = poses[..., None, :2] - self.poses[:, :2]
        return np.square((away + 180) % 360 - 180).sum(-1).argmin(-1)

    def options(self, poses: Poses, actions: str) -> tuple[Poses, NDArray[Any]]:
        """Return where each action leads from each of n poses, and the view there."""
        if actions == "jumps":
            shape = len(poses), len(self)
            views = np.broadcast_to(np.arange(len(self)), shape)
            return self.poses[views], views
        moved = poses[:, None] + STEPS
        moved[..., 2] = poses[:, None, 2] * np.exp(-STEPS[:, 2])
        moved = self.reach.clip(moved)
        moved[..., 2] = np.minimum(moved[..., 2], self.fov)
        return moved, self.nearest(moved)


def _spread(low: float, high: float, width: float) -> NDArray[np.float64]:
    return np.linspace(low, high, math.ceil((high - low) / width - 1e-6) + 1)
