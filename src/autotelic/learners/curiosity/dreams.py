"""Dreams: moves imagined in a world model, and in a forecast of surprises."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from autotelic.learners.curiosity.forecast import backlog
from autotelic.learners.curiosity.modelling import tensors
from autotelic.learners.curiosity.settings import AgentSettings
from autotelic.learners.curiosity.situation import Situation
from autotelic.learners.curiosity.usual import FRAME, Example
from autotelic.learners.curiosity.views import Views
from autotelic.learners.curiosity.world_model import WorldModel

_AT_ONCE, _LEAD_IN = 64, 60


class Dreams(NamedTuple):
    """Situations, shape (moves + 1, dreams, ...), with each action and its reward estimate."""

    situations: Situation
    actions: NDArray[np.int64]
    rewards: NDArray[np.float32]


def sight(tokens: torch.Tensor, settings: AgentSettings) -> NDArray[np.float16]:
    """Return what an agent sees of tokens."""
    return (tokens if settings.layers else tokens.mean(1, keepdim=True)).half().cpu().numpy()


@torch.inference_mode()
def dream(
    model: WorldModel,
    starts: Example,
    views: Views,
    forecast: tuple[NDArray[Any], NDArray[Any]],
    settings: AgentSettings,
    random: np.random.Generator,
) -> Dreams:
    """Dream from each of these real frames. `forecast` is a camera's rates and lengths."""
    count, device = len(starts.facts), model.gradient_scale.device
    dreams = np.arange(count)
    rates, lengths = _imagined(*forecast, count, random)
    # Dreamers range from aimless to greedy, so that the agent meets good and bad situations.
    greed = random.uniform(0.5, 4, (count, 1)) * (settings.reward == "surprise")

    def act(ages: NDArray[Any], leads: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        pull = greed * np.log(rates * backlog(lengths, ages) * np.sqrt(ages))
        actions = (pull[dreams[:, None], leads] + random.gumbel(size=leads.shape)).argmax(1)
        ages = ages + 1
        ages[dreams, leads[dreams, actions]] = 1
        return actions, ages

    pose = views.reach.clip(starts.facts[:, :3].astype(float))
    ages = 1 + random.random((count, len(views))).argsort(1)
    for _ in range(_LEAD_IN):
        _, ages = act(ages, views.options(pose, "jumps")[1])
    tokens = [
        model.encoder(tensors(starts.at(slice(i, i + _AT_ONCE)), device)[0][:, FRAME])
        for i in range(0, count, _AT_ONCE)
    ]
    situations, taken, rewards = [], list[Any](), list[Any]()
    while True:
        options, leads = views.options(pose, settings.actions)
        seen = sight(torch.cat(tokens), settings)
        situations.append(Situation(seen, pose, ages, rates, lengths, options, leads))
        if len(taken) == settings.horizon:
            stacked = Situation(*map(np.stack, zip(*situations, strict=True)))
            return Dreams(stacked, np.stack(taken), np.stack(rewards))
        actions, ages = act(ages, leads)
        moves = np.stack([pose, pose := options[dreams, actions]]).astype(np.float32)
        origins, goals = (poses.split(_AT_ONCE) for poses in torch.tensor(moves, device=device))
        answers = list(map(model.predictor, tokens, origins, goals))
        tokens = [answer[0] for answer in answers]
        taken.append(actions)
        rewards.append(torch.cat([answer[1] for answer in answers]).cpu().numpy())


def _imagined(
    rates: NDArray[Any], lengths: NDArray[Any], count: int, random: np.random.Generator
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Vary a forecast, so that the agent is ready when a view turns busy or a busy one quiet."""
    shape = count, len(rates)
    kept = rates ** (random.random((count, 1)) < 0.3) * random.lognormal(0, 0.3, shape)
    stirred = random.random(shape) < random.uniform(0, 0.15, (count, 1))
    varied = random.dirichlet(10 * lengths + 0.05, count) + 1e-6
    return kept * np.exp(stirred * random.uniform(0, 4, shape)), varied
