"""Tables that give pictures their captions."""

import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from autotelic.errors import InputError
from autotelic.worlds.footage.stills import SUFFIXES
from autotelic.worlds.footage.texts import read_text

_HEADINGS = ("caption", "text", "description", "label", "title", "comment")
_Row = tuple[int, list[str]]


def is_table(path: Path) -> bool:
    """Whether a file may list captions."""
    return path.suffix.lower() in (".csv", ".tsv", ".jsonl") or path.name.lower() == "captions.txt"


def read_captions(path: Path, pictures: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yield the picture and the caption of each row. Rows above the first picture are headings."""
    names = {_key(name): x for x in pictures for name in (x.stem, x.name)}
    for x in pictures:
        names |= {_key(str(x.relative_to(path.parent))): x} if path.parent in x.parents else {}
    delimiter, rows = _rows(path, names)
    above: list[list[str]] = []
    column = None
    for line, cells in rows:
        at = _naming(cells, names)
        if at is None:
            if lost := [cell for cell in cells if cell.lower().endswith(SUFFIXES)]:
                raise InputError(f"{path}, line {line}: there is no picture {lost[0]}")
            above.append([cell.strip().lower() for cell in cells])
            continue
        column = _column(above, cells, at) if column is None else column
        # A caption in the last column may hold the delimiter without being quoted.
        last = not above or column >= len(above[-1]) - 1
        caption = delimiter.join(cells[column : None if last and column > at else column + 1])
        if caption := caption.strip(f" {delimiter}"):
            yield names[_key(cells[at])], caption


def _key(name: str) -> str:
    return normalize("NFC", name).strip().lower().replace("\\", "/").removeprefix("./")


def _naming(cells: list[str], names: dict[str, Path]) -> int | None:
    """Return the cell that names a picture. A whole file name is surer than a stem."""
    found = [i for i, cell in enumerate(cells) if _key(cell) in names]
    return min(found, key=lambda i: not _key(cells[i]).endswith(SUFFIXES), default=None)


def _column(above: list[list[str]], cells: list[str], at: int) -> int:
    """The captions are under a heading that says so, or else the longest cell is one."""
    for heading in _HEADINGS:
        for header in reversed(above):
            if found := [i for i, cell in enumerate(header) if i != at and cell == heading]:
                return found[0]
    others = [i for i, cell in enumerate(cells) if i != at and any(map(str.isalpha, cell))]
    if not above and others:
        return next((i for i in others if i > at), others[0])
    return max(others, key=lambda i: len(cells[i]), default=at + 1)


def _rows(path: Path, names: dict[str, Path]) -> tuple[str, list[_Row]]:
    """Split with the delimiter under which the most rows name a picture."""
    text = read_text(path)

    def split(delimiter: str) -> tuple[str, list[_Row]]:
        quoting: Any = csv.QUOTE_NONE if delimiter == " " else csv.QUOTE_MINIMAL
        reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, quoting=quoting)
        return delimiter, [(reader.line_num, cells) for cells in reader if any(cells)]

    def named(table: tuple[str, list[_Row]]) -> int:
        return sum(len(cells) > 1 and _naming(cells, names) is not None for _, cells in table[1])

    try:
        if path.suffix.lower() != ".jsonl":
            return max(map(split, "\t;,|: "), key=named)
        lines = enumerate(text.split("\n"), 1)
        records = [(n, dict(json.loads(line))) for n, line in lines if line.strip()]
    except (csv.Error, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} can't be read as a table of captions: {error}") from None
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    return "\t", [(0, keys), *((n, [str(x.get(key) or "") for key in keys]) for n, x in records)]
