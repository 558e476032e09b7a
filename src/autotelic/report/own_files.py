"""The files that a run's records name. Someone else may have written those records."""

from pathlib import PurePosixPath

from autotelic.errors import InputError
from autotelic.storage import checkpoints
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun


def own_file(folder: RunFolder, part: Place, name: str) -> Place:
    """Return a file in a part of a run, unless its name or a link leads out of the run."""
    file, plain = part / name, name not in ("", "..") and PurePosixPath(name).name == name
    if not plain or not str(file.resolve()).startswith(f"{folder.path.resolve()}/"):
        raise InputError(f"the run is damaged: {file} is not a file of its own")
    return file


def checkpoint_of(run: StoredRun) -> checkpoints.State:
    """Return the learner's state as of a run's commit, if it has one."""
    name = run.commit.checkpoint
    return checkpoints.read(own_file(run.folder, run.folder.checkpoints, name)) if name else {}
