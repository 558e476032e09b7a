"""The worlds whose experiments can be run again from their settings alone."""

from autotelic.errors import InputError
from autotelic.recipes import Config, ElementaryConfig, LeniaConfig, LifeConfig
from autotelic.worlds.automata.elementary import Elementary
from autotelic.worlds.automata.life import Life
from autotelic.worlds.lenia import Lenia


def automaton(config: Config) -> "Lenia | Elementary | Life":
    """Return the automaton of a recipe, on the CPU."""
    if isinstance(config, LeniaConfig):
        return Lenia(config.lenia, "cpu")
    if isinstance(config, ElementaryConfig):
        return Elementary(config.elementary)
    if isinstance(config, LifeConfig):
        return Life(config.life)
    raise InputError(f"this needs a run of lenia, elementary or life, not of {config.recipe}")
