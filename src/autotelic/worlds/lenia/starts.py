"""The three kinds of initial state: a CPPN's picture, a patch of smooth noise, or a stored body."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autotelic.worlds.lenia import cppn
from autotelic.worlds.torus import centred, cropped

CPPN, PATCH, BODY = range(3)
AXES = {"body": ("body_y", "body_x"), "noise": ("grain",), **cppn.AXES}
_GRAIN = 6  # A patch is this many random values across, smoothed.
_RAMP = np.linspace(-1, 1, _GRAIN)


def start_fields(nodes: int, body: int) -> list[tuple[Any, ...]]:
    """Return the fields that describe an initial state. Those of the other kinds are zero."""
    patch = [("noise", "u1", (_GRAIN * _GRAIN,)), ("width", "i4")]
    genome = cppn.genome_fields(nodes)
    return [("start", "i1"), ("cppn", genome), ("patch", patch), ("body", "u1", (body, body))]


def clear(params: Any, kind: int) -> None:
    """Make `params` start in this way, with nothing filled in yet."""
    params["start"] = kind
    for name in ("activation", "link", "weight"):
        params["cppn"][name].fill(0)
    params["patch"] = 0
    params["body"].fill(0)


def set_cppn(params: Any, rng: np.random.Generator) -> None:
    """Start from a new CPPN."""
    clear(params, CPPN)
    cppn.randomise(params["cppn"], rng)


def set_patch(params: Any, rng: np.random.Generator) -> None:
    """Start from noise 1.5 to 3 radii wide, about as dense as the rule likes."""
    clear(params, PATCH)
    level = params["m"] * rng.uniform(1, 2.5)
    # Things that move have a front and a back, so the noise lies on a slope.
    slope = 1 + rng.uniform(0, 1) * _RAMP
    noise = level * slope * (1 + rng.uniform(0.2, 1) * rng.uniform(-1, 1, (_GRAIN, _GRAIN)))
    params["patch"]["noise"] = np.rint(255 * np.clip(noise, 0, 1)).ravel()
    params["patch"]["width"] = round(params["R"] * rng.uniform(1.5, 3))


def set_body(params: Any, body: NDArray[np.uint8], zoom: tuple[float, float] = (1, 1)) -> None:
    """Start from a body, scaled along x and y."""
    clear(params, BODY)
    if zoom != (1, 1):
        width, height = (max(1, round(len(body) * factor)) for factor in zoom)
        body = np.array(Image.fromarray(body).resize((width, height), Image.Resampling.BILINEAR))
    params["body"] = centred(body, len(params["body"]))


def body_of(observation: NDArray[np.uint8], side: int) -> NDArray[np.uint8]:
    """Return a pattern in the middle of a square of this side, or zeros if it does not fit."""
    body = cropped(observation)
    return centred(body if max(body.shape) <= side else body[:0], side)


def render(params: Any, size: int) -> NDArray[np.float32]:
    """Return the initial state, shape (size, size)."""
    if params["start"] == CPPN:
        return cppn.render(params["cppn"], size)
    cells = params["body"]
    if params["start"] == PATCH:
        width, noise = int(params["patch"]["width"]), params["patch"]["noise"].reshape(_GRAIN, -1)
        smooth = Image.fromarray(noise.copy()).resize((width, width), Image.Resampling.BICUBIC)
        x = np.linspace(-1, 1, width)
        cells = np.array(smooth) * np.clip(4 * (1.1 - np.hypot(x[:, None], x)), 0, 1)
    return (centred(cells, size) / 255).astype(np.float32)
