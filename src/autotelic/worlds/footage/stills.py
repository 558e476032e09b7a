"""Picture files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from autotelic.errors import InputError
from autotelic.worlds.footage.items import Scene, Size
from autotelic.worlds.pictures import as_bytes

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".avif", ".pgm")


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path) as file:
            yield file
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        reason = getattr(error, "strerror", "") or error
        raise InputError(f"{path} can't be read as a picture: {reason}") from None


def check(path: Path) -> None:
    """Refuse a damaged picture, with as little decoding as its format allows."""
    with _opened(path) as file:
        if file.format == "PNG":
            file.verify()
        else:
            file.draft("L", (1, 1))
            file.load()


def read_picture(path: Path, size: Size) -> NDArray[np.uint8]:
    """Return the picture in a file, upright and fitted."""
    with _opened(path) as file:
        return fitted(ImageOps.exif_transpose(file), size)


def read_scene(path: Path, size: Size) -> Scene:
    """Return a picture as a silent scene."""
    return Scene(read_picture(path, size))


def half_hidden(picture: NDArray[np.uint8], side: str) -> NDArray[np.float64]:
    """Return a picture with NaN over its left, right, top or bottom half."""
    hidden = picture.astype(float)
    turned = np.rot90(hidden, ("top", "right", "bottom", "left").index(side))
    turned[: len(turned) // 2] = np.nan
    return hidden


def fitted(picture: Image.Image, size: Size) -> NDArray[np.uint8]:
    """Return a picture in grey, over white, scaled to fit, with its border's colour beside it."""
    if picture.mode.startswith(("I", "F")):
        picture = Image.fromarray(as_bytes(np.array(picture, float)[None], None)[0])
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    scale = min(size[0] / picture.width, size[1] / picture.height)
    width, height = (max(1, round(scale * side)) for side in picture.size)
    grey = np.array(picture.convert("L").resize((width, height), Image.Resampling.BOX))
    border = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    spare = [(gap // 2, gap - gap // 2) for gap in (size[1] - height, size[0] - width)]
    return np.pad(grey, spare, constant_values=int(border))
