"""A learner's state as safetensors. Each has a new name, and counts once a commit names it."""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from autotelic.errors import RunError
from autotelic.storage.folder import replace_file

State = dict[str, NDArray[Any]]
_KEPT = 2


def name_for(count: int) -> str:
    """Return the name of the checkpoint that goes with this many rows."""
    return f"{count:012d}.safetensors"


def write(path: Path, state: State) -> None:
    """Write a checkpoint."""
    replace_file(path, save(state))


def read(path: Path) -> State:
    """Read a checkpoint."""
    try:
        return load(path.read_bytes())
    except (OSError, SafetensorError) as error:
        raise RunError(f"the checkpoint {path} can't be read: {error}") from None


def weights(path: Path) -> bytes | None:
    """Return a safetensors file of the model alone, if the checkpoint has one."""
    state = read(path)
    model = {key.removeprefix("model."): state[key] for key in state if key.startswith("model.")}
    return save(model) if model else None


def prune(folder: Path, committed: str | None) -> None:
    """Delete all but the committed checkpoint and the one before it."""
    names = sorted(path.name for path in folder.glob("*.safetensors"))
    kept = [name for name in names if committed and name <= committed][-_KEPT:]
    for path in [*folder.glob("*.safetensors"), *folder.glob("*.partial")]:
        if path.name not in kept:
            path.unlink()
