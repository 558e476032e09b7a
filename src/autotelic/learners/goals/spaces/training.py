"""One retraining of the goal space: which pictures it sees, and how they are varied."""

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.spaces.glimpse import Pictures
from autotelic.learners.goals.spaces.vae import Vae

_HELD_OUT = 10  # Every tenth row is kept for validation.
_VALIDATED = 64


def draw_rows(
    rows: NDArray[np.int64], newest: int, count: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Draw from sorted `rows` with replacement: half from row `newest` on, half from the rest."""
    old, new = np.split(rows, [np.searchsorted(rows, newest)])
    if not len(old) or not len(new):
        return rng.choice(rows, count)
    return np.concatenate([rng.choice(old, count // 2), rng.choice(new, count - count // 2)])


def retrain(
    vae: Vae, pictures: Pictures, newest: int, rng: np.random.Generator
) -> dict[str, float]:
    """Train on the pictures that are not all black or all white, and return the losses."""
    alive = np.flatnonzero((pictures.max(axis=(1, 2)) > 0) & (pictures.min(axis=(1, 2)) < 255))
    held = alive % _HELD_OUT == _HELD_OUT - 1
    rows, settings = alive[~held], vae.settings
    if not len(rows):
        return {}
    losses = [
        vae.learn(_vary(pictures[draw_rows(rows, newest, settings.batch, rng)], rng), rng)
        for _ in range(settings.steps)
    ]
    reconstruction, kl = np.mean(losses, axis=0).tolist()
    metrics = {
        "vae/loss": reconstruction + settings.beta * kl,
        "vae/reconstruction": reconstruction,
        "vae/kl": kl,
    }
    if held.any():
        metrics["vae/validation"] = vae.evaluate(pictures[alive[held][-_VALIDATED:]])
    return metrics


def _vary(batch: Pictures, rng: np.random.Generator) -> Pictures:
    """Give each picture one of the square's eight symmetries, under all of which Lenia is alike."""
    down, across, diagonal = rng.random((3, len(batch))) < 0.5
    batch[down] = batch[down, ::-1]
    batch[across] = batch[across, :, ::-1]
    batch[diagonal] = batch[diagonal].transpose(0, 2, 1)
    return batch
