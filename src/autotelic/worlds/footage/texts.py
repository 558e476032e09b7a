"""Text files, as sentences."""

import gzip
import re
import zlib
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import regex
from charset_normalizer import from_bytes

from autotelic.errors import InputError
from autotelic.worlds.footage import words

_LARGEST = 256 * 2**20
_CLOSERS = r"""["'\p{Pf}\p{Pe}_*]*"""
_TITLES = r"Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|Prof|Rev|St|Capt|Col|Gen|Lt|Sgt|Jr|Sr|vs|e\.g|i\.e"
_BREAK = regex.compile(
    rf"[.!?…؟।](?<!\b(?:{_TITLES}|(?!I\b)\p{{Lu}})\.){_CLOSERS}\s+(?![\s\p{{Ll}}])"
    rf"|[。\uff01\uff1f]+{_CLOSERS}"
)
_STOP = regex.compile(r"[.!?…؟।。\uff01\uff1f]")
_ENDS = regex.compile(rf"(?r){_STOP.pattern}{_CLOSERS}$")
_WORDLY = re.compile(r"[A-Za-z0-9]")


def read_text(path: Path) -> str:
    """Return a file that is UTF-8, UTF-16 or Windows-1252, and may be gzipped."""
    zipped = path.suffix.lower() == ".gz"
    try:
        if path.stat().st_size > _LARGEST:
            raise _too_large(path)
        with (gzip.open if zipped else open)(path, "rb") as file:
            content = file.read(_LARGEST + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(
            f"{path} can't be read: {getattr(error, 'strerror', '') or error}"
        ) from None
    if len(content) > _LARGEST:
        raise _too_large(path)
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not text: save it as UTF-8")
    return str(text)


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} is past the limit of 256 MB of text in one file: split it")


def sentences(text: str) -> Iterator[str]:
    """Yield the sentences of prose, or of a list that has one on each line."""
    for paragraph in re.split(r"\n\s*\n", "\n".join(text.splitlines())):
        lines = [line.strip() for line in paragraph.strip().split("\n")]
        if _STOP.search(paragraph):
            unwrapped = (" " if _wrapped(lines) else "\n").join(lines)
            lines = _BREAK.sub("\\g<0>\n", unwrapped).split("\n")
        for line in lines:
            yield from pieces(line.strip())


def pieces(sentence: str) -> list[str]:
    """Return a sentence; or nothing if it has no word; or its parts, if it is too long."""
    if sentence.isascii() and len(sentence) <= 2 * words.LONGEST:
        return [sentence] if _WORDLY.search(sentence) else []
    found = words.split(sentence)
    if 0 < len(found) <= words.LONGEST:
        return [sentence]
    return [words.join(found[i : i + words.LONGEST]) for i in range(0, len(found), words.LONGEST)]


def _wrapped(lines: list[str]) -> bool:
    """Lines were broken to a width if many stop in mid-sentence, and nearly all those are full."""
    width = max(map(len, lines))
    full = [
        len(line) + len(after.partition(" ")[0]) >= 0.85 * width
        for line, after in pairwise(lines)
        if not _ENDS.search(line)
    ]
    closed = not lines[-1][-1].isalnum()
    return closed and width >= 30 and sum(full) > 0.8 * len(full) >= 0.3 * (len(lines) - 1)
