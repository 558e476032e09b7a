"""An I-JEPA in which a second view takes the place of masking, with a head that scores surprise."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from autotelic.learners.curiosity.networks import POSE_FEATURES, pose_features, transformer
from autotelic.learners.curiosity.settings import ModelSettings
from autotelic.learners.curiosity.surprise import SurpriseHead
from autotelic.learners.curiosity.usual import FRAME, USUAL


class Encoder(nn.Module):
    """A vision transformer. It sees no pose, and not how bright the picture is."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.image, self.patch = settings.image, settings.patch
        self.embed = nn.Linear(3 * self.patch**2, settings.width)
        self.places = nn.Parameter(
            0.02 * torch.randn((self.image // self.patch) ** 2, settings.width)
        )
        self.body = transformer(settings.width, settings.layers)

    def forward(self, pictures: Tensor) -> Tensor:
        """Map (n, 3, side, side), from 0 to 1, to (n, tokens, width)."""
        if pictures.shape[-1] != self.image:
            pictures = functional.interpolate(pictures, self.image, mode="bilinear", antialias=True)
        level = pictures / (pictures.mean((1, 2, 3), keepdim=True) + 0.02) - 1
        patches = level.unfold(2, self.patch, self.patch).unfold(3, self.patch, self.patch)
        return self.body(
            self.embed(patches.permute(0, 2, 3, 1, 4, 5).flatten(3).flatten(1, 2)) + self.places
        )


class Predictor(nn.Module):
    """From one view's tokens to another's, and to the size of the gradient that they will cause."""

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        width = settings.predictor_width
        self.enter, self.leave = (
            nn.Linear(settings.width, width),
            nn.Linear(width, settings.width + 1),
        )
        self.places = nn.Parameter(torch.randn((settings.image // settings.patch) ** 2, width))
        self.origin, self.goal = nn.Linear(POSE_FEATURES, width), nn.Linear(POSE_FEATURES, width)
        self.body = transformer(width, settings.predictor_layers)

    def forward(self, tokens: Tensor, origins: Tensor, goals: Tensor) -> tuple[Tensor, Tensor]:
        """Return the tokens at `goals`, and one reward estimate for each sample."""
        known = (
            self.enter(tokens) + self.places + self.origin(pose_features(origins, origins))[:, None]
        )
        asked = self.places + self.goal(pose_features(goals, origins))[:, None]
        answers = self.leave(self.body(torch.cat([known, asked], 1))[:, len(self.places) :])
        return answers[..., :-1], answers[..., -1].mean(1)


class WorldModel(nn.Module):
    """Attributes:
    gradient_scale: The running mean of the gradient's size, which rewards are multiples of.
    """

    gradient_scale: Tensor

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        self.encoder, self.predictor = Encoder(settings), Predictor(settings)
        self.target = copy.deepcopy(self.encoder).requires_grad_(False)
        self.head = SurpriseHead(settings.width)
        self.steady_head = copy.deepcopy(self.head).requires_grad_(False)
        self.register_buffer("gradient_scale", torch.zeros(()))

    @torch.no_grad()
    def targets(self, pictures: Tensor) -> Tensor:
        """Return the tokens that the predictor aims at."""
        tokens = self.target(pictures)
        return functional.layer_norm(tokens, tokens.shape[-1:])

    @torch.no_grad()
    def compared(self, pixels: Tensor, facts: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return the usual view's tokens, the errors in predicting the frame's, and the reward."""
        context = self.encoder(pixels[:, USUAL])
        predicted, reward = self.predictor(context, facts[:, :3], facts[:, :3])
        return context, predicted - self.targets(pixels[:, FRAME]), reward

    @torch.inference_mode()
    def surprise(self, pixels: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        """Return the log odds that each cell shows something new, and the reward estimate."""
        context, errors, reward = self.compared(pixels, facts)
        return self.steady_head(pixels, facts, context, errors), reward


@contextmanager
def traced(encoder: Encoder) -> Iterator[list[tuple[Tensor, Tensor]]]:
    """Collect the input and the output of each linear layer, for `gradient_sizes`."""
    trace: list[tuple[Tensor, Tensor]] = []

    def note(_: nn.Module, inputs: Any, output: Tensor) -> None:
        trace.append((inputs[0].detach(), output))

    hooks = [m.register_forward_hook(note) for m in encoder.modules() if isinstance(m, nn.Linear)]
    try:
        yield trace
    finally:
        for hook in hooks:
            hook.remove()


def gradient_sizes(losses: Tensor, trace: list[tuple[Tensor, Tensor]]) -> Tensor:
    """Return the mean absolute gradient of each sample's loss over the traced layers' weights.

    Samples don't mix, so one backward pass gives every sample's gradient at each layer's output.
    """
    slopes = torch.autograd.grad(losses.sum(), [output for _, output in trace], retain_graph=True)
    pairs = [(slope.mT, given) for slope, (given, _) in zip(slopes, trace, strict=True)]
    total = torch.stack([(slope @ given).abs_().sum((1, 2)) for slope, given in pairs]).sum(0)
    return total / sum(slope.shape[1] * given.shape[2] for slope, given in pairs)
