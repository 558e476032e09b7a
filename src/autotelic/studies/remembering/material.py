"""What a source holds that a run has yet to learn."""

from collections import Counter
from pathlib import Path

from autotelic.recipes import MemoryConfig
from autotelic.storage.reader import StoredRun, open_run
from autotelic.studies.remembering.observations import ROW, run_items
from autotelic.worlds.footage.folders import read_items
from autotelic.worlds.footage.items import Item
from autotelic.worlds.footage.shapes import shape_items


def unlearned(config: MemoryConfig, run: StoredRun | None) -> list[Item]:
    """Return the source's items, less one for each row of the history that is the same.

    So resuming needs no record of how far it got, and a source that has grown adds what is new.
    """
    source = Path(config.memory.source)
    if not config.memory.source:
        items = shape_items(config.seed)
    else:
        items = (
            run_items(open_run(source))
            if (source / "history.zarr").exists()
            else read_items(source)
        )
    if run is None or not run.count:
        return items
    known = Counter(map(_key, *(run[name][:].tolist() for name in ("text", "source", "origin"))))
    fresh = []
    for item in items:
        if known[key := _key(item.text, item.source, item.origin)]:
            known[key] -= 1
        else:
            fresh.append(item)
    return fresh


def _key(text: str, source: str, origin: str) -> tuple[str, str, str]:
    """The caption of a run's row can change as that run grows."""
    from_run = origin.startswith(ROW) and origin.removeprefix(ROW).isdigit()
    return "" if from_run else text, source, origin
