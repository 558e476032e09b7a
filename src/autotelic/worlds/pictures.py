"""Pictures of bytes, from files and from observations of any numeric type."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from autotelic.errors import InputError

# Pillow knows more, but some of those are video, and one is a program for Ghostscript.
_FORMATS = {
    "PNG": ".png",
    "JPEG": ".jpg .jpeg .jfif",
    "GIF": ".gif",
    "BMP": ".bmp",
    "PPM": ".pgm .ppm .pbm .pnm",
    "WEBP": ".webp",
    "TIFF": ".tif .tiff",
    "AVIF": ".avif",
    "JPEG2000": ".jp2",
    "TGA": ".tga",
}
SUFFIXES = tuple(" ".join(_FORMATS.values()).split())
MOST_PIXELS = 175_000_000


class NoPicture(InputError):
    """A file is in no known format of picture."""


def read_picture(path: Path, side: int, background: Literal["black", "white"]) -> Image.Image:
    """Return a picture upright and opaque, in 8-bit grey or RGB, shrunk to at most `side`."""
    with _opened(path) as file:
        file.draft(None, (2 * side, 2 * side))
        ImageOps.exif_transpose(file, in_place=True)
        picture = _opaque(_in_bytes(file), background)
        picture.thumbnail((side, side))
        return picture.copy() if picture is file else picture


def check_picture(path: Path) -> None:
    """Refuse a damaged picture, with as little decoding as its format allows."""
    with _opened(path) as file:
        if file.format == "PNG":
            file.verify()
        else:
            file.draft("L", (1, 1))
            file.load()


def as_bytes(pictures: NDArray[Any], bounds: NDArray[np.float64] | None) -> NDArray[np.uint8]:
    """Scale `pictures`, shape (n, H, W) or (n, H, W, channels), to 0 .. 255.

    `bounds`, shape (1, 2), are black and white. Without them bytes stay as they are, and other
    types run from 0 to 1, stretched for any picture that goes past those.
    """
    if bounds is None and pictures.dtype == np.uint8:
        return pictures
    values = np.nan_to_num(pictures.astype(np.float32), posinf=0, neginf=0)
    if bounds is None:
        axes = tuple(range(1, values.ndim))
        low, high = (
            values.min(axes, keepdims=True, initial=0),
            values.max(axes, keepdims=True, initial=1),
        )
    else:
        low, high = bounds[0]
    return np.rint(255 * np.clip((values - low) / (high - low), 0, 1)).astype(np.uint8)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            path.open("rb") as stream,  # Given a name, Pillow garbles a TIFF that is on its side.
            Image.open(stream, formats=[*_FORMATS]) as file,
        ):
            if file.width * file.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            yield file
    except UnidentifiedImageError:
        raise NoPicture(f"{path} can't be read as a picture: save it as PNG or JPEG") from None
    except Image.DecompressionBombError:
        raise InputError(f"{path} is past the limit of {MOST_PIXELS:,} pixels") from None
    except (OSError, SyntaxError, ValueError) as error:
        reason = getattr(error, "strerror", "") or error
        raise InputError(f"{path} can't be read as a picture: {reason}") from None


def _in_bytes(picture: Image.Image) -> Image.Image:
    """Pillow would clip deep grey, not scale it."""
    if not picture.mode.startswith(("I", "F")):
        return picture
    values = np.asarray(picture)
    # Sensors of 12 bits leave the top four empty, and would come out black.
    if picture.mode != "F" and values.min() >= 0 and 2**12 <= values.max() < 2**16:
        return Image.fromarray((values >> 8).astype(np.uint8))
    return Image.fromarray(as_bytes(values.astype(np.float32)[None], None)[0])


def _opaque(picture: Image.Image, background: str) -> Image.Image:
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if not picture.has_transparency_data:
        return picture if picture.mode == mode else picture.convert(mode)
    layer, canvas = picture.convert(f"{mode}A"), Image.new(mode, picture.size, background)
    canvas.paste(layer, mask=layer)
    if canvas.convert("L").getextrema() == ((0, 0) if background == "black" else (255, 255)):
        # It is drawn in the background's own colour, as icons are, so only its shape tells.
        shape = layer.getchannel("A")
        if shape.getextrema() != (255, 255):
            return shape if background == "black" else ImageOps.invert(shape)
    return canvas
