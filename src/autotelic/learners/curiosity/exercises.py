"""What the surprise head practises on: calm examples, varied, with a blot pasted into each."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from autotelic.learners.curiosity.planes import blurred, noise
from autotelic.learners.curiosity.usual import CELL, FRAME, LAST, SPREAD, SPREAD_SCALE, USUAL

_FAINTEST = 0.06  # A blot is asked for only if it changes more than this, and than is usual there.
_YOUNG, _SPLICED, _GLOWING = 0.4, 0.5, 0.25  # Shares of the examples.


def varied(pixels: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
    """Return calm examples as they might have been at another site, or soon after the start."""
    pixels, facts = _young(pixels, facts)
    mirrored, upended, turned = (torch.rand(3) < 0.5).tolist()
    pixels = _spliced(pixels).flip([3] * mirrored + [2] * upended)
    return pixels.mT.contiguous() if turned else pixels, facts


def blotted(pixels: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Paste a blot of any shape into each frame. Most cover it with a colour, and some glow.

    Returns:
        The new pixels, the cells in each blot's core, and the cells that it leaves alone.
    """
    side, frame = pixels.shape[-1], pixels[:, FRAME]

    def draw(low: float, high: float, channels: int = 1) -> Tensor:
        return _uniform(pixels, low, high, channels)

    line = torch.arange(side, device=pixels.device)
    x, y = line - draw(1, side - 2), line[:, None] - draw(1, side - 2)
    angle, radius, stretch = draw(0, math.pi), draw(0.4, 2.1).exp(), (draw(0, 1) ** 2).exp()
    along, across = x * angle.cos() + y * angle.sin(), y * angle.cos() - x * angle.sin()
    far = (((along / stretch) ** 2 + (across * stretch) ** 2) / radius**2) ** draw(0.8, 2.5)
    shape = torch.exp(-far.clamp(max=30))  # Much smaller numbers are slow to work with.
    cover, glows = shape * draw(0.4, 1.2).clamp(max=1), draw(0, 1) < _GLOWING
    plain = (draw(-0.1, 1.2) + draw(0, 1) ** 2 * draw(-0.5, 0.5, 3)) * draw(0.3, 1.1)
    colour = torch.where(draw(0, 1) < 0.15, frame.roll(1, 0).mT, plain.clamp(0, 1))
    added = torch.where(glows, draw(0.3, 1.2) * draw(0.8, 1, 3), colour - frame)
    change = (cover * added).minimum(1 - frame)
    # Covering a pixel covers its noise too, which would give the blot away.
    grain = torch.randn(frame.shape).to(frame.device) * ((cover * (2 - cover)).sqrt() * ~glows)
    pasted = (frame + change + 1.25 * noise(frame - pixels[:, USUAL]) * grain).clamp(0, 1)
    reach = functional.max_pool2d(shape, CELL)[:, 0]
    wavering = 1.2 * blurred(pixels[:, SPREAD]) / SPREAD_SCALE
    plainness = blurred(change).abs().amax(1, keepdim=True) - wavering.clamp(min=_FAINTEST)
    visible = functional.avg_pool2d(plainness, CELL)[:, 0] > 0
    core = (reach > 0.6 * reach.amax((1, 2), keepdim=True)) & visible
    return torch.cat([pasted, pixels[:, FRAME.stop :]], 1), core, reach < 0.02


def _young(pixels: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
    """After a few looks, a usual view is near the last one, and has not yet seen all that moves."""
    usual, last, spread = pixels[:, USUAL], pixels[:, LAST], pixels[:, SPREAD]
    chosen = _uniform(pixels, 0, 1) < _YOUNG
    lost, quiet = chosen * _uniform(pixels, 0, 1).sqrt(), 1.5 * SPREAD_SCALE * noise(last - usual)
    past = usual.lerp(last, lost / 2), last, spread.lerp(spread.minimum(quiet), lost)
    most = _uniform(pixels, 3, 12).floor().where(chosen, math.inf).view(-1, 1)
    facts = torch.cat([facts[:, :4], facts[:, 4:].minimum(most)], 1)
    return torch.cat([pixels[:, FRAME], *past], 1), facts


def _spliced(pixels: Tensor) -> Tensor:
    """Swap in a side or a corner of another example, since a cloud in a scrap of sky is rare."""
    line = torch.linspace(-1, 1, pixels.shape[-1], device=pixels.device)
    angle, distance = _uniform(pixels, 0, math.tau), _uniform(pixels, 0, 1)
    beyond = line * angle.cos() + line[:, None] * angle.sin() > distance
    return torch.where(beyond & (_uniform(pixels, 0, 1) < _SPLICED), pixels.roll(1, 0), pixels)


def _uniform(pixels: Tensor, low: float, high: float, channels: int = 1) -> Tensor:
    return (low + (high - low) * torch.rand(len(pixels), channels, 1, 1)).to(pixels.device)
