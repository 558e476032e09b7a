"""Finds in the formats of the programs that run them."""

import json
from collections.abc import Sequence

from autotelic.errors import InputError
from autotelic.measures.species import travellers
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import automaton_of
from autotelic.worlds.automata.life import to_rle
from autotelic.worlds.automata.settings import rule_name
from autotelic.worlds.lenia import Lenia
from autotelic.worlds.lenia.creatures import Creature
from autotelic.worlds.torus import cropped

_RECIPES = {".json": "lenia", ".rle": "life"}


def finds(run: StoredRun, wanted: Sequence[str], suffix: str) -> str:
    """Return these rows' last states: Lenia's as Chan's `.json`, or one of Life's as `.rle`."""
    if (recipe := run.settings["recipe"]) != _RECIPES[suffix]:
        raise InputError(
            f"--out may end in .json for a lenia run, or .rle for life, and this is one of "
            f"{recipe}. Any run makes a .csv or a .parquet"
        )
    world = automaton_of(run)
    rows = [] if list(wanted) == ["travellers"] else [run.row(row) for row in wanted]
    if not isinstance(world, Lenia):
        if len(rows) != 1:
            raise InputError(f"an .rle file holds one row, not {len(rows)}")
        return to_rle(run["observation"][rows[0]], rule_name(int(run["params/rule"][rows[0]])))
    rows = rows or [species[0] for species in travellers(run).species]
    if not rows:
        raise InputError(f"{run.folder.path} has no lasting travellers: name the rows to export")
    entries = [_creature(run, world, row).entry(f"AT{row}") for row in rows]
    return json.dumps(entries, indent=1) + "\n"


def _creature(run: StoredRun, world: Lenia, row: int) -> Creature:
    cells = cropped(run["observation"][row])
    if not cells.size:
        raise InputError(f"row {row} is empty")
    rule = world.rule(run.records("params", world.schema.params, row, row + 1)[0])
    return Creature(f"{run.folder.path.name} row {row}", rule, cells)
