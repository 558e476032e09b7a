"""A memory as of a commit: the plain Zarr group `RUN/memory.zarr/COUNT`.

It is written before the commit of that many rows, and counts only once that is made.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import ZstdCodec

from autotelic.errors import InputError, RunError
from autotelic.storage.durable import replace_file
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.storage.places import Place, remove_tree
from autotelic.storage.reader import StoredRun
from autotelic.storage.stores import DurableStore, WholeStore

_CHUNK_BYTES = 2**22
_GROUP = b'{"zarr_format": 3, "node_type": "group"}'


def _path(folder: RunFolder, count: int) -> Place:
    return folder.path / "memory.zarr" / f"{count:012d}"


def write(folder: RunFolder, count: int, arrays: Mapping[str, NDArray[Any]], last: int) -> None:
    """Write the memory of `count` rows, and delete the others but that of the `last` commit."""
    path = _path(folder, count)
    for old in path.parent.glob("[0-9]*"):
        if old.name != _path(folder, last).name or last == count:
            remove_tree(old)
    replace_file(path.parent / "zarr.json", _GROUP)
    group = zarr.create_group(DurableStore(path))
    for name, array in arrays.items():
        row = [max(1, length) for length in array.shape[1:]]
        rows = min(len(array), _CHUNK_BYTES // max(1, array[:1].nbytes))
        group.create_array(
            name,
            data=array,
            chunks=(max(1, rows), *row),
            compressors=ZstdCodec(level=1, checksum=True),
            config={"write_empty_chunks": True},
        )


def clear_uncommitted(run: StoredRun, name: str) -> None:
    """Zero what a lost round wrote to a sparse array, since the next one may not write over it."""
    array = run[name]
    whole, rest = divmod(run.count, array.chunks[0])
    for chunk in list[Place]((run.folder.history / name / "c").glob("[0-9]*")):
        if int(chunk.name) == whole and rest:
            blank = np.zeros((array.chunks[0] - rest, *array.shape[1:]), array.dtype)
            BlockWriter(run.folder.history, name).write(run.count, blank)
        elif int(chunk.name) >= whole:
            remove_tree(chunk)


def read(run: StoredRun, names: tuple[str, ...]) -> dict[str, NDArray[Any]]:
    """Return these arrays of the memory that goes with a run's last commit."""
    path = _path(run.folder, run.count)
    try:
        store = WholeStore(path, read_only=True)
        stored = {name: zarr.open_array(store, path=name, zarr_format=3) for name in names}
        return {name: array[...] for name, array in stored.items()}  # type: ignore[misc]
    except (InputError, RunError):
        raise
    except (OSError, ValueError, RuntimeError, KeyError, TypeError) as error:
        raise InputError(f"the memory in {path} is damaged: {error}") from None
