"""How many shards a cluster takes, and what each actor reserves of it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from autotelic.recipes import Config

Resources = Mapping[str, float]
LEARNER_GPUS = 0.25  # Of one. A shard leaves that much of each GPU free.


class Seats(NamedTuple):
    """Shards of one kind: how many, and what each reserves."""

    number: int
    cpus: float
    gpus: float


def placed(config: Config) -> Config:
    """Return the settings to place a run by. A recipe with no use for a GPU reserves none."""
    return config if config.takes_gpus else replace(config, device="cpu")


def share(available: float, actors: int) -> float:
    """Return the most of one CPU or GPU that each actor can reserve, so that all of them fit."""
    return math.floor(1000 / math.ceil(actors / available)) / 1000 if available else 0


def seats(nodes: Sequence[Resources], config: Config, most: int) -> dict[str, Seats]:
    """Return the shards, up to `most`, that these nodes take with a `GPU` and with only a `CPU`."""
    nodes = [node for node in nodes if node.get("CPU")]
    fast = [node for node in nodes if node.get("GPU") and config.device != "cpu"]
    cpus = sum(node["CPU"] for node in (fast if config.device == "cuda" else nodes))
    if not cpus:
        return {}
    count = min(most, max(1, int(cpus)) if config.shards == "auto" else config.shards)
    each = share(cpus, count)
    room = [max(1, int(node["CPU"] / each + 1e-6)) for node in fast]
    on_gpus = count if config.device == "cuda" else min(count, sum(room))
    shares = [share(node["GPU"], n) for node, n in zip(fast, room, strict=True)]
    gpus = max(1, math.floor(10_000 * (1 - LEARNER_GPUS) * min(shares, default=0))) / 10_000
    kinds = {"GPU": Seats(on_gpus, each, gpus), "CPU": Seats(count - on_gpus, each, 0)}
    return {name: kind for name, kind in kinds.items() if kind.number}
