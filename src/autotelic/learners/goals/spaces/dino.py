"""The features of DINOv2 (Oquab et al. 2023), a vision model trained on photographs."""

from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from autotelic.errors import RunError
from autotelic.learners.goals.settings import DinoSettings
from autotelic.learners.goals.spaces.glimpse import Pictures

_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


@cache
def _model(name: str) -> Any:
    from transformers import Dinov2Model
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        return Dinov2Model.from_pretrained(name, use_safetensors=True).eval()
    except OSError as error:
        raise RunError(f"explorer.dino.model={name} can't be loaded: {error}") from None


@torch.inference_mode()
def embed(pictures: Pictures, settings: DinoSettings) -> NDArray[np.float64]:
    """Return a fixed random projection of each picture's class token.

    Pictures go through one at a time, so that their rounding does not depend on each other.
    """
    model, codes = _model(settings.model), np.empty((len(pictures), settings.axes))
    width = model.config.hidden_size
    projection = np.random.default_rng(0).normal(0, width**-0.5, (width, settings.axes))
    mean, spread = (torch.tensor(values)[:, None, None] for values in (_MEAN, _SPREAD))
    for i, picture in enumerate(pictures):
        pixels = (torch.tensor(picture) / 255 - mean) / spread
        codes[i] = model(pixels[None]).pooler_output[0].numpy() @ projection
    return codes
