"""Which world each recipe explores."""

import sys
from dataclasses import asdict, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from autotelic.errors import InputError
from autotelic.goals_file import read_goals
from autotelic.recipes import (
    ArmConfig,
    CustomConfig,
    ExplorationConfig,
    LeniaConfig,
    TestSettings,
)
from autotelic.recipes.worlds import automaton
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.study import Exploration
from autotelic.studies.study import Study
from autotelic.worlds.arm import Arm
from autotelic.worlds.arm.settings import Preset
from autotelic.worlds.custom.description import Description
from autotelic.worlds.custom.guarded import FAILURES, GuardedWorld, describe
from autotelic.worlds.lenia import Lenia
from autotelic.worlds.lenia.creatures import read_creatures
from autotelic.worlds.world import Schema

_MOST_TEST_NUMBERS = 20_000


def exploration(config: ExplorationConfig, run: StoredRun | None) -> Study:
    """Return the exploration that these settings describe, to start or to carry on `run`."""
    for row in config.explorer.like.rows:
        if row >= (count := run.count if run else 0):
            raise InputError(f"explorer.like.rows names row {row}, and the run has {count} rows")
    stored = run.attributes if run and "id" in run.attributes else None
    if isinstance(config, LeniaConfig):
        return _lenia(config, stored, run.count if run else 0)
    if isinstance(config, ArmConfig):
        make_arm = partial(Arm, config.arm.preset, config.arm.noise, config.seed)
        schema = make_arm().schema
        attributes = stored or {
            "world": asdict(Description.from_schema(schema)),
            "test_goals": _read_tests(config.test, schema) or _arm_tests(config.arm.preset),
        }
        return Exploration(config, make_arm, attributes, config.test.at, resident=True)
    if isinstance(config, CustomConfig):
        return _custom(config, stored)
    schema = automaton(config).schema
    if not stored and schema.bounds is not None:
        stored = {"world": asdict(Description.from_schema(schema)), "test_goals": []}
    return Exploration(config, partial(automaton, config, config.device), stored)


def _lenia(config: LeniaConfig, stored: dict[str, Any] | None, count: int) -> Study:
    path = config.lenia.creatures
    needed = path and not (stored and count >= stored["creatures"])
    creatures = read_creatures(Path(path)) if needed else []
    make_lenia = partial(Lenia, config.lenia, config.device, creatures)
    world = make_lenia()
    if needed and stored and world.schema.given != stored["creatures"]:
        raise InputError(f"{path} has changed since this run began")
    if left_out := len(creatures) - world.schema.given:
        print(f"{left_out} creatures are larger than the grid, and left out.", file=sys.stderr)
    attributes = stored or {"creatures": world.schema.given}
    return Exploration(replace(config, lenia=world.settings), make_lenia, attributes)


def _custom(config: CustomConfig, stored: dict[str, Any] | None) -> Study:
    described = describe(config.world, config.call, probe=stored is None)
    if stored:
        before = Description(**stored["world"])
        if replace(described, shape=before.shape, dtype=before.dtype) != before:
            raise InputError(f"the bounds of {config.world} have changed since this run began")
        described = before
    attributes = stored or {
        "world": asdict(described),
        "failures": list(FAILURES),
        "test_goals": _read_tests(config.test, described.schema()),
    }
    make_world = partial(GuardedWorld, config.world, config.call, described, config.seed)
    return Exploration(config, make_world, attributes, config.test.at)


def _read_tests(settings: TestSettings, schema: Schema) -> Any:
    if not settings.goals:
        return []
    if schema.pictures:
        raise InputError("test.goals needs a world whose outcome is a vector")
    goals = read_goals(Path(settings.goals), schema.names["observation"])
    if goals.size > _MOST_TEST_NUMBERS:
        raise InputError(f"test.goals may hold {_MOST_TEST_NUMBERS:,} numbers, not {goals.size:,}")
    return goals.tolist()


@cache
def _arm_tests(preset: Preset) -> Any:
    return Arm(preset).test_goals().tolist()
