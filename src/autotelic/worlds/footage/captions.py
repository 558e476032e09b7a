"""Tables that give pictures their captions."""

import csv
import io
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any
from unicodedata import normalize

from autotelic.errors import InputError
from autotelic.files import read_text
from autotelic.worlds.footage import MEGABYTES
from autotelic.worlds.pictures import SUFFIXES

_HEADINGS = ("caption", "text", "description", "label", "title", "comment")
_TABLES = ("captions.txt", "captions.json", "metadata.json")
_OF_PICTURES = re.compile(r"caption|label|metadata|annotation|image|img|picture|photo|file")
_MOST_KEYS = 1000
_SAMPLE = 100_000  # Characters by which the delimiter is chosen.
_Names = dict[str, list[Path]]
_Row = tuple[int, list[str]]


def is_table(path: Path) -> bool:
    """Whether a file may list captions."""
    return path.suffix.lower() in (".csv", ".tsv", ".jsonl") or path.name.lower() in _TABLES


def read_captions(path: Path, pictures: list[Path]) -> Iterator[tuple[Path, str]]:
    """Yield the picture and the caption of each row. Rows above the first picture are headings."""
    names = _names(path.parent, pictures)
    delimiter, rows = _rows(path, names)
    at = _naming(rows, names)
    listed = [(line, cells) for line, cells in rows if _key(_cell(cells, at)) in names]
    above = [cells for line, cells in rows[: rows.index(listed[0])]] if listed else []
    if listed and not _is_about_pictures(path, above, [cells[at] for _, cells in listed], at):
        return
    for line, cells in rows:
        for cell in cells[at : at + 1] if listed else cells:
            if _key(cell).endswith(SUFFIXES) and _key(cell) not in names:
                raise InputError(f"{path}, line {line}: there is no picture {cell}")
    column, header = _column(above, listed, at)
    if column is None:
        return
    # A caption in the last column may hold the delimiter without being quoted.
    last = column > at and column >= len(header) - 1
    for line, cells in listed:
        if not last and header and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{path}, line {line} has more cells than the header: put its caption in quotes"
            )
        caption = delimiter.join(cells[column : None if last else column + 1])
        if any(
            _key(x.split(delimiter)[0]) in names for x in caption.split("\n")[1:] if delimiter in x
        ):
            raise InputError(f"{path}: the quotation mark after {cells[at]} is not closed")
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
    name = re.sub(r"(\.\w{3,4})#\d+$", r"\1", name.strip())  # Flickr's lists number the captions.
    return normalize("NFKC", name).lower().replace("\\", "/").removeprefix("./")


def _cell(cells: list[str], column: int) -> str:
    return cells[column] if column < len(cells) else ""


def _naming(rows: list[_Row], names: _Names) -> int:
    """Return the column that names the pictures. Whole file names are surer than stems."""
    whole, any_kind = Counter[int](), Counter[int]()
    for _, cells in rows:
        for column, key in enumerate(map(_key, cells)):
            if key in names:
                any_kind[column] += 1
                whole[column] += key.endswith(SUFFIXES)
    return max(sorted(any_kind), key=lambda column: (whole[column], any_kind[column]), default=0)


def _is_about_pictures(path: Path, above: list[list[str]], listed: list[str], at: int) -> bool:
    """Any table may count 1, 2, 3. So bare numbers need a name or a heading that says so."""
    headings = [
        x for cells in above for i, x in enumerate(cells) if i == at or "aption" in x.lower()
    ]
    return not all(name.strip().isdigit() for name in listed) or any(
        _OF_PICTURES.search(text.lower()) for text in (path.stem, *headings)
    )


def _column(above: list[list[str]], rows: list[_Row], at: int) -> tuple[int | None, list[str]]:
    """Return the captions' column and the header. It is named so, or else has the most letters."""
    for heading, header in product(_HEADINGS, reversed(above)):
        if found := [i for i, x in enumerate(header) if i != at and x.strip().lower() == heading]:
            return found[0], header
    letters = Counter[int]()
    for _, cells in rows:
        letters.update({i: sum(map(str.isalpha, x)) for i, x in enumerate(cells) if i != at})
    wordy = sorted(+letters) or ([*letters] if len(letters) == 1 else [])
    if not above:
        return min(wordy, key=lambda i: i < at, default=None), []
    # A title is no header: it has fewer cells than the rows have.
    header = above[-1] if len(above[-1]) >= min(len(cells) for _, cells in rows) else []
    return max(wordy, key=letters.__getitem__, default=None), header


def _rows(path: Path, names: _Names) -> tuple[str, list[_Row]]:
    """Split with the delimiter under which the most rows name a picture."""
    text = read_text(path, MEGABYTES)

    def split(part: str, delimiter: str) -> list[_Row]:
        quoting: Any = csv.QUOTE_NONE if delimiter == " " else csv.QUOTE_MINIMAL
        # Skipping spaces would run an unquoted caption together, so it needs to be the habit.
        padded = f'{delimiter} "' in text and not re.search(
            rf"[{delimiter}][^\s\d]", text[:_SAMPLE]
        )
        reader = csv.reader(
            io.StringIO(part), delimiter=delimiter, quoting=quoting, skipinitialspace=padded
        )
        return [(reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]

    def named(delimiter: str) -> int:
        rows = split(text[:_SAMPLE], delimiter)
        return sum(len(cells) > 1 and any(_key(x) in names for x in cells) for _, cells in rows)

    try:
        if path.suffix.lower() not in (".json", ".jsonl"):
            delimiter = max("\t;,|: ", key=named)
            return delimiter, split(text, delimiter)
        records = _records(text, path.suffix.lower() == ".jsonl")
    except (csv.Error, ValueError, TypeError, RecursionError) as error:
        raise InputError(f"{path} can't be read as a table of captions: {error}") from None
    keys = list(dict.fromkeys(key for _, record in records for key in record))
    if len(keys) > _MOST_KEYS:
        raise InputError(f"{path} is past the limit of {_MOST_KEYS:,} keys in its records")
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
    if lines and not text.lstrip().startswith("["):
        return [(n, _record(n, x)) for n, x in enumerate(text.split("\n"), 1) if x.strip()]
    whole = json.loads(text)
    if isinstance(whole, dict):
        whole = [
            {"file": name, **(x if isinstance(x, dict) else {"caption": x})}
            for name, x in whole.items()
        ]
    if not isinstance(whole, list) or not all(isinstance(record, dict) for record in whole):
        raise ValueError("it should be a list of objects, or captions by their files' names")
    return list(enumerate(whole, 1))


def _record(number: int, line: str) -> dict[str, Any]:
    try:
        record = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"line {number}, column {error.colno}: {error.msg}") from None
    if not isinstance(record, dict):
        raise ValueError(f"line {number} is not an object")
    return record
