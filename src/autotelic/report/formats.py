"""Pictures as the bytes of a file."""

from collections.abc import Iterable
from io import BytesIO

from PIL.Image import Image


def webp(picture: Image, quality: int = 75) -> bytes:
    """Return a picture in few bytes, with some loss."""
    picture.convert("RGB").save(file := BytesIO(), "webp", quality=quality, method=2)
    return file.getvalue()


def lossless(picture: Image) -> bytes:
    """Return a picture as PNG."""
    picture.save(file := BytesIO(), "png")
    return file.getvalue()


def looped(pictures: Iterable[Image], milliseconds: int) -> bytes:
    """Return pictures as a GIF that loops."""
    (first, *rest), file = pictures, BytesIO()
    first.save(
        file,
        "gif",
        save_all=True,
        append_images=rest,
        duration=milliseconds,
        loop=0,
        optimize=False,
    )
    return file.getvalue()
