"""Training a world model."""

from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from autotelic.learners.curiosity.exercises import blotted, varied
from autotelic.learners.curiosity.lifecycle import pace
from autotelic.learners.curiosity.networks import follow, seeded
from autotelic.learners.curiosity.settings import ModelSettings
from autotelic.learners.curiosity.state import State
from autotelic.learners.curiosity.surprise import surprise_loss
from autotelic.learners.curiosity.usual import FRAME, USUAL, Example
from autotelic.learners.curiosity.world_model import WorldModel, gradient_sizes, traced

COLLAPSED = 0.05  # The least spread of a token over pictures; each has a deviation of 1.
_STEADINESS, _REWARD_WEIGHT = 0.95, 0.2


def tensors(examples: Example, device: torch.device) -> tuple[Tensor, Tensor]:
    """Return stacked examples as the networks take them."""
    pixels = torch.tensor(examples.pixels, device=device).permute(0, 3, 1, 2).contiguous()
    return pixels / 255, torch.tensor(examples.facts, device=device)


class Modelling:
    """A world model with its optimiser.

    Attributes:
        parts: The mean of each term of the loss in the last epoch.
    """

    def __init__(self, settings: ModelSettings, random: np.random.Generator, device: str) -> None:
        self._settings, self._device = settings, torch.device(device)
        with seeded(random):
            self.network = model = WorldModel(settings).to(device)
        predicting = [*model.encoder.parameters(), *model.predictor.parameters()]
        groups = [{"params": predicting}, {"params": list(model.head.parameters())}]
        self.optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)
        self.parts: dict[str, float] = {}

    def epoch(self, examples: Example, age: int, random: np.random.Generator) -> float:
        """Pass once over shuffled examples, as the model's epoch number `age`. Returns the loss."""
        settings, model = self._settings, self.network
        gone, share = pace(age, settings.life)
        predicting, head = self.optimiser.param_groups
        predicting.update(lr=share * settings.rate, weight_decay=0.04 + 0.36 * gone)
        head.update(lr=share * settings.surprise_rate)
        batches = np.array_split(
            range(len(examples.facts)), max(1, len(examples.facts) // settings.batch)
        )
        terms = []
        with seeded(random):
            for number, rows in enumerate(batches, 1):
                losses = self._losses(*tensors(examples.at(rows), self._device))
                (losses.sum() / settings.accumulate).backward()
                terms.append(losses.tolist())
                if number % settings.accumulate == 0 or number == len(batches):
                    torch.nn.utils.clip_grad_norm_(head["params"], 2)
                    self.optimiser.step()
                    self.optimiser.zero_grad()
                    follow(model.target, model.encoder, (1 - settings.momentum) * (1 - gone))
                    follow(model.steady_head, model.head, max(1 - _STEADINESS, 1 / (1 + age)))
        means = map(fmean, zip(*terms, strict=True))
        self.parts = dict(zip(("prediction", "reward", "surprise"), means, strict=True))
        return sum(self.parts.values())

    def _losses(self, pixels: Tensor, facts: Tensor) -> Tensor:
        """Each usual view predicts its own frame, and one in four predicts another frame too."""
        model, count = self.network, len(pixels)
        rows = torch.arange(count, device=self._device)
        firsts, seconds = torch.cat([rows, rows[::4]]), torch.cat([rows, rows.roll(1)[::4]])
        # Both poses of a pair turn by the same amount, so that a pan does not give the view away.
        offsets = (torch.rand(len(firsts), 1) * torch.tensor([360, 0, 0])).to(self._device)
        with traced(model.encoder) as trace:
            context = model.encoder(pixels[firsts, USUAL])
        predicted, rewards = model.predictor(
            context, facts[firsts, :3] + offsets, facts[seconds, :3] + offsets
        )
        targets = model.targets(pixels[:, FRAME])[seconds]
        errors = functional.huber_loss(predicted, targets, "none").mean((1, 2))
        sizes = gradient_sizes(errors, trace)
        model.gradient_scale.lerp_(sizes.mean(), 0.05 if model.gradient_scale else 1)
        reward = functional.huber_loss(rewards, sizes / model.gradient_scale)
        return torch.stack([errors.mean(), _REWARD_WEIGHT * reward, self._practice(pixels, facts)])

    def _practice(self, pixels: Tensor, facts: Tensor) -> Tensor:
        """Only the head learns from varied examples, since they are not what their poses show."""
        pixels, facts = varied(pixels, facts)
        pasted, core, calm = blotted(pixels)
        context, errors, _ = self.network.compared(pasted, facts)
        return surprise_loss(self.network.head(pasted, facts, context, errors), core, calm)

    @torch.no_grad()
    def embeddings(self, examples: Example) -> State:
        """Return each example's mean tokens and reward estimate, and the targets' `spread`."""
        model, found = self.network, []
        for start in range(0, len(examples.facts), self._settings.batch):
            rows = slice(start, start + self._settings.batch)
            pixels, facts = tensors(examples.at(rows), self._device)
            context = model.encoder(pixels[:, USUAL])
            predicted, reward = model.predictor(context, facts[:, :3], facts[:, :3])
            found.append(
                (context.mean(1), model.targets(pixels[:, FRAME]), predicted.mean(1), reward)
            )
        context, target, predicted, reward = map(torch.cat, zip(*found, strict=True))
        named = {"context": context, "target": target.mean(1), "predicted": predicted}
        named |= {"reward": reward, "spread": target.std(0, correction=0).mean()[None]}
        return {name: value.cpu().numpy() for name, value in named.items()}
