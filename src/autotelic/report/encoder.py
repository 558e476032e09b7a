"""A run's trained encoder. It is in NumPy, because importing torch takes longer than using it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from autotelic.errors import InputError
from autotelic.learners.goals.spaces.summaries import Summarise, summariser
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored

Floats = NDArray[np.float32]
LEARNED = ("online", "pretrained", "random")
_BATCH = 64


@dataclass(frozen=True)
class Encoder:
    """From observations to the VAE's means, which are the first axes of the goal space.

    Attributes:
        layers: The weight and the bias of each layer, in torch's layout.
    """

    layers: list[tuple[Floats, Floats]]
    _observation: np.dtype[Any]
    _summarise: Summarise

    def __repr__(self) -> str:
        return f"<Encoder from {self._observation.shape} to {self.latent} codes>"

    @classmethod
    def of(cls, run: StoredRun) -> "Encoder":
        """Read the newest model of a run, which may have gone on since it was opened."""
        if run.settings.get("explorer.space") not in LEARNED or not run.count:
            raise InputError(
                f"{run.folder.path} has no encoder: that takes a run with rows, whose "
                f"explorer.space is one of {', '.join(LEARNED)}"
            )
        config, schema = explored(run)
        state = StoredRun(run.folder).shown_state()
        numbers = {int(key.split(".")[2]) for key in state if key.startswith("model.encoder.")}
        names = (f"model.encoder.{number}" for number in sorted(numbers))
        layers = [(state[f"{name}.weight"], state[f"{name}.bias"]) for name in names]
        return cls(layers, schema.observation, summariser(config.explorer, schema))

    @property
    def latent(self) -> int:
        """The number of codes."""
        return len(self.layers[-1][1]) // 2

    def __call__(self, observations: ArrayLike) -> Floats:
        """Return the codes, shape (n, latent), of n observations like the run's own."""
        given, kind = np.asarray(observations), self._observation
        if given.shape[1:] != kind.shape or not np.can_cast(given.dtype, kind.base, "same_kind"):
            raise InputError(
                f"observations must be {kind.base} of shape {('n', *kind.shape)}, "
                f"not {given.dtype} of shape {given.shape}"
            )
        codes = np.empty((len(given), self.latent), np.float32)
        for first in range(0, len(given), _BATCH):
            batch = given[first : first + _BATCH].astype(kind.base, copy=False)
            codes[first : first + _BATCH] = self._forward(self._summarise(batch))
        return codes

    def _forward(self, glimpses: NDArray[np.uint8]) -> Floats:
        values: Any = glimpses[..., None] / np.float32(255)
        for number, (weight, bias) in enumerate(self.layers):
            values = np.maximum(values, 0) if number else values
            if weight.ndim == 4:  # A convolution of 4 by 4 with stride 2; channels come last.
                padded = np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0)))
                windows = sliding_window_view(padded, (4, 4), (1, 2))[:, ::2, ::2]
                values = np.tensordot(windows, weight, ((4, 5, 3), (2, 3, 1))) + bias
            else:
                values = np.moveaxis(values, -1, 1).reshape(len(values), -1) @ weight.T + bias
        return values[:, : self.latent]
