"""What a stored exploration was of. None of the user's code runs."""

from typing import TYPE_CHECKING, NamedTuple, cast

from autotelic import config as configuration
from autotelic.recipes import ExplorationConfig
from autotelic.recipes.worlds import automaton
from autotelic.storage.reader import StoredRun
from autotelic.worlds.custom.description import Description
from autotelic.worlds.world import Schema

if TYPE_CHECKING:
    from autotelic.worlds.automata.elementary import Elementary
    from autotelic.worlds.automata.life import Life
    from autotelic.worlds.lenia import Lenia


class Subject(NamedTuple):
    """A run's settings, and the types of its rows. To an explorer, it stands for the world."""

    config: ExplorationConfig
    schema: Schema


def explored(run: StoredRun) -> Subject:
    """Return what a run explored."""
    config = cast(ExplorationConfig, configuration.restore(run.settings))
    if "world" in run.attributes:
        schema = Description(**run.attributes["world"]).schema(failures="failed" in run)
        return Subject(config, schema)
    return Subject(config, automaton(config).schema)


def automaton_of(run: StoredRun) -> "Lenia | Elementary | Life":
    """Return the world of a run whose experiments can be run again."""
    return automaton(configuration.restore(run.settings))
