"""A learner's state as safetensors. Each has a new name, and counts once a commit names it."""

import sys
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from autotelic.errors import RunError
from autotelic.storage.durable import replace_file
from autotelic.storage.places import Place
from autotelic.storage.s3 import Unreachable

State = dict[str, NDArray[Any]]
_KEPT, _CHECKSUM = 2, "crc32"


def name_for(count: int) -> str:
    """Return the name of the checkpoint that goes with this many rows."""
    return f"{count:012d}.safetensors"


def write(path: Place, state: State) -> None:
    """Write a checkpoint."""
    # Safetensors copies an array's memory as it lies, whatever its strides.
    state = {name: np.asarray(array, order="C") for name, array in state.items()}
    replace_file(path, save(state | {_CHECKSUM: _checksum(state)}))


def read(path: Place) -> State:
    """Read a checkpoint."""
    try:
        state = load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise RunError(f"the checkpoint {path} can't be read: {error}") from None
    if _CHECKSUM in state and state.pop(_CHECKSUM) != _checksum(state):
        raise RunError(f"the checkpoint {path} can't be read: its checksum is wrong")
    return state


def _checksum(state: State) -> NDArray[np.uint32]:
    total = 0
    for name in sorted(state):
        total = zlib.crc32(np.ascontiguousarray(state[name]).ravel().view(np.uint8).data, total)
    return np.array(total, np.uint32)


def newest_sound(folder: Place, committed: str, check: Callable[[Place], object] = read) -> str:
    """Return the committed file's name, or if `check` finds it damaged, the version's before it.

    The names of versions differ only in their last number.
    """
    try:
        check(folder / committed)
    except Unreachable:
        raise
    except RunError as error:
        versions = folder.glob(f"{''.join(committed.rpartition('-')[:2])}*.safetensors")
        if not (earlier := sorted(path.name for path in versions if path.name < committed)):
            raise
        check(folder / earlier[-1])
        print(f"Going on from the checkpoint before, since {error}", file=sys.stderr)
        return earlier[-1]
    return committed


def weights(path: Place) -> bytes | None:
    """Return a safetensors file of the model alone, if the checkpoint has one."""
    state = read(path)
    model = {key.removeprefix("model."): state[key] for key in state if key.startswith("model.")}
    return save(model) if model else None


def prune(folder: Place, committed: str | None) -> None:
    """Delete all but the committed checkpoint and the one before it."""
    found = [path for path in folder.glob("*") if path.suffix in (".safetensors", ".partial")]
    names = sorted(path.name for path in found if path.suffix == ".safetensors")
    kept = [name for name in names if committed and name <= committed][-_KEPT:]
    for path in found:
        if path.name not in kept:
            path.unlink()
