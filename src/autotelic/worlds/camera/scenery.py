"""What a virtual camera stands in: an equirectangular photograph or video."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

import av
import cv2
import numpy as np

from autotelic.errors import InputError
from autotelic.worlds.camera.camera import Picture
from autotelic.worlds.pictures import NoPicture, read_picture

_NARROWEST, _WIDEST, _KEPT = 128, 18_000, 8192


class Scenery(Protocol):
    """The whole sphere, with the horizon on the middle row."""

    def at(self, step: int, width: int) -> Picture:
        """Return it at one step, twice as wide as high, and no wider than `width`."""


class Still:
    """A scenery that never changes."""

    def __init__(self, picture: Picture) -> None:
        self._picture = picture
        self._sizes: dict[int, Any] = {}

    def at(self, step: int, width: int) -> Picture:
        width = min(width, self._picture.shape[1])
        if width not in self._sizes:
            size = width, width // 2
            self._sizes[width] = cv2.resize(self._picture, size, interpolation=cv2.INTER_AREA)
        return self._sizes[width]


class Video:
    """Plays one frame a step, and starts again at the end.

    It never seeks, since in many files the stated times and counts are not those of the frames.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._count = path, math.inf
        self._frames = self._decoded()
        self._index, self._frame = 0, next(self._frames)
        _check_shape(path, self._frame.width, self._frame.height)

    def at(self, step: int, width: int) -> Picture:
        while self._index != (index := step % self._count):
            if index < self._index:
                self._index, self._frames = -1, self._decoded()
            try:
                self._frame, self._index = next(self._frames), self._index + 1
            except StopIteration:
                self._count = self._index + 1
            except av.FFmpegError:
                raise InputError(f"{self._path} is damaged at frame {self._index + 1}") from None
        width = min(width, self._frame.width)
        return self._frame.to_ndarray(
            width=width, height=width // 2, format="rgb24", interpolation="AREA"
        )

    def _decoded(self) -> Iterator[Any]:
        with av.open(str(self._path), options={"protocol_whitelist": "file"}) as container:
            yield from container.decode(video=0)


def open_scenery(path: Path) -> Scenery:
    """Open a photograph or a video. Raises `InputError` if it is no panorama."""
    try:
        photograph = read_picture(path, _KEPT, "black")
    except NoPicture:
        try:
            return Video(path)
        except (av.FFmpegError, IndexError, StopIteration):
            raise InputError(
                f"camera.source {path} is no panorama: not a picture or video"
            ) from None
    except InputError as error:
        raise InputError(f"camera.source {error}") from None
    _check_shape(path, *photograph.size)
    return Still(np.asarray(photograph.convert("RGB")))


def _check_shape(path: Path, width: int, height: int) -> None:
    if abs(width / height - 2) > 0.1:
        raise InputError(
            f"camera.source {path} is no panorama: it is {width}×{height}, and an equirectangular "
            "one is twice as wide as high"
        )
    if not _NARROWEST <= width <= _WIDEST:
        raise InputError(
            f"camera.source {path} must be {_NARROWEST} to {_WIDEST:,} pixels wide, not {width:,}"
        )
