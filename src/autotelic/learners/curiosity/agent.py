"""An actor and its critic, trained on dreams alone."""

import copy
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from autotelic.learners.curiosity.dreams import Dreams
from autotelic.learners.curiosity.forecast import LENGTHS
from autotelic.learners.curiosity.lifecycle import pace
from autotelic.learners.curiosity.networks import (
    POSE_FEATURES,
    follow,
    pose_features,
    seeded,
    transformer,
)
from autotelic.learners.curiosity.settings import AgentSettings
from autotelic.learners.curiosity.situation import Situation

_VIEW_FEATURES, _TEMPERATURE = 8, 0.05


def view_features(situation: Situation, ages: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return, for each view at these ages: what the networks see, its weight, and a look's reward.

    The reward is the new surprises that a look is expected to find, as a multiple of what a
    patrol's look finds.
    """
    lengths, ages = ages.new_tensor(LENGTHS), ages[..., None]
    shares = situation.lengths[:, None]
    waiting = (torch.minimum(ages, lengths) * shares).sum(2)
    growth = ((ages < lengths) * shares).sum(2)
    usual = (lengths.clamp(max=ages.shape[1]) * shares).sum(2)
    weight, ages = situation.rates / situation.rates.mean(1, keepdim=True), ages[..., 0]
    lost = (waiting - ages * growth).clamp(min=0)
    features = [
        ages.log() / 2 - 1,
        waiting / usual,
        (waiting / usual).log() / 2,
        growth,
        (lost / waiting + 0.001).log() / 3,
        (lost / usual + 0.003).log() / 3,
        weight.log() / 2,
        (weight / weight.amax(1, keepdim=True)).log() / 2,
    ]
    return torch.stack(features, 2), weight, weight * waiting / usual


def _scorer(width: int) -> nn.Sequential:
    return nn.Sequential(nn.SiLU(), nn.Linear(width, width), nn.SiLU(), nn.Linear(width, 1))


class Chooser(nn.Module):
    """Scores each action from the sight, the pose that it leads to, and the view there."""

    def __init__(self, settings: AgentSettings, sight_width: int) -> None:
        super().__init__()
        width = settings.width
        self.enter = nn.Linear(sight_width + POSE_FEATURES, width)
        self.body = transformer(width, settings.layers) if settings.layers else nn.Identity()
        self.view, self.pose = nn.Linear(_VIEW_FEATURES, width), nn.Linear(POSE_FEATURES, width)
        self.score = _scorer(width)
        # Where surprise pays, a pose matters only through its view's forecast.
        self._heed = 0.02 if settings.reward == "surprise" else 1

    def forward(self, situation: Situation) -> Tensor:
        here = pose_features(situation.pose, situation.pose)[:, None]
        tokens = torch.cat([situation.sight, here.expand(-1, situation.sight.shape[1], -1)], 2)
        context = self.body(self.enter(tokens) / 4).mean(1, keepdim=True)
        poses = self.pose(pose_features(situation.options, situation.pose[:, None]))
        views = view_features(situation, situation.ages)[0]
        ahead = views.take_along_dim(situation.leads[..., None], 1)
        return self.score(self.view(ahead) + self._heed * (poses + context))[..., 0]


class ViewCritic(nn.Module):
    """Values each view alone, as if it paid for a frame what the next best use would have made."""

    def __init__(self, settings: AgentSettings) -> None:
        super().__init__()
        self.value = nn.Sequential(
            nn.Linear(_VIEW_FEATURES, settings.width), _scorer(settings.width)
        )

    def forward(self, situation: Situation, ages: Tensor) -> Tensor:
        features, weight, _ = view_features(situation, ages)
        return weight * self.value(features)[..., 0]


class Agent(nn.Module):
    """The actor chooses; the critic and its slow copy only teach it."""

    def __init__(self, settings: AgentSettings, sight_width: int) -> None:
        super().__init__()
        self._discount = settings.discount
        self.actor = Chooser(settings, sight_width)
        by_view = settings.reward == "surprise"
        self.critic = ViewCritic(settings) if by_view else Chooser(settings, sight_width)
        self.target = copy.deepcopy(self.critic).requires_grad_(False)

    @torch.inference_mode()
    def act(self, situation: Situation) -> int:
        """Return the best action in one situation."""
        return int(self.actor(_tensors(situation, self.actor.view.weight.device)).argmax())

    def loss(self, now: Situation, actions: Tensor, rewards: Tensor, then: Situation) -> Tensor:
        """Return the critic's error, plus how far the actor is from what the critic advises."""
        if isinstance(self.critic, ViewCritic):
            advantages, error = self._by_view(now)
        else:
            values = self.critic(now)
            with torch.no_grad():
                onward = ((5 * self.actor(then)).softmax(1) * self.target(then)).sum(1)
            taken = values.take_along_dim(actions[:, None], 1)[:, 0]
            # Rewards average 1. Taking that off changes no choice, and keeps values small.
            error = functional.huber_loss(taken, rewards - 1 + self._discount * onward)
            advantages = values.detach()
        advice = functional.log_softmax(advantages / _TEMPERATURE, 1)
        policy = functional.log_softmax(5 * self.actor(now), 1)
        return error + functional.kl_div(policy, advice, reduction="batchmean", log_target=True)

    def _by_view(self, now: Situation) -> tuple[Tensor, Tensor]:
        """A dream says what a look at any view would do, so every view learns from each moment."""
        with torch.no_grad():
            _, weight, reward = view_features(now, now.ages)
            waited = self._discount * self.target(now, now.ages + 1)
            gains = reward + self._discount * self.target(now, torch.ones_like(now.ages)) - waited
            price = gains.topk(min(2, gains.shape[1])).values[:, -1:]
            aim = waited + (gains - price).relu()
        error = 10 * ((self.critic(now, now.ages) - aim).square() / weight).mean()
        return gains.take_along_dim(now.leads, 1), error


class Coaching:
    """An agent with its optimiser."""

    def __init__(
        self, settings: AgentSettings, sight_width: int, random: np.random.Generator, device: str
    ) -> None:
        self._settings, self._device = settings, torch.device(device)
        with seeded(random):
            self.network = agent = Agent(settings, sight_width).to(device)
        self._learning = [*agent.actor.parameters(), *agent.critic.parameters()]
        self.optimiser = torch.optim.Adam(self._learning, betas=(0.9, 0.99), fused=True)

    def epoch(self, dreams: Dreams, age: int, random: np.random.Generator) -> float:
        """Pass once over every dreamt move, as the agent's epoch number `age`. Returns the loss."""
        settings, losses = self._settings, []
        gone, share = pace(age, settings.life)
        self.optimiser.param_groups[0]["lr"] = share * settings.rate
        order = random.permutation(dreams.actions.size)
        for batch in np.array_split(order, max(1, len(order) // settings.batch)):
            move, dream = np.unravel_index(batch, dreams.actions.shape)
            now, then = (
                _tensors(Situation(*(part[at, dream] for part in dreams.situations)), self._device)
                for at in (move, move + 1)
            )
            actions, rewards = (
                torch.tensor(part[move, dream], device=self._device) for part in dreams[1:]
            )
            loss = self.network.loss(now, actions, rewards, then)
            self.optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(self._learning, 1)
            self.optimiser.step()
            follow(self.network.target, self.network.critic, settings.follow * (1 - 0.9 * gone))
            losses.append(loss.item())
        return fmean(losses)


def _tensors(situation: Situation, device: torch.device) -> Situation:
    floats = (torch.tensor(part, dtype=torch.float32, device=device) for part in situation[:-1])
    return Situation._make([*floats, torch.tensor(situation.leads, device=device)])
