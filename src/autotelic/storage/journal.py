"""Files of JSON lines that only grow. A line counts once it has its end."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any


def append(path: Path, records: Iterable[Any]) -> int:
    """Add lines, see them onto the disk, and return the file's new length."""
    with path.open("ab") as file:
        file.write("".join(f"{json.dumps(record)}\n" for record in records).encode())
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


def lines(path: Path, start: int = 0) -> Iterator[bytes]:
    """Yield the whole lines from a byte on."""
    if path.exists():
        with path.open("rb") as file:
            file.seek(start)
            yield from (line for line in file if line.endswith(b"\n"))


def read(path: Path) -> Iterator[Any]:
    """Yield the record on each line."""
    return map(json.loads, lines(path))


def mend(path: Path, length: int | None = None) -> None:
    """Make the file if need be, and cut it to a length, or else to its whole lines."""
    path.touch()
    os.truncate(
        path, sum(map(len, lines(path))) if length is None else min(length, path.stat().st_size)
    )
