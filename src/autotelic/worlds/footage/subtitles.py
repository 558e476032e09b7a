"""Subtitle files."""

import html
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import pysubs2

from autotelic.errors import InputError
from autotelic.worlds.footage.texts import pieces, read_text

SUFFIXES = (".srt", ".vtt", ".srt.gz", ".vtt.gz")


class Cue(NamedTuple):
    """A line of a film, with its times in seconds."""

    text: str
    start: float
    end: float


def read_cues(path: Path) -> list[Cue]:
    """Return the lines of an SRT or VTT file in order of time, without their tags."""
    text = "\n".join(line.strip() for line in read_text(path).splitlines())
    text = re.sub(r"<[\d:.]+>", "", text)  # The time of a word would be taken for that of a cue.
    kind = "vtt" if text.lstrip().startswith("WEBVTT") else "srt"
    if kind == "vtt":  # An empty cue would take the note or the name that follows for its words.
        text = re.sub(r"-->.*\n(?=\n)", "\\g<0>-\n", text)
    if not (cues := cues_of(pysubs2.SSAFile.from_string(text, kind))):
        raise InputError(f"{path} holds no subtitles: no times such as 00:01:02,500 --> have words")
    return cues


def cues_of(events: Iterable[pysubs2.SSAEvent]) -> list[Cue]:
    """Return the events that have words. What follows an empty line is a note, or the next name."""
    cues = []
    for event in sorted(events):
        text = html.unescape(event.plaintext.partition("\n\n")[0])
        times = event.start / 1000, max(event.start, event.end) / 1000
        cues += [Cue(piece, *times) for piece in pieces(" ".join(text.split()))]
    return cues
