"""One writer for a run in a bucket: whoever last renewed its lease, by a conditional write.

No two clocks are compared to take a lease over. A contender watches it stay unchanged for much
longer than its holder will go on writing without renewing it. The holder also locks a file on its
own machine, so that there its death shows at once.
"""

import json
import socket
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any, NamedTuple, cast

from autotelic.errors import InputError, RunError
from autotelic.storage import flock
from autotelic.storage.bucket import FENCES, ObjectPath, Overtaken
from autotelic.storage.places import place

_RENEWAL, _TRUSTED, _LAPSED = 2.0, 6.0, 30.0  # Seconds.
_MOST_SKEW = 900  # S3 refuses a client whose clock is further out.


class _Seen(NamedTuple):
    """A lease as it was read. One that was given up has no writer."""

    version: str | None = None
    age: float = 0
    writer: str = ""
    token: str = ""

    @property
    def alive(self) -> bool | None:
        """Whether its writer is, or None if only time can tell."""
        if not self.writer:
            return False
        with suppress(PermissionError):  # A shared folder's locks may not reach other hosts.
            witness, here = _witness(self.token), f" on host {socket.gethostname()}"
            if self.writer.endswith(here) and witness.exists():
                return bool(flock.holder(witness))
        return None if self.age < _LAPSED + _MOST_SKEW else False


def _witness(token: str) -> Path:
    return Path(gettempdir(), f"autotelic-{uuid.UUID(token).hex}.lock")


def _read(path: ObjectPath) -> _Seen:
    try:
        content, version, status = path.read_versioned()
        said = json.loads(content)
        seen = version, time.time() - status.st_mtime, said["writer"], uuid.UUID(said["token"]).hex
    except FileNotFoundError:
        return _Seen()
    except (ValueError, KeyError, TypeError):  # The run was copied from a disk, with its lock.
        return _Seen(version)
    return _Seen(*seen)


def holder(path: ObjectPath) -> str | None:
    """Return the pid and host of the writer, if it seems to be alive."""
    alive = (seen := _read(path)).alive
    return seen.writer if alive or (alive is None and seen.age < _LAPSED) else None


def _taken_over(path: ObjectPath) -> RunError:
    return RunError(f"another writer has taken {path.parent} over")


@dataclass
class _Deputy:
    """The fence of a writer's actor, which only looks at the lease."""

    url: str
    token: str
    looked: float = 0

    def __call__(self) -> None:
        while not 0 <= (now := time.time()) - self.looked < _TRUSTED:
            seen = _read(path := cast(ObjectPath, place(self.url)))
            if seen.token != self.token or not seen.writer:
                raise _taken_over(path)
            self.looked = now


class _Lease:
    """Calling it checks that it is still held."""

    def __init__(self, path: ObjectPath) -> None:
        self._path, self.token, self._turn = path, uuid.uuid4().hex, threading.Lock()
        self._version: str | None = None
        self._writes, self._renewed = 0, 0.0

    def __call__(self) -> None:
        self.keep(_TRUSTED)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Deputy, (str(self._path), self.token)

    def take(self) -> None:
        first = seen = _read(self._path)
        if seen.alive is None:
            print(f"Waiting up to {_LAPSED:.0f} s for word from {seen.writer}.", file=sys.stderr)
            deadline = time.monotonic() + _LAPSED
            while seen.version == first.version and time.monotonic() < deadline:
                time.sleep(_RENEWAL / 4)
                seen = _read(self._path)
        try:
            if seen.alive or (seen.writer and seen.version != first.version):
                raise Overtaken
            self._version = seen.version
            self._write(flock.this_process())
        except Overtaken:
            writer = _read(self._path).writer or "another process"
            raise InputError(f"{self._path.parent} is being written by {writer}") from None
        if seen.alive is None:
            time.sleep(_TRUSTED)  # For so long, the last writer's actors go by what they have seen.
        with suppress(Overtaken):
            self._path.write_over(None, b"")
            raise InputError(
                f"the server of {self._path.parent} ignores the conditions of writes, "
                "so it can't keep a second writer out"
            )

    def keep(self, within: float) -> None:
        """Renew it, unless that was done within these seconds."""
        if 0 <= time.time() - self._renewed < within:  # This clock counts a laptop's sleep.
            return
        with self._turn:
            try:
                while not 0 <= time.time() - self._renewed < within:
                    self._write(flock.this_process())
                    within = _TRUSTED
            except Overtaken:
                raise _taken_over(self._path) from None

    def give_up(self) -> None:
        with self._turn, suppress(Overtaken, RunError):
            self._write("")

    def _write(self, writer: str) -> None:
        began, self._writes = time.time(), self._writes + 1
        content = json.dumps({"writer": writer, "token": self.token, "write": self._writes})
        try:
            self._version = self._path.write_over(self._version, content.encode())
        except Overtaken:
            # A write whose answer was lost is tried again, and then finds itself in the way.
            if (seen := _read(self._path)).token != self.token:
                raise
            self._version = self._path.write_over(seen.version, content.encode())
        self._renewed = began


@contextmanager
def writing(path: ObjectPath) -> Iterator[None]:
    """Hold the lease at `path`, or refuse by naming who does."""
    lease, over = _Lease(path), threading.Event()

    def renew() -> None:
        while not over.wait(_RENEWAL):
            with suppress(RunError):  # The next change to the run raises it again.
                lease.keep(0)

    with ExitStack() as stack:
        stack.callback(_witness(lease.token).unlink, missing_ok=True)
        stack.enter_context(flock.writing(_witness(lease.token)))
        lease.take()
        stack.callback(lease.give_up)
        FENCES[str(path.parent)] = lease
        stack.callback(FENCES.pop, str(path.parent))
        (renewing := threading.Thread(target=renew, daemon=True)).start()
        stack.callback(renewing.join)
        stack.callback(over.set)
        yield
