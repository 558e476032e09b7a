"""What the surprise head sees of an example, and the measures that this is made of."""

import torch
from torch import Tensor
from torch.nn import functional

from autotelic.learners.curiosity.usual import FRAME, LAST, SPREAD, SPREAD_SCALE, USUAL

PLANES = 16


def planes(pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Return `PLANES` pictures of how each frame differs from its past, and its noise to light."""
    frame, usual, last = pixels[:, FRAME], pixels[:, USUAL], pixels[:, LAST]
    away, moved = _steadied(frame, usual), _steadied(frame, last)
    light, grain = usual.mean((1, 2, 3), keepdim=True) + 0.03, noise(away)
    spread, shade = blurred(pixels[:, SPREAD]) / SPREAD_SCALE + grain / 2, away.mean(1, True)
    differences = [
        _tamed(away / spread / 3),
        _tamed(moved * (3 / light)),
        _tamed(shade * (3 / light)),
        (spread / grain).log() * 2,
        usual / light / 2 - 0.5,
        blurred(shade).abs().div(spread).log1p(),
    ]
    greys = pixels[:, : LAST.stop].unflatten(1, (3, 3)).mean(2)
    return torch.cat([*differences, *_unseen(greys, grain)], 1), (grain / light).flatten()


def noise(away: Tensor) -> Tensor:
    """About the mean size of the sensor's noise. A few large differences don't move it."""
    sizes = away[:, :, ::2, ::2].abs() + 1 / 255
    return sizes.log().mean((1, 2, 3), keepdim=True).exp()


def blurred(pictures: Tensor) -> Tensor:
    """Return the mean of each pixel and its eight neighbours."""
    padded = _padded(pictures)
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9


def _unseen(greys: Tensor, grain: Tensor) -> list[Tensor]:
    """What sways or drifts only moves tones about. A new thing brings tones or edges of its own.

    `greys` are the frame, the usual view and the last look.
    """
    frame, usual, last = greys.split(1, 1)
    edges = (greys[:, :2] - blurred(greys[:, :2])).abs()
    top, bottom = usual.maximum(last), usual.minimum(last)
    high, low, edge = _highest(torch.cat([top, -bottom, edges[:, 1:]], 1)).split(1, 1)
    anywhere = bottom.amin((2, 3), keepdim=True), top.amax((2, 3), keepdim=True)
    return [
        _tamed((frame - frame.clamp(-low, high)) / grain / 2),
        _tamed((frame - frame.clamp(*anywhere)) / grain),
        3 * frame - 1.5,
        _tamed((edges[:, :1] - edge) / grain),
    ]


def _steadied(frame: Tensor, past: Tensor) -> Tensor:
    """Return their difference, less what a shift of up to a pixel explains."""
    padded, away = _padded(past), (frame - past).flatten(1)[:, None]
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    down = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    slopes = torch.stack([across, down], 1).flatten(2)
    damped = slopes @ slopes.mT + 0.05 * torch.eye(2, device=frame.device)
    shift = torch.linalg.solve_ex(damped, slopes @ away.mT).result.clamp(-0.5, 0.5)
    return (away - shift.mT @ slopes).view(frame.shape)


def _highest(pictures: Tensor) -> Tensor:
    padded = _padded(pictures)
    rows = padded[..., :-2, :].maximum(padded[..., 1:-1, :]).maximum(padded[..., 2:, :])
    return rows[..., :-2].maximum(rows[..., 1:-1]).maximum(rows[..., 2:])


def _padded(pictures: Tensor) -> Tensor:
    return functional.pad(pictures, (1, 1, 1, 1), "replicate")


def _tamed(pictures: Tensor) -> Tensor:
    return pictures * (1 + pictures.abs()).rsqrt()
