"""Writing finds in the formats of other programs."""

import json
from collections.abc import Sequence
from pathlib import Path

from autotelic import config as configuration
from autotelic.errors import InputError
from autotelic.measures.species import travellers
from autotelic.recipes.worlds import automaton
from autotelic.storage.reader import StoredRun
from autotelic.worlds.automata.life import Life, to_rle
from autotelic.worlds.automata.settings import rule_name
from autotelic.worlds.lenia import Lenia
from autotelic.worlds.lenia.creatures import Creature
from autotelic.worlds.torus import cropped


def export(run: StoredRun, wanted: Sequence[str], out: Path) -> None:
    """Write these rows' last states: Lenia's as Chan's `.json`, or one of Life's as `.rle`."""
    if run.settings["recipe"] not in ("lenia", "life"):
        raise InputError(f"export takes a run of lenia or life, not of {run.settings['recipe']}")
    world = automaton(configuration.restore(run.settings))
    rows = [] if list(wanted) == ["travellers"] else [run.row(row) for row in wanted]
    if isinstance(world, Lenia) and out.suffix.lower() == ".json":
        rows = rows or [species[0] for species in travellers(run).species]
        if not rows:
            raise InputError(
                f"{run.folder.path} has no lasting travellers: name the rows to export"
            )
        entries = [_creature(run, world, row).entry(f"AT{row}") for row in rows]
        text = json.dumps(entries, indent=1) + "\n"
    elif isinstance(world, Life) and out.suffix.lower() == ".rle":
        if len(rows) != 1:
            raise InputError(f"an .rle file holds one row, not {len(rows)}")
        text = to_rle(run["observation"][rows[0]], rule_name(int(run["params/rule"][rows[0]])))
    else:
        raise InputError(
            f"--out must end in .json for a lenia run, or .rle for life, not {out.name}"
        )
    try:
        with out.open("x") as file:  # It could be the user's own animals.json.
            file.write(text)
    except OSError as error:
        raise InputError(f"--out {out} can't be made: {error.strerror}") from None


def _creature(run: StoredRun, world: Lenia, row: int) -> Creature:
    cells = cropped(run["observation"][row])
    if not cells.size:
        raise InputError(f"row {row} is empty")
    rule = world.rule(run.records("params", world.schema.params, row, row + 1)[0])
    return Creature(f"{run.folder.path.name} row {row}", rule, cells)
