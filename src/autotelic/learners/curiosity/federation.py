"""Federated averaging of one slot's world models."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from autotelic.learners.curiosity.migration import current
from autotelic.learners.curiosity.settings import ModelSettings
from autotelic.learners.curiosity.state import State, joined, packed, part, unpacked

STALEST = 50
_SHAPING = ("image", "patch", "width", "layers", "predictor_width", "predictor_layers")


class Rejected(ValueError):
    """Weights that must not be used. The message says why."""


def architecture(settings: ModelSettings) -> dict[str, int]:
    """Return the settings that sites must share."""
    return {name: getattr(settings, name) for name in _SHAPING}


@dataclass(frozen=True)
class Label:
    """What travels with weights.

    Attributes:
        origin: Names the shared start that they descend from; empty if there is none.
        round: The merge that they are, or that they were trained on from.
        samples: The examples that the site learns from.
        merged: In a merge: the digest of each site's update that it has taken in.
    """

    architecture: dict[str, int]
    origin: str = ""
    round: int = 0
    samples: int = 0
    merged: dict[str, str] | None = None

    def __post_init__(self) -> None:
        kinds = dict, str, int, int, dict | None
        if not all(map(isinstance, vars(self).values(), kinds)):
            raise TypeError("a label has a value of the wrong type")


@dataclass(frozen=True)
class Update:
    """A world model's weights, from a site or from the coordinator."""

    label: Label
    weights: State

    @cached_property
    def digest(self) -> str:
        """A checksum of all of it."""
        digest = hashlib.sha256(packed(asdict(self.label)).tobytes())
        for name in sorted(self.weights):
            digest.update(name.encode() + self.weights[name].tobytes())
        return digest.hexdigest()

    def state(self) -> State:
        notes = {"label": packed(asdict(self.label)), "digest": packed(self.digest)}
        return joined(model=self.weights) | notes

    @classmethod
    def checked(cls, state: State) -> "Update":
        """Undo `state`. Raises `Rejected` if it is damaged or not finite."""
        try:
            update = cls(Label(**unpacked(state["label"])), part(state, "model"))
            digest = unpacked(state["digest"])
        except (KeyError, TypeError, ValueError):
            raise Rejected("it is torn, or is no update") from None
        if not update.weights:
            raise Rejected("it holds no weights")
        for name in sorted(update.weights):
            if not np.isfinite(update.weights[name]).all():
                raise Rejected(f"{name} is not finite")
        if digest != update.digest:
            raise Rejected("it is torn: its checksum is wrong")
        return cls(update.label, current(update.weights))

    def require(self, wanted: dict[str, int], like: State | None = None) -> None:
        """Raise `Rejected` unless it has this architecture, and the arrays of these weights."""
        for name, value in wanted.items():
            if (own := self.label.architecture.get(name)) != value:
                raise Rejected(f"it is of another architecture: model.{name} is {own}, not {value}")
        if like and _shapes(like) != _shapes(self.weights):
            raise Rejected("it is of another architecture: its arrays differ")


def merge(
    last: Update | None, updates: dict[str, Update]
) -> tuple[Update, dict[str, float]] | None:
    """Return the next round and each site's share in it, or None if nothing is new.

    Networks that began apart can't be averaged. So the first round is one site's model, and from
    then on only what descends from it counts.
    """
    if not updates:
        return None
    if last is None:
        site = max(sorted(updates), key=lambda site: updates[site].label.samples)
        first = updates[site]
        label = Label(first.label.architecture, first.digest[:16], 1, merged={})
        return Update(label, first.weights), {site: 1.0}
    staleness = {site: last.label.round - updates[site].label.round for site in updates}
    heirs = {
        site: update
        for site, update in sorted(updates.items())
        if update.label.origin == last.label.origin and 0 <= staleness[site] <= STALEST
    }
    digests = {site: update.digest for site, update in heirs.items()}
    if digests.items() <= (last.label.merged or {}).items():
        return None
    pull = np.array(
        [max(1, heirs[site].label.samples) / (1 + staleness[site]) ** 2 for site in heirs]
    )
    shares = pull / pull.sum()
    weights = {
        name: _mean([heirs[site].weights[name] for site in heirs], shares) for name in last.weights
    }
    label = replace(last.label, round=last.label.round + 1, merged=digests)
    return Update(label, weights), dict(zip(heirs, shares.tolist(), strict=True))


def carried_over(merged: State, before: State, after: State) -> State:
    """Return merged weights, plus a site's last training, which came too late to be in them."""
    before = current(before)
    return {name: np.asarray(merged[name] + (after[name] - before[name])) for name in merged}


def _mean(arrays: Sequence[Any], shares: Any) -> Any:
    return np.asarray(np.average(arrays, 0, shares), arrays[0].dtype)


def _shapes(weights: State) -> dict[str, Any]:
    return {name: (value.shape, value.dtype) for name, value in weights.items()}
