"""One retraining of the goal space: which pictures it sees, and how they are varied."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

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
    vary = _vary if settings.vary == "symmetries" else _vary_as_in_the_paper
    steps = math.ceil(settings.epochs * len(rows) / settings.batch) or settings.steps
    losses = [
        vae.learn(vary(pictures[draw_rows(rows, newest, settings.batch, rng)], rng), rng)
        for _ in range(steps)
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


def train_best(
    vae: Vae, pictures: Pictures, rounds: int, rng: np.random.Generator
) -> dict[str, float]:
    """Retrain several times, and keep the weights that did best on the held-out pictures."""
    best, kept = {"vae/validation": math.inf}, None
    for _ in range(rounds):
        losses = retrain(vae, pictures, 0, rng)
        if losses.get("vae/validation", 0) <= best.get("vae/validation", 0):
            best, kept = losses, vae.save()
    if kept:
        vae.restore(kept)
    return best


def _vary_as_in_the_paper(batch: Pictures, rng: np.random.Generator) -> Pictures:
    for i, picture in enumerate(batch):
        half = len(picture) // 2
        shifts = rng.integers(-half, half + 1, 2) * (rng.random(2) < 0.3)
        picture = np.roll(picture, shifts, (0, 1))
        if rng.random() < 0.3:
            angle = rng.uniform(-40, 40)
            picture = ndimage.rotate(picture, angle, reshape=False, order=1, mode="grid-wrap")
        batch[i] = np.flip(picture, tuple(np.flatnonzero(rng.random(2) < 0.2).tolist()))
    return batch


def _vary(batch: Pictures, rng: np.random.Generator) -> Pictures:
    """Give each picture one of the square's eight symmetries, under all of which Lenia is alike."""
    down, across, diagonal = rng.random((3, len(batch))) < 0.5
    batch[down] = batch[down, ::-1]
    batch[across] = batch[across, :, ::-1]
    batch[diagonal] = batch[diagonal].transpose(0, 2, 1)
    return batch
