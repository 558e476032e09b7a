"""Files of JSON lines that only grow. A line counts once it has its end."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from autotelic.storage.places import Place


def append(path: Place, records: Iterable[Any]) -> int:
    """Add lines, see them onto the disk, and return the file's new length."""
    new = "".join(f"{json.dumps(record)}\n" for record in records).encode()
    if not isinstance(path, Path):  # A file in a bucket can only be replaced.
        path.write_bytes(whole := b"".join(lines(path)) + new)
        return len(whole)
    with path.open("ab") as file:
        file.write(new)
        file.flush()
        os.fsync(file.fileno())
        return file.tell()


def lines(path: Place, start: int = 0) -> Iterator[bytes]:
    """Yield the whole lines from a byte on."""
    with suppress(FileNotFoundError):
        if path.stat().st_size > start:
            with path.open("rb") as file:
                file.seek(start)
                yield from (line for line in file if line.endswith(b"\n"))


def read(path: Place) -> Iterator[Any]:
    """Yield the record on each line."""
    return map(json.loads, lines(path))


def mend(path: Place, length: int | None = None) -> None:
    """Make the file if need be, and cut it to a length, or else to its whole lines."""
    if not isinstance(path, Path):
        path.write_bytes(b"".join(lines(path))[:length])
        return
    path.touch()
    os.truncate(
        path, sum(map(len, lines(path))) if length is None else min(length, path.stat().st_size)
    )
