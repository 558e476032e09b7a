"""A goal space that is learned while it is explored."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from autotelic.errors import RunError
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.learners.goals.spaces.frozen import FrozenEncoder
from autotelic.learners.goals.spaces.glimpse import Pictures
from autotelic.learners.goals.spaces.training import retrain, train_best
from autotelic.learners.goals.spaces.vae import Vae
from autotelic.rows import Rows
from autotelic.seeds import Stream, generator

Retrained = tuple[Vae, NDArray[np.float32], dict[str, float]]


def period(settings: ExplorerSettings, count: int) -> int:
    """Return K after `count` experiments. Its growth keeps the total re-encoding linear."""
    return max(settings.retrain_every, settings.retrain_every * count // settings.grow_after)


class OnlineSpace:
    """The means of a beta-VAE that is retrained every K experiments.

    A copy of the model trains on the rows so far while the search goes on, and replaces it a fixed
    number of rows later. So it makes no difference when, or in which thread, the training runs.
    The space `random` is the same model, never trained; `pretrained` trains it once, at the start.
    Those two also take codes in place of pictures.
    """

    def __init__(
        self,
        settings: ExplorerSettings,
        seed: int,
        device: str,
        executor: Executor | None,
        examples: Callable[[], Pictures] | None = None,
    ) -> None:
        # An untrained encoder's codes have no set scale.
        box = np.outer([-1, 1], np.full(settings.vae.latent, float(settings.box)))
        self.box: NDArray[np.float64] | None = None if settings.space == "random" else box
        self.metrics: dict[str, float] = {}
        self._settings, self._seed, self._device, self._executor = settings, seed, device, executor
        self._vae = self._new_vae()
        self._examples = examples if settings.space == "pretrained" else None
        self._pictures, self._count = Rows(), 0
        self._retrainings = 0
        self._trained = 0  # The rows that the model in use was trained on.
        self._training = 0  # The same for the next model; equal if none is under way.
        self._finish: Callable[[], Retrained] | None = None

    def add(self, summaries: Pictures) -> NDArray[np.float64]:
        if self._examples:
            rng, rounds = generator(self._seed, Stream.TRAINING, 0), self._settings.pretrain.rounds
            self.metrics, self._examples = (
                train_best(self._vae, self._examples(), rounds, rng),
                None,
            )
        if self._settings.space != "online":
            first, self._count = self._count, self._count + len(summaries)
            coded = summaries if summaries.ndim == 2 else self._vae.encode(summaries, first)
            return coded.astype(float)
        self._pictures.extend(summaries)
        count = len(self._pictures)
        codes = self._swap_if_due()
        due = self._trained + period(self._settings, self._trained)
        if not self._finish and count >= due:
            self._training = count
            self._start()
            codes = self._swap_if_due() or codes
        done = len(codes[0]) if codes else count - len(summaries)
        rest = self._vae.encode(self._pictures.array[done:], done)
        return np.concatenate([*codes, rest], dtype=float)

    def encode(self, summaries: Pictures) -> NDArray[np.float64]:
        return self._vae.encode(summaries).astype(float)

    def frozen(self) -> FrozenEncoder | None:
        if self._settings.space == "online" or self._examples:
            return None
        weights = {key: x for key, x in self._vae.save().items() if key.startswith("model.")}
        return FrozenEncoder(self._settings.vae, safetensors.numpy.save(weights))

    def save(self) -> dict[str, NDArray[Any]]:
        """Return the model in use and the schedule. Training that is under way is left out."""
        schedule = np.array([self._retrainings, self._trained, self._training])
        return {**self._vae.save(), "schedule": schedule}

    def restore(
        self, state: Mapping[str, NDArray[Any]], summaries: Pictures
    ) -> NDArray[np.float64]:
        """Training that was under way starts again."""
        self._vae.restore(state)
        self._retrainings, self._trained, self._training = state["schedule"].tolist()
        self._count = len(summaries)
        if self._settings.space == "online":
            self._pictures.extend(summaries)
        if self._training > self._trained:
            self._start()
        self._examples = None if len(summaries) else self._examples
        return self.encode(summaries)

    def _new_vae(self) -> Vae:
        return Vae(self._settings.vae, generator(self._seed, Stream.WEIGHTS, 0), self._device)

    def _start(self) -> None:
        vae = self._new_vae()
        vae.restore(self._vae.save())
        rng = generator(self._seed, Stream.TRAINING, self._training)
        job = partial(_train, vae, self._pictures.array[: self._training], self._trained, rng)
        self._finish = self._executor.submit(job).result if self._executor else job

    def _swap_if_due(self) -> list[NDArray[np.float32]]:
        """If the new model comes into use, return the codes of the rows it was trained on."""
        lag = int(self._settings.lag * period(self._settings, self._training))
        if self._finish and len(self._pictures) >= self._training + lag:
            self._vae, codes, losses = self._finish()
            self._finish, self._trained = None, self._training
            self._retrainings += 1
            self.metrics = {**losses, "vae/retrainings": self._retrainings}
            return [codes]
        return []


def _train(vae: Vae, pictures: Pictures, newest: int, rng: np.random.Generator) -> Retrained:
    losses = retrain(vae, pictures, newest, rng)
    codes = vae.encode(pictures)
    if not np.isfinite(codes).all():
        raise RunError("the VAE diverged; lower explorer.vae.rate")
    return vae, codes, losses
