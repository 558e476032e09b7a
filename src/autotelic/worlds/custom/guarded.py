"""A user's function as a world whose experiments may fail."""

import os
import signal
import subprocess
import sys
from contextlib import closing, suppress
from functools import cache
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import InputError, RunError
from autotelic.worlds.custom import worker
from autotelic.worlds.custom.description import Description, require_shape
from autotelic.worlds.custom.settings import CallSettings
from autotelic.worlds.custom.system import EARLY_CALLS
from autotelic.worlds.custom.worker import CRASHED, NOT_FINITE, OK, TIMED_OUT

FAILURES = ("none", "raised", "timed-out", "not-finite", "crashed")
_IMPORT_TIME = 300
_EARLY_HANGS = 6


class Caller:
    """Calls the function in a process of its own, which is replaced after a hang or a crash."""

    def __init__(self, reference: str, settings: CallSettings) -> None:
        self._reference, self._settings = reference, settings
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> Description:
        """Import the function, and return what its decorator says."""
        if not Path(self._settings.folder).is_dir():
            raise InputError(f"call.folder {self._settings.folder} is not a folder")
        self._connection, theirs = Pipe()
        with theirs:
            # What it prints is dropped: over a long run that would fill Ray's logs and the disk.
            self._process = subprocess.Popen(
                [
                    sys.executable,
                    "-P",
                    "-m",
                    worker.__name__,
                    str(theirs.fileno()),
                    self._reference,
                ],
                cwd=self._settings.folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        status, described = self._receive(_IMPORT_TIME)
        if status != OK:
            self.close()
            raise InputError(f"world={self._reference} can't be loaded: {described}")
        return described

    def call(self, params: NDArray[np.float64], seed: int, row: int) -> tuple[int, Any]:
        """Return `OK` and the outcome, or the kind of failure and an account of it."""
        if self._process is None:
            self.start()
        with suppress(OSError):  # If it has died, receiving says so.
            self._connection.send((params, seed, row))
        status, result = self._receive(self._settings.timeout)
        if status == OK and not (abs(result.astype(float)) < 3e38).all():
            return NOT_FINITE, "It returned NaN, infinity, or a number past 3e38."
        return status, result

    def close(self) -> None:
        """End the process, and whatever it started."""
        if self._process:
            with self._process, self._connection, suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process = None

    def _receive(self, seconds: float) -> tuple[int, Any]:
        try:
            if self._connection.poll(seconds):
                return self._connection.recv()
            failure = TIMED_OUT, f"It took more than {seconds:g} s (see call.timeout)."
        except (EOFError, OSError):
            failure = CRASHED, "Its process died."
        self.close()
        return failure


@cache
def describe(reference: str, settings: CallSettings, *, probe: bool) -> Description:
    """Import the function and, to `probe` its outcome, try random parameters until a call works.

    Raises:
        InputError: It can't be imported, or its bounds or its outcome are wrong.
        RunError: All of those calls failed.
    """
    with closing(Caller(reference, settings)) as caller:
        described = caller.start()
        if not probe:
            return described
        rng, failures = np.random.default_rng(0), list[int]()
        while len(failures) < EARLY_CALLS and failures.count(TIMED_OUT) < _EARLY_HANGS:
            params = rng.uniform(*np.transpose(described.bounds))
            status, result = caller.call(params, 0, len(failures))
            if status == OK:
                return described.with_outcome(result)
            failures.append(status)
    raise RunError(
        f"all of the first {len(failures)} calls of {reference} failed. The last "
        f"{_account(params, result)}"
    )


def _account(params: NDArray[np.float64], failure: str) -> str:
    shown = np.array2string(params, threshold=20, separator=", ", floatmode="unique")
    return f"had the parameters {shown}.\n{failure.rstrip()}"


class GuardedWorld:
    """An outcome's `failed` is an index in `FAILURES`; a failed row's observation is NaN, or 0.

    Attributes:
        last_failure: An account of the newest failure in the last `run`.
    """

    def __init__(
        self, reference: str, settings: CallSettings, described: Description, seed: int
    ) -> None:
        self.schema = described.schema(failures=True)
        self.last_failure: str | None = None
        self._caller, self._seed = Caller(reference, settings), seed
        self.close = self._caller.close

    def run(self, params: NDArray[Any], first: int | None = None) -> NDArray[Any]:
        """Return the outcome of each row of `params`."""
        outcomes, self.last_failure = np.zeros(len(params), self.schema.outcome), None
        observations = outcomes["observation"]
        for i, row in enumerate(params):
            outcomes["failed"][i], result = self._caller.call(row, self._seed, (first or 0) + i)
            if outcomes["failed"][i]:
                observations[i] = np.nan if observations.dtype.kind == "f" else 0
                self.last_failure = f"Row {(first or 0) + i} {_account(row, result)}\n"
                continue
            require_shape(result, observations.shape[1:], f"row {(first or 0) + i}")
            if observations.dtype == np.uint8 != result.dtype:
                raise InputError(f"an outcome has type {result.dtype}, and the first had uint8")
            observations[i] = result
        return outcomes
