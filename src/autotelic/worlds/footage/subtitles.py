"""Subtitle files."""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pysubs2

from autotelic.errors import InputError
from autotelic.files import read_text
from autotelic.worlds.footage import MEGABYTES
from autotelic.worlds.footage.texts import pieces

SUFFIXES = (".srt", ".vtt", ".srt.gz", ".vtt.gz")
_LONGEST_LINE = 10_000
_TIME = r"(?:(\d{1,4}):)?(\d{1,2}): ?(\d{1,2})(?:[.,:] ?(\d{1,3}))?"
_TIMES = re.compile(rf"(?:\d+ )?{_TIME}\s*[-\u2013\u2014]+ ?>\s*{_TIME}(?:\s.*)?")
_MEANT_AS_TIMES = re.compile(r"\S*:\d\S* *-->|.*--> *\d+:\d")


class Cue(NamedTuple):
    """A line of a film, with its times in seconds."""

    text: str
    start: float
    end: float


def read_cues(path: Path) -> list[Cue]:
    """Return the lines of an SRT or VTT file in order of time, without their tags."""
    lines = read_text(path, MEGABYTES).replace("\ufeff", "").split("\n")
    text = "\n".join(_tidy(line.strip(), path, number) for number, line in enumerate(lines, 1))
    kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    if kind == "vtt":  # An empty cue would take the note or the name that follows for its words.
        text = re.sub(r"(?m)^[\d:.]+ --> .*\n(?=\n)", "\\g<0>-\n", text)
    try:
        events = pysubs2.SSAFile.from_string(text, kind)
    except ValueError:
        raise InputError(f"{path} has a line of times that is damaged") from None
    for event in events if kind == "srt" else ():  # It has no notes, so an empty line ends nothing.
        event.text = event.text.replace(r"\N", " ")
    if not (cues := cues_of(events)):
        raise InputError(f"{path} holds no subtitles: no times such as 00:01:02,500 --> have words")
    return cues


def _tidy(line: str, path: Path, number: int) -> str:
    """Write times in full. The parser would take any others for words of the cue before."""
    if len(line) > _LONGEST_LINE:
        raise InputError(f"{path}, line {number} is past the limit of {_LONGEST_LINE:,} characters")
    if times := _TIMES.fullmatch(line):
        return "{:0>2}:{:0>2}:{:0>2}.{:0<3} --> {:0>2}:{:0>2}:{:0>2}.{:0<3}".format(
            *times.groups("")
        )
    if _MEANT_AS_TIMES.match(line):
        raise InputError(
            f"{path}, line {number}: {line[:60]!r} should be like 00:01:02,500 --> 00:01:04,000"
        )
    return re.sub(r"<[\d:.]+>", "", line)  # The time of a word would be taken for that of a cue.


def cues_of(events: Iterable[pysubs2.SSAEvent]) -> list[Cue]:
    """Return the events that have words. What follows an empty line is a note, or the next name."""
    cues = []
    for event in sorted(events):
        text = html.unescape(event.plaintext.partition("\n\n")[0])
        times = event.start / 1000, max(event.start, event.end) / 1000
        cues += [Cue(piece, *times) for piece in pieces(" ".join(text.split()))]
    return cues
