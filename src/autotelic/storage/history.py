"""Writing the Zarr history.

Readers go by the consolidated metadata in the root `zarr.json`. Nothing else that is written shows
until that one file is replaced, and replacing it commits every array, and the `commit` group, at
once. Writing the root's attributes would erase it, so they never change.
"""

import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import zarr
from numpy.typing import NDArray
from zarr.codecs import ZstdCodec
from zarr.errors import ZarrUserWarning

from autotelic.errors import RunError
from autotelic.storage import segments
from autotelic.storage.columns import Column
from autotelic.storage.commit import Commit
from autotelic.storage.durable import DurableStore
from autotelic.storage.folder import rename

# Zarr reads a missing chunk as zeros. Writing all of them makes a missing one a sign of damage.
_EVERY_CHUNK: Any = {"write_empty_chunks": True}


def create(path: Path, columns: Mapping[str, Column], attributes: dict[str, Any]) -> None:
    """Make an empty history. It appears whole or not at all."""
    draft = path.with_suffix(".draft")
    root = zarr.create_group(DurableStore(draft), overwrite=True, attributes=attributes)
    for name, column in columns.items():
        root.create_array(
            name,
            shape=(0, *column.dtype.shape),
            chunks=(column.chunk, *column.dtype.shape),
            dtype=column.dtype.base,
            dimension_names=("row", *column.axes),
            compressors=ZstdCodec(checksum=True),
            fill_value=column.fill,
            attributes={"sparse": True} if column.sparse else None,
        )
    root.create_group("commit", attributes=asdict(Commit()))
    _consolidate(draft)
    rename(draft, path)


def _consolidate(path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Consolidated metadata", ZarrUserWarning)
        zarr.consolidate_metadata(DurableStore(path))


class HistoryWriter:
    """Commits rows. Opening it undoes whatever followed the last commit; hold the run's lock."""

    def __init__(self, path: Path) -> None:
        self._path = path
        for leftover in list(path.rglob("*.partial")):
            leftover.unlink()
        self.last = Commit(**zarr.open_group(path, mode="r")["commit"].attrs)  # type: ignore[arg-type]
        root = zarr.open_group(DurableStore(path), mode="r+", use_consolidated=False)
        self._record = root["commit"]
        self._arrays = {
            name: node.with_config(_EVERY_CHUNK)
            for name, node in root.members(max_depth=None)
            if isinstance(node, zarr.Array)
        }
        self._resize(self.last)
        self._shed()

    def commit(self, commit: Commit, rows: Mapping[str, NDArray[Any]]) -> None:
        """Commit up to `commit.count`: these new `rows`, and those that `BlockWriter`s wrote."""
        self._resize(commit)
        for name, values in rows.items():
            self._arrays[name][self.last.span(name).stop : commit.span(name).stop] = values
        self._record.update_attributes(asdict(commit))
        _consolidate(self._path)
        self.last = commit
        self._shed()

    def _resize(self, commit: Commit) -> None:
        for name, array in self._arrays.items():
            if array.shape[0] != (count := commit.span(name).stop):
                array.resize((count, *array.shape[1:]))

    def _shed(self) -> None:
        for group, extent in self.last.extents.items():
            segments.shed(self._path, self._arrays, group, extent)


class BlockWriter:
    """Writes rows of one array past its committed end, and touches no metadata.

    Writers that work at the same time must keep to different chunks.
    """

    def __init__(self, path: Path, name: str) -> None:
        if not path.exists():
            raise RunError(f"a Ray node can't see {path}: put --out on a disk that all nodes share")
        stored = zarr.open_array(DurableStore(path / name), mode="r+")
        endless = {**stored.metadata.to_dict(), "shape": (2**40, *stored.shape[1:])}
        self._array = zarr.Array.from_dict(stored.store_path, endless).with_config(_EVERY_CHUNK)

    def write(self, first: int, rows: NDArray[Any]) -> None:
        """Write `rows` from row `first` on."""
        if rows.shape[1:] != self._array.shape[1:]:  # Zarr would crop them without a word.
            raise RunError(f"rows of shape {rows.shape[1:]} don't fit {self._array.shape[1:]}")
        self._array[first : first + len(rows)] = rows
