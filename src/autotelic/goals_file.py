"""Reading a table of goals, as people type it and as spreadsheets save it."""

import csv
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.files import read_text

_MEGABYTES = 64
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_MEANT_AS_NUMBER = re.compile(rf"{_NUMBER.pattern}|#[A-Z/0]+[!?]|#?n/?a|nan|-?inf|null", re.I)
_SUMMARY = re.compile(r"(grand |sub)?(totals?|sum|mean|average):?", re.I)
Line = tuple[int, list[str]]


def read_goals(path: Path, names: Sequence[str]) -> NDArray[np.float64]:
    """Return the goals in a file, shape (n, len(names)).

    Columns are found by these names if a header has them all, and else taken in order.
    """
    lines = _lines(_text(path), len(names), path)
    start = next((i for i, (_, cells) in enumerate(lines) if _is_data(cells, len(names))), None)
    if start is None:
        raise InputError(f"{path} has no line of {len(names)} numbers ({', '.join(names)})")
    above = [cells for _, cells in lines[:start]]
    header = next((cells for cells in reversed(above) if _find(names, cells)), None)
    if not header and above:
        _refuse_misplaced(path, above[-1], names)
    # Titles and units are passed over, but a faulty first goal must not pass for one.
    while above and above[-1] != header and _meant_as_goal(above[-1], bool(header)):
        above.pop()
    rows = [line for line in lines[len(above) :] if line[1] != header]
    if header:
        columns, width = _find(names, header), len(header)
    else:
        columns = sorted({i for _, cells in rows for i, cell in enumerate(cells) if cell})
        width = columns[-1] + 1
        if len(columns) != len(names):
            raise InputError(
                f"{path} has {len(columns)} columns, and a goal has {len(names)}: "
                f"name them {', '.join(names)} in a header"
            )
    _require_one_decimal_mark(path, rows, columns)
    return np.array([_goal(path, line, columns, width) for line in rows])


def _find(names: Sequence[str], cells: list[str]) -> list[int]:
    """Return the column of each name, if this header has each once, perhaps with a (unit)."""
    for plain in (str, _plain):
        header = list(map(plain, cells))
        found = {header.index(name): 0 for name in map(plain, names) if header.count(name) == 1}
        if len(found) == len(names):
            return list(found)
    return []


def _refuse_misplaced(path: Path, cells: list[str], names: Sequence[str]) -> None:
    """Columns are taken in order, unless the header hints that this would be wrong."""
    for place, cell in enumerate(filter(None, cells)):
        words = {_plain(cell), *re.split(r"[\W_]+", _plain(cell))}
        meant = [i for i, name in enumerate(names) if _plain(name) in words]
        if len(meant) == 1 and meant != [place]:
            raise InputError(
                f"{path} has the column {cell!r} out of place: name them {', '.join(names)}"
            )


def _meant_as_goal(cells: list[str], below_header: bool) -> bool:
    if below_header:  # A unit has no digit, but for a power at its end.
        cells = [*cells, *(re.sub(r"\D", "", re.sub(r"(?<=[a-z])\^?-?\d\b", "", c)) for c in cells)]
    return any(map(_MEANT_AS_NUMBER.fullmatch, cells))


def _plain(name: str) -> str:
    return re.sub(r"^#|[(\[].*", "", name).rstrip().casefold()


def _text(path: Path) -> str:
    text = normalize("NFKC", read_text(path, _MEGABYTES))
    return re.sub(r"(?m)^# +", "#", text).replace("\N{MINUS SIGN}", "-")


def _lines(text: str, axes: int, path: Path) -> list[Line]:
    """Split with the delimiter that gives the most numbers in the first lines that have enough."""

    def split(part: str, delimiter: str) -> list[Line]:
        reader = csv.reader(io.StringIO(part), delimiter=delimiter, skipinitialspace=True)
        lines = ((reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
        return [line for line in lines if any(line[1])]

    def fit(delimiter: str) -> int:
        return sum(_is_data(cells, axes) for _, cells in split(text[: 2**18], delimiter))

    try:
        return split(text, max("\t;,| ", key=fit))
    except csv.Error as error:
        raise InputError(f"{path} is not CSV: {error}") from None


def _is_data(cells: list[str], axes: int) -> bool:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) >= axes


def _require_one_decimal_mark(path: Path, rows: list[Line], columns: list[int]) -> None:
    """Refuse commas that could be separating thousands."""
    cells = [(n, row[i]) for n, row in rows for i in columns if i < len(row)]
    commas = [(number, cell) for number, cell in cells if "," in cell]
    grouped = all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for _, cell in commas)
    if commas and (grouped or any("." in cell for _, cell in cells)):
        raise InputError(
            f"{path}, line {commas[0][0]}: the comma in {commas[0][1][:40]!r} is ambiguous. "
            "Write decimal points, and no thousands separators"
        )


def _goal(path: Path, line: Line, columns: list[int], width: int) -> list[float]:
    number, cells = line
    if any(cells[width:]):
        raise InputError(f"{path}, line {number}: there are more cells than the header has")
    if _SUMMARY.fullmatch(cells[0]):
        raise InputError(f"{path}, line {number}: {cells[0]!r} is no goal: delete or rename it")
    goal = []
    for column in columns:
        cell = cells[column] if column < len(cells) else ""
        if not cell:
            raise InputError(f"{path}, line {number}: there is no number in column {column + 1}")
        value = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
        if not math.isfinite(value):
            raise InputError(f"{path}, line {number}: {cell[:40]!r} is not a finite number")
        goal.append(value)
    return goal
