"""Text, as sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import fmean

import regex

from autotelic.worlds.footage import words

_CLOSERS = r"""["'\p{Pf}\p{Pe}_*]*"""
_TITLES = r"Mr|Mrs|Ms|Messrs|Mme|Mlle|Dr|Prof|Rev|St|Capt|Col|Gen|Lt|Sgt|Jr|Sr|vs|e\.g|i\.e"
_BREAK = regex.compile(
    rf"[.!?…؟।](?<!\b(?:{_TITLES}|(?!I\b)\p{{Lu}})\.)"
    rf"(?<!\b\p{{Lu}}\p{{Ll}}{{1,3}}\.(?=\s+\d))"  # Such as No. 7, or Jan. 3.
    rf"{_CLOSERS}\s+(?![\s\p{{Ll}}])"
    rf"|[。\uff01\uff1f]+{_CLOSERS}"
)
_STOP = regex.compile(r"[.!?…؟।。\uff01\uff1f]")
_ENDS = regex.compile(rf"(?r){_STOP.pattern}{_CLOSERS}$")
_WORDLY = re.compile(r"[A-Za-z0-9]")


def sentences(text: str) -> Iterator[str]:
    """Yield the sentences of prose, or of a list that has one on each line."""
    for paragraph in re.split(r"\n\s*\n", "\n".join(text.splitlines())):
        lines = [line.strip() for line in paragraph.strip().split("\n")]
        if _STOP.search(paragraph):
            unwrapped = _unwrapped(lines) if _wrapped(lines) else "\n".join(lines)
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
    """Lines were broken if many stop in mid-sentence, and those are full or run on in lower case.

    A list has lines of any length, which all start alike.
    """
    width = max(map(len, lines))
    broken = [pair for pair in pairwise(lines) if not _ENDS.search(pair[0])]
    broken = broken[1:] if broken and _is_heading(*broken[0], width) else broken
    if width < 30 or not broken or len(broken) < 0.3 * (len(lines) - 1):
        return False
    fills = [(len(line) + len(after.partition(" ")[0])) / width for line, after in broken]
    closed, mixed = not lines[-1][-1].isalnum(), any(map(_BREAK.search, lines))
    runs_on = fmean(_starts(after).islower() for _, after in broken)
    if _starts(lines[0]).isupper() and runs_on >= 0.5 and (closed or mixed):
        return fmean(fill >= 0.6 for fill in fills) > 2 / 3
    alike = all(_starts(x).islower() for x in lines) or all(_starts(x).isupper() for x in lines)
    if alike and len(broken) > 1 and not mixed:
        return False
    return closed and fmean(fill >= 0.85 for fill in fills) > 0.8


def _unwrapped(lines: list[str]) -> str:
    width, text = max(map(len, lines)), lines[:1]
    for line, after in pairwise(lines):
        text += ["\n" if _is_heading(line, after, width) else " ", after]
    return "".join(text)


def _is_heading(line: str, after: str, width: int) -> bool:
    return len(line) < width / 2 and line[-1].isalnum() and _starts(after).isupper()


def _starts(line: str) -> str:
    return next(filter(str.isalnum, line), "")
