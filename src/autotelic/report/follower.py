"""A side process that keeps MLflow level with a run, so that learning never waits for tracking.

It follows until its input closes, which also happens when the run is killed, and then records how
the run ended.
"""

import gc
import os
import select
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import gettempdir
from zlib import crc32

from autotelic.storage.folder import RunFolder
from autotelic.storage.places import place

_POLL = 2
_PATIENCE = 30


@contextmanager
def following(folder: RunFolder) -> Iterator[None]:
    """Follow a run for the length of the block, and then wait a bounded time for the rest."""
    # -P keeps the user's own files from shadowing modules. A new session keeps Ctrl-C away.
    command = [sys.executable, "-P", "-m", __name__, str(folder.path)]
    # Schedulers send SIGTERM to every descendant, so it is born deaf to that.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
    try:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, start_new_session=True
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
    with process:
        try:
            yield
        finally:
            try:
                process.communicate(timeout=_PATIENCE)
            except subprocess.TimeoutExpired:
                process.kill()
                _warn("it is too slow")


def _warn(reason: str) -> None:
    print(
        f"MLflow is not up to date ({reason}). The run itself loses nothing, and "
        "`autotelic ui RUN` fills in what is missing.",
        file=sys.stderr,
    )


def _turns(folder: RunFolder) -> Path:
    if isinstance(folder.path, Path):
        return folder.path / "tracking.lock"
    return Path(gettempdir(), f"autotelic-{crc32(f'{os.getuid()}{folder.path}'.encode())}.lock")


def _follow(folder: RunFolder) -> None:
    from filelock import FileLock

    from autotelic.report.mirror import Mirror
    from autotelic.storage.comparison import Comparison
    from autotelic.storage.reader import StoredRun
    from autotelic.storage.tracking import DATABASE, Tracking

    def home() -> Path:
        comparison = Comparison.at(folder.path)
        first = Path(
            (comparison.plan.origin if comparison else StoredRun(folder).attributes)["home"]
        )
        return first if (first / DATABASE).exists() else Path.cwd()

    mirror, warned, wait = None, False, 0
    with FileLock(_turns(folder)):  # The follower of a killed run may still be at it.
        while True:
            last = bool(select.select([sys.stdin], [], [], wait)[0])
            try:
                mirror = mirror or Mirror(Tracking(home()))
                mirror.update(folder.path, ended=last)
            except Exception as error:
                if not warned:
                    _warn(type(error).__name__)  # Its text can hold a password from the URI.
                mirror, warned = None, True
            if last:
                return
            wait = _POLL


if __name__ == "__main__":
    gc.set_threshold(100_000)  # Or a fifth of MLflow's import is spent on collecting.
    _follow(RunFolder(place(sys.argv[1])))
