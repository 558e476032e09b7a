"""Tables that give pictures their captions."""

import csv
import io
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unicodedata import normalize

from autotelic.errors import InputError
from autotelic.worlds.footage.stills import SUFFIXES
from autotelic.worlds.footage.texts import read_text

_HEADINGS = ("caption", "text", "description", "label", "title", "comment")
_TABLES = ("captions.txt", "captions.json", "metadata.json")
_Names = dict[str, list[Path]]
_Row = tuple[int, list[str]]


def is_table(path: Path) -> bool:
    """Whether a file may list captions."""
    return path.suffix.lower() in (".csv", ".tsv", ".jsonl") or path.name.lower() in _TABLES


def read_captions(path: Path, pictures: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yield the picture and the caption of each row. Rows above the first picture are headings."""
    names = _names(path.parent, pictures)
    delimiter, rows = _rows(path, names)
    above: list[list[str]] = []
    column = None
    for line, cells in rows:
        at = _naming(cells, names)
        if at is None:
            if lost := [cell for cell in cells if _key(cell).endswith(SUFFIXES)]:
                raise InputError(f"{path}, line {line}: there is no picture {lost[0]}")
            above.append([cell.strip().lower() for cell in cells])
            continue
        column = _column(above, cells, at) if column is None else column
        # A caption in the last column may hold the delimiter without being quoted.
        last = not above or column >= len(above[-1]) - 1
        caption = delimiter.join(cells[column : None if last and column > at else column + 1])
        if caption := caption.strip(f" {delimiter}"):
            picture, *others = names[_key(cells[at])]
            if others:
                raise InputError(
                    f"{path}, line {line}: {cells[at]} may be {picture} or {others[0]}: "
                    "give its path from the table's folder"
                )
            yield picture, caption


def _names(folder: Path, pictures: list[Path]) -> _Names:
    """Return the pictures that each name may mean, for a table in this folder.

    A path from there is surest. Then comes any end of a path, of a picture below it or of another.
    """
    exact, below, elsewhere = (defaultdict[str, list[Path]](list) for _ in range(3))
    for picture in pictures:
        parts, ends = picture.absolute().parts, below if folder in picture.parents else elsewhere
        for name in (os.path.relpath(picture, folder), os.path.join(*parts)):
            exact[_key(name)].append(picture)
        for name in (picture.stem, *("/".join(parts[i:]) for i in range(1, len(parts)))):
            ends[_key(name)].append(picture)
    return {**elsewhere, **below, **exact}


def _key(name: str) -> str:
    name = re.sub(r"(\.\w+)#\d+$", r"\1", name.strip())  # Flickr's lists number the captions.
    return normalize("NFC", name).lower().replace("\\", "/").removeprefix("./")


def _naming(cells: list[str], names: _Names) -> int | None:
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


def _rows(path: Path, names: _Names) -> tuple[str, list[_Row]]:
    """Split with the delimiter under which the most rows name a picture."""
    text = read_text(path)

    def split(delimiter: str) -> tuple[str, list[_Row]]:
        quoting: Any = csv.QUOTE_NONE if delimiter == " " else csv.QUOTE_MINIMAL
        reader = csv.reader(io.StringIO(text, None), delimiter=delimiter, quoting=quoting)
        return delimiter, [(reader.line_num, cells) for cells in reader if any(cells)]

    def named(table: tuple[str, list[_Row]]) -> int:
        return sum(len(cells) > 1 and _naming(cells, names) is not None for _, cells in table[1])

    try:
        if path.suffix.lower() not in (".json", ".jsonl"):
            return max(map(split, "\t;,|: "), key=named)
        records = _records(text, path.suffix.lower() == ".jsonl")
    except (csv.Error, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} can't be read as a table of captions: {error}") from None
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    rows = [(0, keys)]
    for line, record in records:
        texts = next((record[x] for x in _HEADINGS if isinstance(record.get(x), list)), None)
        for one in [None] if texts is None else texts:
            cells = (one if texts and record.get(x) is texts else record.get(x) for x in keys)
            # JSON may hold half of a surrogate pair, which can't be stored.
            rows.append((line, [str(x or "").encode(errors="ignore").decode() for x in cells]))
    return "\t", rows


def _records(text: str, lines: bool) -> list[tuple[int, dict[str, Any]]]:
    """JSON has a record on each line, or a list of them, or the captions by their files' names."""
    if lines:
        return [(n, dict(json.loads(x))) for n, x in enumerate(text.split("\n"), 1) if x.strip()]
    whole = json.loads(text)
    if isinstance(whole, dict):
        whole = [
            {"file": name, **(x if isinstance(x, dict) else {"caption": x})}
            for name, x in whole.items()
        ]
    return list(enumerate(map(dict, whole), 1))
