"""Telling what is new from what a view does anyway, with no labels.

The head learns to find blots pasted into calm frames. All else in those frames, such as noise,
wind, clouds and changing light, is what it learns to pass over.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from autotelic.learners.curiosity.planes import PLANES, planes


class SurpriseHead(nn.Module):
    """Scores each cell from the pixels' differences and the predictor's errors around it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            nn.Conv2d(PLANES, 16, 2, 2), nn.ReLU(), nn.Conv2d(16, 24, 4, 2, 1)
        )
        self.tokens, self.facts = nn.Linear(2 * width + 1, 24), nn.Linear(3, 24)
        self.wide = nn.Sequential(nn.ReLU(), nn.Conv2d(24, 24, 3, 1, 1))
        self.wider = nn.Sequential(nn.ReLU(), nn.Conv2d(24, 24, 3, 1, 2, 2))
        self.score = nn.Sequential(nn.ReLU(), nn.Conv2d(24, 1, 1))

    def forward(self, pixels: Tensor, facts: Tensor, context: Tensor, errors: Tensor) -> Tensor:
        """Return log odds, shape (n, cells, cells)."""
        pictures, grain = planes(pixels)
        cells = self.fine(pictures.contiguous(memory_format=torch.channels_last))
        told = torch.stack(
            [grain.log() / 2 + 1, facts[:, 3].log() / 2 - 1, 3 / (1 + facts[:, 4])], 1
        )
        tokens = torch.cat(
            [context / 16, errors / 4, errors.square().mean(2, keepdim=True).sqrt()], 2
        )
        coarse = self.tokens(tokens) + self.facts(told)[:, None]
        coarse = coarse.mT.unflatten(2, (math.isqrt(tokens.shape[1]), -1))
        cells = cells + functional.interpolate(coarse, cells.shape[2:])
        cells = cells + self.wide(cells)
        return 4 * self.score(cells + self.wider(cells))[:, 0] - 6


def surprise_loss(scores: Tensor, core: Tensor, calm: Tensor) -> Tensor:
    """Reward finding each blot, and punish a frame's false alarm, since one cell can raise it."""
    found = (functional.softplus(-scores) * core).sum((1, 2)) / core.sum((1, 2)).clamp(min=1)
    false = functional.softplus(scores.masked_fill(~calm, -100).logsumexp((1, 2)))
    return (found + false).mean()
