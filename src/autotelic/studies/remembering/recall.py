"""The memory of a stored run. This starts no Ray."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.memory.contents import ARRAYS, Contents
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.learners.memory.settings import MemorySettings
from autotelic.storage import memory
from autotelic.storage.reader import StoredRun, open_run

_CHANGES = ("tuned_edges", "tuned_weights")


class StoredMemory(Hypernetwork):
    """A memory as of a run's last commit. What it learns from now on does not change the run.

    Its scenes are recalled in grey and with their origins, which only the history has.
    """

    def __init__(self, run: StoredRun, **settings: Any) -> None:
        if run.settings.get("recipe") != "memory":
            raise InputError(
                f"{run.folder.path} is not a memory. To make one of it: "
                f"autotelic run memory memory.source={run.folder.path}"
            )
        own = {
            name: run.settings.get(f"memory.{name}", x)
            for name, x in asdict(MemorySettings()).items()
        }
        super().__init__(seed=run.settings["seed"], **(own | settings))
        self.run = run
        if run.count:
            self._load()

    def _load(self) -> None:
        arrays = memory.read(self.run, (*ARRAYS, *_CHANGES))
        self.adopt(Contents.from_arrays(arrays, self.run.count))
        edges, weights = (arrays[name].tolist() for name in _CHANGES)
        self.changes = dict(zip((tuple(x.split(" ")) for x in edges), weights, strict=True))

    def picture(self, row: int) -> NDArray[np.uint8] | None:
        held = super().picture(row)
        return held if held is None or row >= self.run.count else self.run["picture"][row]

    def origin(self, row: int) -> str:
        return str(self.run["origin"][row]) if row < self.run.count else ""

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return all that is stored."""
        edges = np.array([" ".join(edge) for edge in self.changes], "T")
        tuned = edges, np.array(list(self.changes.values()), float)
        return self.contents.arrays() | dict(zip(_CHANGES, tuned, strict=True))


def open_memory(path: str | Path, **settings: Any) -> StoredMemory:
    """Open the memory of a run, perhaps with other `settings`, such as `order=5`.

    Raises:
        InputError: There is no memory run there, or it is damaged.
    """
    return StoredMemory(open_run(path), **settings)
