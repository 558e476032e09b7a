"""The worlds whose experiments can be run again from their settings alone."""

from dataclasses import replace
from inspect import signature
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.recipes import Config
from autotelic.worlds.world import World


class _Recorded:
    """A world of plain pictures, as a run needs it: each is the one field of a record."""

    def __init__(self, world: World) -> None:
        self._world, record = world, np.dtype([("observation", world.schema.outcome)])
        self.schema = replace(world.schema, outcome=record)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._world, name)

    def run(self, params: NDArray[Any], first: int | None = None) -> NDArray[Any]:
        outcomes = np.empty(len(params), self.schema.outcome)
        outcomes["observation"] = self._world.run(params, first)
        return outcomes


def automaton(config: Config, device: Device = "cpu") -> Any:
    """Return the world of a recipe. It is given the `seed` and the `device`, if it takes them."""
    if not config.simulator:
        raise InputError(f"this needs a run of lenia, elementary or life, not of {config.recipe}")
    build, offered = resolve_name(config.simulator), {"seed": config.seed, "device": device}
    taken = {name: offered[name] for name in signature(build).parameters if name in offered}
    world = build(getattr(config, config.recipe), **taken)
    return _Recorded(world) if world.schema.pictures and not world.schema.outcome.names else world
