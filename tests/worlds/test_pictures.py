import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw

from autotelic.errors import InputError
from autotelic.worlds.camera.scenery import open_scenery
from autotelic.worlds.footage.stills import read_scene
from autotelic.worlds.pictures import read_picture

GREY = np.add.outer(np.arange(64), np.arange(128)).astype(np.uint8) + 20
UPRIGHT = Image.fromarray(GREY)


def turned(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return {"exif": exif, "quality": 98}


KINDS = {
    "colour.png": (UPRIGHT.convert("RGB"), {}),
    "palette.gif": (UPRIGHT, {}),
    "deep.png": (Image.fromarray(GREY.astype("u2") * 257), {}),
    "deep.pgm": (Image.fromarray(GREY.astype("u2") * 257), {}),
    "deep and turned.png": (Image.fromarray(np.rot90(GREY).astype("u2") * 257), turned(6)),
    "big-endian.tif": (Image.fromarray((GREY.astype("u2") * 257).astype(">u2")), {}),
    "float.tif": (Image.fromarray(GREY / np.float32(255)), {}),
    "alpha.png": (UPRIGHT.convert("LA"), {}),
    "alpha.webp": (UPRIGHT.convert("RGBA"), {"lossless": True}),
    "print.jpg": (UPRIGHT.convert("CMYK"), {"quality": 98}),
    "print.tif": (UPRIGHT.convert("CMYK"), {}),
    "téléphone.JPG": (Image.fromarray(np.rot90(GREY)), turned(6)),
    "scan.tif": (Image.fromarray(np.rot90(GREY, -1)), {"exif": turned(8)["exif"]}),
    "mirrored.png": (Image.fromarray(GREY[:, ::-1]), turned(2)),
}


@pytest.mark.parametrize("name", KINDS)
def test_every_reader_sees_the_same_picture_however_it_was_saved(tmp_path, name):
    (picture, options), path = KINDS[name], tmp_path / name
    picture.save(path, **options)
    for seen in (
        read_picture(path, 128, "black").convert("L"),
        read_scene(path, (128, 64)).picture,
        open_scenery(path).at(0, 128)[..., 1],
    ):
        np.testing.assert_allclose(np.array(seen, int), GREY, atol=2)


@pytest.mark.parametrize("ink", ["black", "white"])
@pytest.mark.parametrize(("background", "level"), [("black", 0), ("white", 255)])
def test_a_drawing_on_nothing_shows_on_either_background(tmp_path, ink, background, level):
    drawing = Image.new("RGBA", (20, 20))
    ImageDraw.Draw(drawing).rectangle((5, 5, 14, 14), ink)
    drawing.save(tmp_path / "icon.png")
    seen = read_picture(tmp_path / "icon.png", 20, background).convert("L")
    assert (seen.getpixel((0, 0)), seen.getpixel((9, 9))) == (level, 255 - level)


@pytest.mark.parametrize("side", [13_300, 60_000])
def test_a_huge_picture_is_refused_by_its_header(tmp_path, side):
    Image.new("L", (1, 1)).save(path := tmp_path / "huge.png")
    small = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + small[24:29]
    path.write_bytes(small[:12] + header + struct.pack(">I", zlib.crc32(header)) + small[33:])
    with pytest.raises(InputError, match="past the limit of 175,000,000 pixels"):
        read_picture(path, 64, "black")


def test_postscript_is_never_run(tmp_path):
    UPRIGHT.save(tmp_path / "drawing.png", "EPS")
    with pytest.raises(InputError, match="save it as PNG or JPEG"):
        read_picture(tmp_path / "drawing.png", 64, "black")
