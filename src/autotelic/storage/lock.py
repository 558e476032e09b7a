"""One writer for each run, wherever it is kept."""

from contextlib import AbstractContextManager
from pathlib import Path

from autotelic.storage import flock, lease
from autotelic.storage.places import Place


def writing(path: Place) -> AbstractContextManager[None]:
    """Hold the lock at `path`, or refuse by naming who does."""
    return flock.writing(path) if isinstance(path, Path) else lease.writing(path)


def holder(path: Place) -> str | None:
    """Return the pid and host of the live writer, if there is one."""
    return flock.holder(path) if isinstance(path, Path) else lease.holder(path)
