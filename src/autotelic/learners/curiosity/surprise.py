"""Telling what is new from what a view does anyway, with no labels.

The head learns to find blots pasted into calm frames. All else in those frames, such as noise,
wind, clouds and changing light, is what it learns to pass over.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from autotelic.learners.curiosity.usual import CELL, FRAME, LAST, SPREAD, SPREAD_SCALE, USUAL

_FAINTEST = 0.06  # A blot is asked for only if it changes more than this, and than is usual there.


class SurpriseHead(nn.Module):
    """Scores each cell from the pixels' differences and the predictor's errors around it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(nn.Conv2d(12, 16, 2, 2), nn.ReLU(), nn.Conv2d(16, 24, 4, 2, 1))
        self.tokens, self.facts = nn.Linear(2 * width + 1, 24), nn.Linear(3, 24)
        self.wide = nn.Sequential(nn.ReLU(), nn.Conv2d(24, 24, 3, 1, 1))
        self.wider = nn.Sequential(nn.ReLU(), nn.Conv2d(24, 24, 3, 1, 2, 2))
        self.score = nn.Sequential(nn.ReLU(), nn.Conv2d(24, 1, 1))

    def forward(self, pixels: Tensor, facts: Tensor, context: Tensor, errors: Tensor) -> Tensor:
        """Return log odds, shape (n, cells, cells)."""
        frame, usual = pixels[:, FRAME], pixels[:, USUAL]
        away, moved = frame - usual, frame - pixels[:, LAST]
        light, noise = usual.mean((1, 2, 3), keepdim=True) + 0.03, _noise(away)
        spread = _blurred(pixels[:, SPREAD]) / SPREAD_SCALE + noise / 2
        planes = [
            _tamed(away / spread / 3),
            _tamed(moved * (3 / light)),
            _tamed(away.mean(1, keepdim=True) * (3 / light)),
            (spread / noise).log() * 2,
            usual / light / 2 - 0.5,
            _blurred(away.mean(1, keepdim=True)).abs().div(spread).log1p(),
        ]
        cells = self.fine(torch.cat(planes, 1).contiguous(memory_format=torch.channels_last))
        told = torch.stack(
            [
                (noise / light).flatten().log() / 2 + 1,
                facts[:, 3].log() / 2 - 1,
                3 / (1 + facts[:, 4]),
            ],
            1,
        )
        tokens = torch.cat(
            [context / 16, errors / 4, errors.square().mean(2, keepdim=True).sqrt()], 2
        )
        coarse = self.tokens(tokens) + self.facts(told)[:, None]
        coarse = coarse.mT.unflatten(2, (math.isqrt(tokens.shape[1]), -1))
        cells = cells + functional.interpolate(coarse, cells.shape[2:])
        cells = cells + self.wide(cells)
        return 4 * self.score(cells + self.wider(cells))[:, 0] - 6


def blotted(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Paste a blot of any shape, colour and opacity into each frame.

    Returns:
        The new pixels, the cells in each blot's core, and the cells that it leaves alone.
    """
    count, side, frame = len(pixels), pixels.shape[-1], pixels[:, FRAME]

    def draw(low: float, high: float, channels: int = 1) -> Tensor:
        return (low + (high - low) * torch.rand(count, channels, 1, 1)).to(pixels.device)

    line = torch.arange(side, device=pixels.device)
    x, y = line - draw(1, side - 2), line[:, None] - draw(1, side - 2)
    angle, radius, stretch = draw(0, math.pi), draw(0.4, 2.1).exp(), (draw(0, 1) ** 2).exp()
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    shape = torch.exp(
        -((((along / stretch) ** 2 + (across * stretch) ** 2) / radius**2) ** draw(0.8, 2.5))
    )
    cover = shape * draw(0.4, 1.2).clamp(max=1)
    plain = (draw(-0.1, 1.2) + draw(0, 1) ** 2 * draw(-0.5, 0.5, 3)) * draw(0.3, 1.1)
    colour = torch.where(draw(0, 1) < 0.15, frame.roll(1, 0).mT, plain.clamp(0, 1))
    change = cover * (colour - frame)
    # Covering a pixel covers its noise too, which would give the blot away.
    grain = torch.randn(frame.shape).to(frame.device) * (cover * (2 - cover)).sqrt()
    pasted = (frame + change + 1.25 * _noise(frame - pixels[:, USUAL]) * grain).clamp(0, 1)
    reach = functional.max_pool2d(shape, CELL)[:, 0]
    wavering = 1.2 * _blurred(pixels[:, SPREAD]) / SPREAD_SCALE
    plainness = _blurred(change).abs().amax(1, keepdim=True) - wavering.clamp(min=_FAINTEST)
    visible = functional.avg_pool2d(plainness, CELL)[:, 0] > 0
    core = (reach > 0.6 * reach.amax((1, 2), keepdim=True)) & visible
    return torch.cat([pasted, pixels[:, FRAME.stop :]], 1), core, reach < 0.02


def surprise_loss(scores: Tensor, core: Tensor, calm: Tensor) -> Tensor:
    """Reward finding each blot, and punish a frame's false alarm, since one cell can raise it."""
    found = (functional.softplus(-scores) * core).sum((1, 2)) / core.sum((1, 2)).clamp(min=1)
    false = functional.softplus(scores.masked_fill(~calm, -100).logsumexp((1, 2)))
    return (found + false).mean()


def _noise(away: Tensor) -> Tensor:
    """About the mean size of the sensor's noise. A few large differences don't move it."""
    sizes = away[:, :, ::2, ::2].abs() + 1 / 255
    return sizes.log().mean((1, 2, 3), keepdim=True).exp()


def _tamed(planes: Tensor) -> Tensor:
    return planes * (1 + planes.abs()).rsqrt()


def _blurred(planes: Tensor) -> Tensor:
    padded = functional.pad(planes, (1, 1, 1, 1), "replicate")
    rows = padded[..., :-2, :] + padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + rows[..., 1:-1] + rows[..., 2:]) / 9
