"""Reading a stored run, which may still be going. This imports neither Ray nor MLflow."""

import re
import tomllib
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.setting import flatten
from autotelic.storage import checkpoints, lock
from autotelic.storage.columns import split
from autotelic.storage.commit import FORMAT, Commit, Status
from autotelic.storage.committed import Committed
from autotelic.storage.folder import RunFolder
from autotelic.storage.metrics import Curves, read_curves
from autotelic.storage.places import Place, place
from autotelic.storage.stores import named


class StoredRun:
    """A run as of its last commit. `run["params/R"]` is a lazy array with a row an experiment.

    Attributes:
        commit: What that commit recorded.
        attributes: The history's own attributes, which never change.
        writer: The pid and host of the live writer, or None.
    """

    def __init__(self, folder: RunFolder) -> None:
        self.folder = folder
        # Asked both before and after, so that a run that starts or ends just now is not "killed".
        self.writer = lock.holder(folder.lock)
        self.commit = Commit()
        self.attributes: dict[str, Any] = {"format": FORMAT}
        self._store = Committed(folder.history) if folder.begun else None
        if self._store:
            self.commit, self.attributes = self._store.commit, self._store.metadata["attributes"]
        if self.writer is None:
            self.writer = lock.holder(folder.lock)

    @cached_property
    def _root(self) -> Any:
        if not self._store:
            return {}
        try:
            return zarr.open_group(self._store, mode="r", zarr_format=3, use_consolidated=True)
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{self.folder.history} is damaged: {error}") from None

    @property
    def count(self) -> int:
        """Rows committed."""
        return self.commit.count

    @property
    def killed(self) -> bool:
        """Whether the writer died without recording how the run ended."""
        return self.commit.status == "running" and self.writer is None

    @property
    def status(self) -> Status:
        """`running` only while a writer is alive."""
        return "stopped" if self.killed else self.commit.status

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting in force, by its dotted key."""
        try:
            return self.commit.settings or flatten(tomllib.loads(self.folder.config.read_text()))
        except ValueError as error:
            raise InputError(f"{self.folder.config} is not valid TOML: {error}") from None

    @property
    def shown_settings(self) -> dict[str, str]:
        """The same as text, without any user and password that a URL among them has."""
        return {key: re.sub(r"://[^/]*@", "://", str(x)) for key, x in self.settings.items()}

    def __contains__(self, name: str) -> bool:
        return name in self._root

    def __getitem__(self, name: str) -> Any:
        node = self._root[name]
        return named(node) if isinstance(node, zarr.Array) else node

    def arrays(self) -> dict[str, Any]:
        """Return every array, each still lazy, by its path."""
        nodes = self._store.nodes if self._store else {}
        return {name: self[name] for name in sorted(nodes) if "shape" in nodes[name]}

    def row(self, text: str) -> int:
        """Return the row that a user named."""
        if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) < self.count):
            rows = f"rows 0 to {self.count - 1}" if self.count else "no rows"
            raise InputError(f"row {text} does not exist: the run has {rows}")
        return int(text)

    def verify(self) -> None:
        """Refuse a history that lacks a chunk, without waiting until that is read."""
        if not self._store:
            return
        found = set(self.folder.history.rglob("*"))
        for name, node in self.arrays().items():
            for chunk in product(self._store.held(name), *map(range, node.cdata_shape[1:])):
                key = f"{name}/{node.metadata.encode_chunk_key(chunk)}"
                if self.folder.history / key not in found:
                    self._store.read(key)

    def records(
        self, name: str, dtype: np.dtype[Any], start: int = 0, stop: int | None = None
    ) -> NDArray[Any]:
        """Read the arrays under `name` as rows of one type, from `start` and up to `stop`."""
        rows = np.empty(len(range(self.count)[start:stop]), dtype)
        for path, view in split(rows, name):
            view[...] = self[path][start:stop]
        return rows

    def take(self, name: str, dtype: np.dtype[Any], chosen: NDArray[np.int64]) -> NDArray[Any]:
        """Do the same for rows that need not be next to each other."""
        rows = np.empty(len(chosen), dtype)
        for path, view in split(rows, name):
            view[...] = self[path].oindex[chosen]
        return rows

    def usable(self, start: int = 0, stop: int | None = None) -> NDArray[np.int64]:
        """Return the rows that did not fail, from `start` and up to `stop`."""
        rows = np.arange(start, self.count if stop is None else stop)
        return rows[self["failed"][start:stop] == 0] if "failed" in self else rows

    @property
    def checkpoint(self) -> Place | None:
        """The file of the last commit's checkpoint, if it is to be shown to others."""
        name = self.commit.checkpoint
        return self.folder.own(self.folder.checkpoints / name) if name else None

    def state(self) -> checkpoints.State:
        """Return what the last commit's checkpoint holds, which before any row is nothing."""
        name = self.commit.checkpoint
        return checkpoints.read(self.folder.checkpoints / name) if name else {}

    def shown_state(self) -> checkpoints.State:
        """Do the same for what others will see, and so refuse a file outside the run."""
        return checkpoints.read(file) if (file := self.checkpoint) else {}

    def curves(self, first: int = 0) -> Curves:
        """Return every metric at every round, from the `first` on."""
        return read_curves(self.folder.metrics, self.commit, first)


def names_a_run(source: str) -> bool:
    """Whether a setting names a run, and not other files. Only runs are read from a bucket."""
    found = place(source)
    return not isinstance(found, Path) or RunFolder(found).begun


def open_run(path: str | Place) -> StoredRun:
    """Open the run in a folder.

    Raises:
        InputError: There is no run there, or this release can't read it.
    """
    return StoredRun(RunFolder.existing(path))
