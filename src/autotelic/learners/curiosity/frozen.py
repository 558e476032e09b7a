"""Frozen copies of trained networks, as a camera uses them."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from autotelic.learners.curiosity.agent import Agent
from autotelic.learners.curiosity.dreams import sight
from autotelic.learners.curiosity.migration import current
from autotelic.learners.curiosity.modelling import tensors
from autotelic.learners.curiosity.networks import load, use_one_thread
from autotelic.learners.curiosity.settings import CuriositySettings
from autotelic.learners.curiosity.situation import Situation
from autotelic.learners.curiosity.state import State, part
from autotelic.learners.curiosity.usual import Example
from autotelic.learners.curiosity.world_model import Encoder, WorldModel


class Judge:
    """A world model that scores surprise."""

    def __init__(self, settings: CuriositySettings, weights: State, device: str) -> None:
        use_one_thread()
        self._model, self._device = WorldModel(settings.model).to(device), torch.device(device)
        load(self._model, current(weights))

    def scores(self, example: Example) -> tuple[NDArray[Any], float]:
        """Return the score of each cell, and the reward estimate."""
        scores, reward = self._model.surprise(*tensors(example.at(None), self._device))
        return scores[0].cpu().numpy(), reward.item()


class Driver:
    """An agent, behind the encoder that it was trained on."""

    def __init__(self, settings: CuriositySettings, weights: State, device: str) -> None:
        self._settings, self._device = settings.agent, device
        self._encoder = Encoder(settings.model).to(device)
        self._agent = Agent(settings.agent, settings.model.width).to(device)
        load(self._encoder, part(weights, "encoder"))
        load(self._agent, part(weights, "agent"))

    @torch.inference_mode()
    def act(self, situation: Situation) -> int:
        """Return an action, in one situation whose `sight` is still a frame."""
        picture = torch.tensor(situation.sight, device=self._device).permute(2, 0, 1)[None] / 255
        seen = sight(self._encoder(picture), self._settings)
        return self._agent.act(
            Situation(seen, *(np.asarray(known)[None] for known in situation[1:]))
        )
