"""Pictures as a memory sees them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autotelic.worlds.footage.items import Scene, Size
from autotelic.worlds.pictures import read_picture

_SIDE = 1024  # Four times the most that a memory keeps.


def read_scene(path: Path, size: Size) -> Scene:
    """Return the picture in a file, over white and fitted, as a silent scene."""
    return Scene(fitted(read_picture(path, _SIDE, "white"), size))


def half_hidden(picture: NDArray[np.uint8], side: str) -> NDArray[np.float64]:
    """Return a picture with NaN over its left, right, top or bottom half."""
    hidden = picture.astype(float)
    turned = np.rot90(hidden, ("top", "right", "bottom", "left").index(side))
    turned[: len(turned) // 2] = np.nan
    return hidden


def fitted(picture: Image.Image, size: Size) -> NDArray[np.uint8]:
    """Return a picture in grey, scaled to fit, with its border's colour beside it."""
    scale = min(size[0] / picture.width, size[1] / picture.height)
    width, height = (max(1, round(scale * side)) for side in picture.size)
    grey = np.array(picture.convert("L").resize((width, height), Image.Resampling.BOX))
    border = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    spare = [(gap // 2, gap - gap // 2) for gap in (size[1] - height, size[0] - width)]
    return np.pad(grey, spare, constant_values=int(border))
