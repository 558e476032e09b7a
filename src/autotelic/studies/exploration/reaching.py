"""Answering goals from a stored run alone. No world is built, and none of the user's code runs."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.goals_file import read_goals
from autotelic.learners.goals.choices import dimensions
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored
from autotelic.studies.exploration.learner import Learner


def reach(run: StoredRun, goals_file: Path) -> tuple[tuple[str, ...], NDArray[Any]]:
    """Return the names of the parameters, and their values for each goal in a file."""
    if not run.count:
        raise InputError(f"{run.folder.path} has no rows yet")
    if "world" not in run.attributes:
        raise InputError(
            f"reach needs parameters that are a vector, and {run.settings['recipe']}'s are not"
        )
    config, schema = world = explored(run)
    axes = [f"z{i}" for i in range(dimensions(config.explorer, schema))]
    goals = read_goals(goals_file, schema.names.get("observation", axes))
    run.verify()
    learner = Learner(config, world, run, training=False)
    learner.catch_up()
    return schema.names["params"], learner.explorer.reach(goals)
