"""The atlas of a memory run."""

import shlex
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from autotelic.report.formats import lossless
from autotelic.report.html import write_page
from autotelic.report.memory.recall import QUERIES, Examination
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.remembering.recall import StoredMemory

_SCENES, _SOURCES = 48, 30


def write_report(run: StoredRun, out: Path | None = None) -> Place:
    """Write what a run has learned, and return where that is."""
    values = _contents(run, StoredMemory(run)) if run.count else {}
    run.verify()
    return write_page(run.folder, "memory.html", out, run=run, **values)


def _contents(run: StoredRun, memory: StoredMemory) -> dict[str, Any]:
    held, sources = memory.contents, []
    for source, count in Counter(held.sources.tolist()).most_common(_SOURCES):
        rows = held.first + np.flatnonzero(held.sources == source)
        sources.append((held.names[source], f"{count:,}", run["text"][rows[count // 2]]))
    items = held.scenes["picture"].items
    scenes = [
        (lossless(Image.fromarray(run["picture"][row])), run["text"][row], run["origin"][row])
        for row in (held.first + items[:: 1 + len(items) // _SCENES]).tolist()
    ]
    exam = Examination(memory, run.settings["seed"])
    asked = {"exam": exam, "game": exam.game(), "queries": QUERIES, "drawn": _drawn}
    commands = _commands(str(run.folder.path), exam)
    return {"sources": sources, "scenes": scenes, "commands": commands, **asked}


def _commands(path: str, exam: Examination) -> list[str]:
    """Return some ways to ask the memory, with cues that it could answer."""
    cue, sentence = exam.completed[0][:2] if exam.completed else ("a ? sentence", "a sentence")
    asked = [("complete", cue), ("classify", sentence)]
    asked += [("imagine", cue) for cue, answer, _ in exam.imagined if answer is not None][:1]
    asked += [("describe", "YOUR-PICTURE.png")] * bool(exam.described)
    # Without the dashes, a stored text could be taken for an option.
    words = [[what, path, *["--"] * text.startswith("-"), text] for what, text in asked]
    return [shlex.join(["autotelic", "memory", *own]) for own in [*words, ["play", path]]]


def _drawn(dark: NDArray[np.bool_]) -> bytes:
    return lossless(Image.fromarray(~dark))
