"""What a source holds that a run has yet to learn."""

from collections import Counter
from pathlib import Path

from autotelic.recipes import MemoryConfig
from autotelic.storage.reader import StoredRun, names_a_run, open_run
from autotelic.studies.remembering.observations import run_items
from autotelic.worlds.footage.folders import read_items
from autotelic.worlds.footage.items import Item
from autotelic.worlds.footage.shapes import shape_items


def unlearned(config: MemoryConfig, run: StoredRun | None) -> list[Item]:
    """Return the source's items, less one for each row of the history that is the same.

    So resuming needs no record of how far it got, and a source that has grown adds what is new.
    """
    if not (source := config.memory.source):
        items = shape_items(config.seed)
    else:
        items = run_items(open_run(source)) if names_a_run(source) else read_items(Path(source))
    if run is None or not run.count:
        return items
    names = "text", "source", "origin", "fingerprint"
    known = Counter(map(_key, *(run[name][:].tolist() for name in names)))
    fresh = []
    for item in items:
        if known[key := _key(item.text, item.source, item.origin, item.fingerprint)]:
            known[key] -= 1
        else:
            fresh.append(item)
    return fresh


def _key(text: str, source: str, origin: str, fingerprint: str) -> object:
    return fingerprint or (text, source, origin)
