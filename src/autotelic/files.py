"""Listing a user's folder, and reading a file as bytes or as text, up to a limit."""

import gzip
import logging
import os
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path

from autotelic.errors import InputError

RUN_MARKS = "history.zarr", "comparison.json"
_ENVIRONMENT_MARKS = "pyvenv.cfg", "conda-meta"
_LEFT_OUT = re.compile(r"\..*|__pycache__|mlruns|mlflow\.db.*", re.S)
_ENCODINGS = ("utf-8", "windows-1252", "utf-16le", "utf-16be")
_GARBLED = re.compile("Ã[\xa0-\xbf]|â€")  # How accents and quotes in UTF-8 look in Windows-1252.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # What it warns of is refused here.


def walk(folder: Path) -> Iterator[Path]:
    """Yield the files in and below a folder, through links too.

    Hidden files, runs, MLflow's files and Python's environments within it are left out.
    """
    visited = set[str]()
    for parent, folders, names in os.walk(folder, onerror=_unreadable, followlinks=True):
        marked = {*folders, *names} & {*RUN_MARKS, *_ENVIRONMENT_MARKS}
        if (real := os.path.realpath(parent)) in visited or (marked and visited):
            folders[:] = names[:] = []
        visited.add(real)
        folders[:] = sorted(name for name in folders if not _LEFT_OUT.fullmatch(name))
        files = (Path(parent, name) for name in names if not _LEFT_OUT.fullmatch(name))
        yield from filter(os.path.isfile, files)


def _unreadable(error: OSError) -> None:
    print(f"{error.filename} is left out: {error.strerror}", file=sys.stderr)


def read_bytes(path: Path, megabytes: int) -> bytes:
    """Return what a file or a pipe holds, unpacked if its name ends in `.gz`."""
    content, limit = bytearray(), megabytes * 2**20
    try:
        size = path.stat().st_size
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            while size <= limit and (block := file.read(2**20)):
                content += block
                size = len(content)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", "") or error
        raise InputError(f"{path} can't be read: {reason}") from None
    if size > limit:
        raise InputError(f"{path} is past the limit of {megabytes} MB for such a file")
    return bytes(content)


def read_text(path: Path, megabytes: int) -> str:
    """Return a file that is UTF-8, UTF-16 or Windows-1252, with `\\n` at the ends of its lines."""
    from bs4 import UnicodeDammit

    content = read_bytes(path, megabytes)
    if content.startswith(b"PK\x03\x04"):
        raise InputError(f"{path} is a workbook, document or archive: save it as CSV or plain text")
    decoded = UnicodeDammit(content, user_encodings=_ENCODINGS[:2])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding
    guessed = encoding not in _ENCODINGS or decoded.contains_replacement_characters
    if text and (guessed or "\0" in text):
        raise InputError(f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    if encoding == "windows-1252":
        if _GARBLED.search(text):
            raise InputError(f"{path} is UTF-8 only in part: save all of it as UTF-8")
        print(f"{path} is not UTF-8, and is read as Windows-1252.", file=sys.stderr)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
