"""A small captioned set that needs no files: outlined, striped and solid shapes."""

from functools import partial
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

from autotelic.seeds import Stream, generator
from autotelic.worlds.footage.items import Item, Scene, Size
from autotelic.worlds.footage.stills import fitted

_SIZES = {"small": 40, "large": 68}
_FILLS = ("hollow", "striped", "solid")
_CORNERS = {"circle": 60, "triangle": 3, "square": 4, "star": 10}
_PLACES = {
    "in the middle": (160, 120),
    "on the left": (70, 120),
    "on the right": (250, 120),
    "at the top": (160, 70),
    "at the bottom": (160, 170),
}
_CANVAS = (320, 240)


def shape_items(seed: int) -> list[Item]:
    """Return every shape, in an order that depends on the seed. The source is its kind."""
    kinds = list(product(_SIZES, _FILLS, _CORNERS, _PLACES))
    shuffled = [kinds[i] for i in generator(seed, Stream.WORLD, 0).permutation(len(kinds))]
    return [
        Item(f"a {' '.join(kind)}", f"{kind[2]}s", "", partial(_draw, *kind)) for kind in shuffled
    ]


def _draw(size: str, fill: str, shape: str, place: str, frame: Size) -> Scene:
    count = _CORNERS[shape]
    angles = 2 * np.pi * (np.arange(count) + (shape == "square") / 2) / count
    radii = _SIZES[size] * np.where((shape == "star") & (np.arange(count) % 2 == 1), 0.5, 1)
    corners = _PLACES[place] + radii[:, None] * np.stack([np.sin(angles), -np.cos(angles)], axis=1)
    canvas = Image.new("L", _CANVAS, 255)
    ImageDraw.Draw(canvas).polygon(corners.ravel().tolist(), fill=128, outline=0, width=6)
    grey = np.array(canvas)
    light = {"hollow": True, "solid": False, "striped": np.arange(_CANVAS[0]) // 8 % 2 == 0}[fill]
    return Scene(fitted(Image.fromarray(np.where(grey == 128, np.uint8(255) * light, grey)), frame))
