"""Reading a stored run, which may still be going. This imports neither Ray nor MLflow."""

import re
import tomllib
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.setting import flatten
from autotelic.storage import lock
from autotelic.storage.columns import split
from autotelic.storage.commit import FORMAT, Commit, Status
from autotelic.storage.folder import RunFolder
from autotelic.storage.metrics import Curves, read_curves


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
        self._root: Any = {}
        if folder.history.exists():
            self._open_history()
        if self.writer is None:
            self.writer = lock.holder(folder.lock)

    def _open_history(self) -> None:
        path = self.folder.history
        try:
            self._root = zarr.open_group(path, mode="r", use_consolidated=True)
            self.attributes = dict(self._root.attrs)
            version = self.attributes["format"]
            if version <= FORMAT:
                self.commit = Commit(**self._root["commit"].attrs)
        except (ValueError, KeyError, TypeError, OSError) as error:
            raise InputError(f"{path} is damaged, or is not a run's history: {error}") from None
        if version > FORMAT:
            raise InputError(
                f"{path} has format {version}, and this release reads up to {FORMAT}: upgrade it"
            )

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
        return self._root[name]

    def arrays(self) -> dict[str, Any]:
        """Return every array, each still lazy, by its path."""
        members = self._root.members(max_depth=None) if self.folder.history.exists() else ()
        return {name: node for name, node in sorted(members) if isinstance(node, zarr.Array)}

    def row(self, text: str) -> int:
        """Return the row that a user named."""
        if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) < self.count):
            rows = f"rows 0 to {self.count - 1}" if self.count else "no rows"
            raise InputError(f"row {text} does not exist: the run has {rows}")
        return int(text)

    def verify(self) -> None:
        """Refuse a history that lacks a chunk, which Zarr would read as zeros."""
        for name, node in self.arrays().items() if self.count else ():
            if node.attrs.get("sparse"):
                continue
            first = self.commit.span(name).start // node.chunks[0]
            for chunk in product(
                range(first, node.cdata_shape[0]), *map(range, node.cdata_shape[1:])
            ):
                path = self.folder.history / name / node.metadata.encode_chunk_key(chunk)
                if not path.exists():
                    raise InputError(f"the history is damaged: {path} is missing")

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

    def curves(self, first: int = 0) -> Curves:
        """Return every metric at every round, from the `first` on."""
        return read_curves(self.folder.metrics, self.commit, first)


def open_run(path: str | Path) -> StoredRun:
    """Open the run in a folder.

    Raises:
        InputError: There is no run there, or this release can't read it.
    """
    return StoredRun(RunFolder.existing(path))
