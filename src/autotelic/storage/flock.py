"""One writer for a run on a disk. The system drops the lock when its holder dies in any way."""

import fcntl
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from autotelic.errors import InputError

_TRIES, _PAUSE = 25, 0.01  # `holder` takes the lock for an instant, so one refusal proves nothing.


def this_process() -> str:
    """Return how a writer is named to others."""
    return f"pid {os.getpid()} on host {socket.gethostname()}"


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Hold the lock at `path`, or refuse by naming who does."""
    with path.open("a+") as file:
        for _ in range(_TRIES):
            if _take(file, fcntl.LOCK_EX):
                break
            time.sleep(_PAUSE)
        else:
            raise InputError(f"{path.parent} is being written by {path.read_text()}")
        file.truncate(0)
        file.write(this_process())
        file.flush()
        yield


def holder(path: Path) -> str | None:
    """Return the pid and host of the live writer, if there is one."""
    if not path.exists():
        return None
    with path.open() as file:
        return None if _take(file, fcntl.LOCK_SH) else file.read()


def _take(file: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(file, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
