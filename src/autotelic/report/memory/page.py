"""The report of a memory run."""

from collections import Counter
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from autotelic.report.html import write_page
from autotelic.storage import memory
from autotelic.storage.reader import StoredRun

_SCENES, _SOURCES = 48, 30


def write_report(run: StoredRun) -> Path:
    """Write what a run has learned, and return where that is."""
    run.verify()
    sources, scenes = [], []
    if run.count:
        held = memory.read(run, ("names", "sources", "picture_items"))
        first, items = run.count - len(held["sources"]), held["picture_items"]
        for source, count in Counter(held["sources"].tolist()).most_common(_SOURCES):
            rows = first + np.flatnonzero(held["sources"] == source)
            sources.append((held["names"][source], count, run["text"][rows[count // 2]]))
        for row in (first + items[:: 1 + len(items) // _SCENES]).tolist():
            Image.fromarray(run["picture"][row]).save(png := BytesIO(), "png")
            scenes.append((png.getvalue(), run["text"][row], run["origin"][row]))
    return write_page(run.folder, "memory.html", run=run, sources=sources, scenes=scenes)
