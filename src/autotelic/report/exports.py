"""Writing a run as a table, and its finds in the formats of other programs."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from autotelic.errors import InputError
from autotelic.report.spreadsheets import as_csv
from autotelic.storage.durable import replace_file
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun


def export(run: StoredRun, wanted: Sequence[str], out: Path | None) -> Place:
    """Write these rows in the format that the name of `out` asks for, and return where."""
    suffix = out.suffix.lower() if out else ".csv"
    if suffix in (".csv", ".parquet"):
        content = _table(run, wanted, suffix)
    elif suffix in (".json", ".rle"):
        from autotelic.report.finds import finds

        content = finds(run, wanted, suffix).encode()
    else:
        raise InputError(f"--out must end in .csv, .parquet, .json or .rle, not {out and out.name}")
    if not out:
        replace_file(usual := run.folder.report.with_name("table.csv"), content)
        return usual
    try:
        with out.open("xb") as file:  # It could be the user's own animals.json.
            file.write(content)
    except OSError as error:
        raise InputError(f"--out {out} can't be made: {error.strerror}") from None
    return out


def _table(run: StoredRun, wanted: Sequence[str], suffix: str) -> bytes:
    rows = [] if list(wanted) == ["travellers"] else [run.row(row) for row in wanted]
    if wanted and not rows and "traveller" not in run:
        raise InputError(f"a run of {run.settings['recipe']} has no travellers")
    from autotelic.storage.table import table

    frame = table(run)
    if wanted:
        frame = frame[frame["row"].isin(rows) if rows else frame["traveller"]]
    if suffix == ".parquet":
        return frame.to_parquet(index=False)
    lines = zip(*(frame[name].to_numpy() for name in frame), strict=True)
    return as_csv(chain([frame.columns], lines)).encode()
