"""The worlds whose experiments can be run again from their settings alone."""

from pkgutil import resolve_name
from typing import Any

from autotelic.errors import InputError
from autotelic.recipes import Config, LeniaConfig


def automaton(config: Config) -> Any:
    """Return the automaton of a recipe, on the CPU."""
    if not config.simulator:
        raise InputError(f"this needs a run of lenia, elementary or life, not of {config.recipe}")
    device = ["cpu"] if isinstance(config, LeniaConfig) else []
    return resolve_name(config.simulator)(getattr(config, config.recipe), *device)
