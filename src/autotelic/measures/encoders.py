"""The two frozen beta-VAEs of the paper's measure, and how they are made."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save

from autotelic.errors import InputError
from autotelic.learners.goals.settings import VaeSettings
from autotelic.learners.goals.spaces.glimpse import Glimpse, Pictures
from autotelic.learners.goals.spaces.pretraining import balanced
from autotelic.storage.durable import replace_file
from autotelic.storage.reader import StoredRun
from autotelic.worlds.lenia import starts

Kind = Literal["behaviour", "parameters"]
WEIGHTS = Path(__file__).with_name("encoders.safetensors")
PATTERNS = 42_500
# Spelled out, so that the measure stays as it is when the search's defaults change.
_VAE = VaeSettings(
    size=64, layers=4, channels=16, hidden=256, latent=8, beta=1, batch=32, steps=1200
)
_GLIMPSE, _READ = Glimpse(_VAE.size, centre=True), 250


def glimpses(run: StoredRun, kind: Kind) -> Pictures:
    """Return each row's last frame, or for `parameters` its first, as the encoder sees it."""
    return np.concatenate([_GLIMPSE(pictures) for pictures in _pictures(run, kind)])


def _pictures(run: StoredRun, kind: Kind) -> Iterator[Pictures]:
    settings = run.settings
    fields = np.dtype(starts.start_fields(settings["lenia.nodes"], settings["lenia.body"]))
    for first in range(0, run.count, _READ):
        if kind == "behaviour":
            yield run["observation"][first : first + _READ]
        else:
            rows = run.records("params", fields, first, first + _READ)
            states = [starts.render(row, settings["lenia.size"]) for row in rows]
            yield np.rint(255 * np.array(states)).astype(np.uint8)


def _new_vae() -> Any:
    from autotelic.learners.goals.spaces.vae import Vae

    return Vae(_VAE, np.random.default_rng(0), "cpu")


@cache
def _frozen(kind: Kind) -> Any:
    import torch

    vae, stored = _new_vae(), load_file(WEIGHTS)
    names = vae.encoder.state_dict()
    vae.encoder.load_state_dict({name: torch.tensor(stored[f"{kind}.{name}"]) for name in names})
    return vae


def codes(run: StoredRun, kind: Kind) -> NDArray[np.float32]:
    """Return the 8 means of each row."""
    return _frozen(kind).encode(glimpses(run, kind))


def train(
    runs: Sequence[StoredRun], out: Path, epochs: int, patterns: int = PATTERNS
) -> dict[str, float]:
    """Train both on patterns pooled from Lenia runs, write the encoders, and return the losses."""
    from autotelic.learners.goals.spaces.training import train_best

    if not runs or any(run.settings["recipe"] != "lenia" or not run.count for run in runs):
        raise InputError("the measure is trained on Lenia runs that have rows")
    rng, weights, losses = np.random.default_rng(0), {}, dict[str, float]()
    chosen = balanced(np.concatenate([run["label"][:] for run in runs]), patterns, rng)
    kind: Kind
    for kind in ("behaviour", "parameters"):
        vae, pool = _new_vae(), np.concatenate([glimpses(run, kind) for run in runs])
        losses[kind] = train_best(vae, pool[chosen], epochs, rng).get("vae/validation", np.nan)
        for name, tensor in vae.encoder.state_dict().items():
            weights[f"{kind}.{name}"] = tensor.numpy().copy(order="C")
    replace_file(out, save(weights))
    return losses
