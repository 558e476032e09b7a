"""The pictures in the report of a run whose outcomes are vectors."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from autotelic import config as configuration
from autotelic.recipes import ArmConfig, ExplorationConfig
from autotelic.report.babbling import Babbling, postures
from autotelic.report.figures import BLUE, RED, new_figure, png
from autotelic.report.gallery import varied
from autotelic.storage.reader import StoredRun
from autotelic.worlds.arm import Arm
from autotelic.worlds.custom.description import Description

_POSTURES = 8


def pictures(run: StoredRun) -> Iterator[tuple[str, bytes]]:
    """Yield the title and the PNG or GIF of each picture."""
    config = cast(ExplorationConfig, configuration.restore(run.settings))
    schema = Description(**run.attributes["world"]).schema()
    names, goals, outcomes = (
        schema.names["observation"],
        run["goal"][:, :2],
        run["observation"][:, :2],
    )
    if len(names) == 1:
        figure, axes = new_figure("Goals and outcomes", "experiment", names[0])
        axes.plot(goals, ".", color=RED, ms=2, label="goals")
        axes.plot(outcomes, ".", color=BLUE, ms=2, label="outcomes")
        figure.legend(loc="outside lower center", ncols=2, frameon=False, markerscale=4)
        yield "Goals and outcomes", png(figure)
        return
    tests = np.array(run.attributes["test_goals"])
    bounds = None if schema.outcome_bounds is None else schema.outcome_bounds[:2]
    noun = "hands" if isinstance(config, ArmConfig) else "outcomes"
    babbling = Babbling(goals, outcomes, bounds, tests, names, noun)
    yield f"Goals and {noun}", png(babbling.scatter())
    yield f"Goals and {noun}, over time", babbling.growth()
    yield "Where the goals are", babbling.heat()
    if len(names) == 2 and config.explorer.babbling == "goal":
        yield "Interest regions", png(babbling.regions(config.explorer, config.seed))
    if isinstance(config, ArmConfig):
        shown = tests[varied(tests, _POSTURES)]
        rows = [np.linalg.norm(outcomes - goal, axis=1).argmin() for goal in shown]
        params = run["params"].oindex[np.array(rows)]
        yield "The nearest postures tried", png(postures(Arm(config.arm.preset), params, shown))
