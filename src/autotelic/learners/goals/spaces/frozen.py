"""An encoder that can be sent to shards. It imports torch only where it is called."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.settings import VaeSettings
from autotelic.learners.goals.spaces.glimpse import Pictures


@dataclass(frozen=True)
class FrozenEncoder:
    """A VAE's settings, and its weights as safetensors."""

    settings: VaeSettings
    weights: bytes

    def __call__(self, pictures: Pictures, first_row: int, device: str) -> NDArray[np.float32]:
        """Return the codes that the VAE itself would give these rows."""
        return _vae(self, device).encode(pictures, first_row)


@lru_cache(1)
def _vae(frozen: FrozenEncoder, device: str) -> Any:
    from safetensors.numpy import load

    from autotelic.learners.goals.spaces.vae import Vae

    vae = Vae(frozen.settings, np.random.default_rng(0), device)
    vae.restore(load(frozen.weights))
    return vae
