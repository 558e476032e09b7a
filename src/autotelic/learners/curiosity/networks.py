"""What the world model and the agent both build on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from autotelic.learners.curiosity.settings import HEAD_WIDTH
from autotelic.learners.curiosity.state import State, part

POSE_FEATURES = 14


class Block(nn.Module):
    """A transformer layer. Unlike torch's, all its weights are in `Linear`s that can be hooked."""

    def __init__(self, width: int) -> None:
        super().__init__()
        wide = 2 * HEAD_WIDTH  # The original's heads, where there is room for several.
        self.heads = width // (wide if width > wide and width % wide == 0 else HEAD_WIDTH)
        self.ask = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.answer = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
        )

    def forward(self, tokens: Tensor) -> Tensor:
        asked = self.ask(tokens).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        heard = functional.scaled_dot_product_attention(*asked).transpose(1, 2).flatten(2)
        tokens = tokens + self.answer(heard)
        return tokens + self.think(tokens)


def transformer(width: int, layers: int) -> nn.Sequential:
    """Return layers that map (n, tokens, width) to the same, normalised."""
    return nn.Sequential(*(Block(width) for _ in range(layers)), nn.LayerNorm(width))


def pose_features(poses: Tensor, origins: Tensor) -> Tensor:
    """Describe poses, shape (..., 3), outright and as seen from `origins`. Pans wrap."""
    angles, away = poses[..., :2].deg2rad(), (poses - origins)[..., :2].deg2rad()
    turns = torch.cat([angles[..., :1] * poses.new_tensor([1, 2, 3, 6]), away[..., :1]], -1)
    zooms = torch.stack([poses[..., 2] / 30, poses[..., 2] / origins[..., 2]], -1).log()
    return torch.cat([turns.sin(), turns.cos(), 2 * angles[..., 1:], away[..., 1:], zooms], -1)


def use_one_thread() -> None:
    """Keep results the same on any number of cores."""
    torch.set_num_threads(1)


@contextmanager
def seeded(random: np.random.Generator) -> Iterator[None]:
    """Draw torch's numbers from `random`, and leave its own generator as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(int(random.integers(2**63)))
        yield


@torch.no_grad()
def follow(target: nn.Module, source: nn.Module, share: float) -> None:
    """Move a network's weights this share of the way to another's."""
    torch._foreach_lerp_(list(target.parameters()), list(source.parameters()), share)


def weights(network: nn.Module) -> State:
    """Return a copy of a network's weights."""
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def load(network: nn.Module, state: State) -> None:
    """Undo `weights`."""
    network.load_state_dict({name: torch.tensor(value) for name, value in state.items()})


def moments(optimiser: torch.optim.Optimizer) -> State:
    """Return a copy of what an optimiser has gathered."""
    gathered = optimiser.state_dict()["state"]
    return {
        f"{i}.{key}": gathered[i][key].cpu().numpy().copy() for i in gathered for key in gathered[i]
    }


def load_moments(optimiser: torch.optim.Optimizer, state: State) -> None:
    """Undo `moments`."""
    whole: dict[str, Any] = optimiser.state_dict()
    whole["state"] = {
        int(i): {key: torch.tensor(value) for key, value in part(state, i).items()}
        for i in {name.partition(".")[0] for name in state}
    }
    optimiser.load_state_dict(whole)
