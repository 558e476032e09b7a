"""What each goal space reads of an outcome."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from autotelic.learners.goals.choices import PICTURE_SIDE
from autotelic.learners.goals.settings import DinoSettings, ExplorerSettings
from autotelic.learners.goals.spaces.glimpse import Glimpse
from autotelic.worlds.pictures import as_bytes
from autotelic.worlds.world import Schema, observations

Summarise = Callable[[NDArray[Any]], NDArray[Any]]
_UNDEFINED = 2.0  # A feature that is NaN sits outside the box, at least 1 from any goal.


def summariser(settings: ExplorerSettings, schema: Schema) -> Summarise:
    """Return the function from outcomes to summaries, for settled `settings`. It pickles."""
    if not schema.pictures:
        return _vectors
    if settings.space == "hand":
        return partial(_texture, schema) if schema.feature_bounds is None else _features
    centre = settings.vae.centre and schema.torus
    if settings.space == "dino":
        return partial(_dino, schema, Glimpse(settings.dino.size, centre), settings.dino)
    if settings.space == "outcome":
        return partial(_pixels, schema, Glimpse(PICTURE_SIDE, centre))
    return partial(_glimpses, schema, Glimpse(settings.vae.size, centre))


def _vectors(outcomes: NDArray[Any]) -> NDArray[Any]:
    return np.array(observations(outcomes), float, order="C")


def _features(outcomes: NDArray[Any]) -> NDArray[Any]:
    features = structured_to_unstructured(outcomes["features"], float, copy=True)
    return np.nan_to_num(features, nan=_UNDEFINED)


def _grey(schema: Schema, outcomes: NDArray[Any]) -> NDArray[np.uint8]:
    pictures = as_bytes(observations(outcomes), schema.outcome_bounds)
    return pictures if pictures.ndim == 3 else pictures[..., :3].mean(axis=3).astype(np.uint8)


def _glimpses(schema: Schema, glimpse: Glimpse, outcomes: NDArray[Any]) -> NDArray[Any]:
    return glimpse(_grey(schema, outcomes))


def _dino(
    schema: Schema, glimpse: Glimpse, settings: DinoSettings, outcomes: NDArray[Any]
) -> NDArray[Any]:
    from autotelic.learners.goals.spaces.dino import embed

    return embed(_glimpses(schema, glimpse, outcomes), settings)


def _pixels(schema: Schema, glimpse: Glimpse, outcomes: NDArray[Any]) -> NDArray[Any]:
    return _glimpses(schema, glimpse, outcomes).reshape(len(outcomes), glimpse.size**2) / 255


def _texture(schema: Schema, outcomes: NDArray[Any]) -> NDArray[Any]:
    """For any picture: brightness, contrast, the share above the mean, and edges along y and x."""
    grey = _grey(schema, outcomes) / 255
    mean = grey.mean(axis=(1, 2))
    edges = [np.sqrt(abs(np.diff(grey, axis=axis)).mean(axis=(1, 2))) for axis in (1, 2)]
    above = (grey > mean[:, None, None] + 1e-9).mean(axis=(1, 2))
    return np.stack([mean, 2 * grey.std(axis=(1, 2)), above, *edges], axis=1)
