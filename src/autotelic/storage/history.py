"""Writing the Zarr history.

Readers go by the consolidated metadata in the root `zarr.json`. Nothing else that is written shows
until that one file is replaced, and replacing it commits every array, and the `commit` group, at
once. The `zarr.json` of each array and group is a copy that follows it.
"""

import json
import warnings
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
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
from autotelic.storage.committed import ROOT, Committed
from autotelic.storage.durable import rename, replace_file
from autotelic.storage.places import Place

_AT_ONCE = 16


def create(path: Place, columns: Mapping[str, Column], attributes: dict[str, Any]) -> None:
    """Make an empty history. It appears whole or not at all."""
    files: dict[str, Any] = {}
    root = zarr.create_group(files, attributes=attributes)
    for name, column in columns.items():
        unnamed = (f"{name.rpartition('/')[2]}_{axis}" for axis in range(column.dtype.ndim))
        root.create_array(
            name,
            shape=(0, *column.dtype.shape),
            chunks=(column.chunk, *column.dtype.shape),
            dtype=column.dtype.base,
            dimension_names=("row", *(column.axes or unnamed)),
            compressors=ZstdCodec(checksum=True),
            fill_value=column.fill,
            attributes={"sparse": True} if column.sparse else None,
        )
    root.create_group("commit", attributes=asdict(Commit()))
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Consolidated metadata", ZarrUserWarning)
        zarr.consolidate_metadata(root.store)
    if isinstance(path, Path):
        replace_file((draft := path.with_suffix(".draft")) / ROOT, files[ROOT].to_bytes())
        rename(draft, path)
    else:
        replace_file(path / ROOT, files[ROOT].to_bytes())


class HistoryWriter:
    """Commits rows, over whatever followed the last commit. Hold the run's lock."""

    def __init__(self, path: Place) -> None:
        for leftover in list(path.rglob("*.partial")) if isinstance(path, Path) else ():
            leftover.unlink(missing_ok=True)
        self._store = store = Committed(path, read_only=False)
        self._arrays = {
            name: store.endless(name) for name, node in store.nodes.items() if "shape" in node
        }
        self._copied: dict[str, str] = {}
        self._shed()

    @property
    def last(self) -> Commit:
        """The last commit."""
        return self._store.commit

    def commit(self, commit: Commit, rows: Mapping[str, NDArray[Any]]) -> None:
        """Commit up to `commit.count`: these new `rows`, and those that `BlockWriter`s wrote."""
        store = self._store

        def append(name: str) -> None:
            self._arrays[name][self.last.span(name).stop : commit.span(name).stop] = rows[name]

        _together(append, rows)
        for name in self._arrays:
            store.nodes[name]["shape"][0] = commit.span(name).stop
            if (attributes := store.nodes[name]["attributes"]).get("sparse"):
                attributes["written"] = sorted({*store.held(name), *self._written(name, commit)})
        store.nodes["commit"]["attributes"] = asdict(commit)
        replace_file(store.root / ROOT, json.dumps(store.metadata).encode())
        store.commit = commit
        _together(self._copy, store.nodes)
        self._shed()

    def _written(self, name: str, commit: Commit) -> set[int]:
        """Return the chunks of a sparse array that are there, so that a later loss of one shows."""
        folder = self._store.root / name / "c"
        keys = (
            str(file).removeprefix(f"{folder}/") for file in folder.rglob("0") if file.is_file()
        )
        return {int(key.partition("/")[0]) for key in keys} & {*self._store.spanned(name, commit)}

    def _copy(self, name: str) -> None:
        node = self._store.nodes[name]
        content = json.dumps({key: node[key] for key in node if key != "consolidated_metadata"})
        if self._copied.get(name) != content:
            replace_file(self._store.root / name / ROOT, content.encode())
            self._copied[name] = content

    def _shed(self) -> None:
        for group, extent in self.last.extents.items():
            segments.shed(self._store.root, self._arrays, group, extent)


def _together(write: Callable[[str], None], names: Iterable[str]) -> None:
    """None is still at work when this ends, even if one fails."""
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        list(threads.map(write, names))


class BlockWriter:
    """Writes rows of one array past its committed end, and touches no metadata.

    Writers that work at the same time must keep to different chunks.
    """

    def __init__(self, path: Place, name: str) -> None:
        if not (path / ROOT).is_file():
            raise RunError(
                f"a Ray node can't see {path}: put --out on a disk that all nodes share, or on S3"
            )
        self._array = Committed(path, read_only=False).endless(name)

    def write(self, first: int, rows: NDArray[Any]) -> None:
        """Write `rows` from row `first` on."""
        if rows.shape[1:] != self._array.shape[1:]:  # Zarr would crop them without a word.
            raise RunError(f"rows of shape {rows.shape[1:]} don't fit {self._array.shape[1:]}")
        self._array[first : first + len(rows)] = rows
