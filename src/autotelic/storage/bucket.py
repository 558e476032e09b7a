"""A path in an S3 bucket, with as much of `pathlib.Path` as a run uses."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from io import BytesIO
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple, TypeVar

from obstore.exceptions import (
    AlreadyExistsError,
    BaseError,
    PermissionDeniedError,
    PreconditionError,
    UnauthenticatedError,
)
from obstore.store import S3Store

from autotelic.storage import s3

Result = TypeVar("Result")
_OUTAGE, _SLOWEST = 300, 200_000  # Seconds, and the bytes a second of an upload.

# By a run's URL, what checks before each change to it that its lease is still ours.
FENCES: dict[str, Callable[[], None]] = {}
# For each bucket that is known to answer, since when it has not.
_silent: dict[str, float | None] = {}


class Overtaken(Exception):
    """A write had a condition, which did not hold."""


class Status(NamedTuple):
    """As from `os.stat`."""

    st_size: int
    st_mtime_ns: int
    st_blocks: int = 0

    @property
    def st_mtime(self) -> float:
        return self.st_mtime_ns / 1e9


@dataclass(frozen=True, order=True)
class ObjectPath:
    """A file, or the folder of all whose keys start with its own. It holds no login."""

    bucket: str
    key: PurePosixPath
    _listed: Status | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.key}"

    def __reduce__(self) -> tuple[Any, ...]:
        """An actor that is sent a path is fenced, and patient, as its sender is."""
        return _arrived, (self.bucket, self.key, self._fences(), self.bucket in _silent)

    def __truediv__(self, name: str) -> "ObjectPath":
        return ObjectPath(self.bucket, self.key / name)

    @property
    def name(self) -> str:
        return self.key.name

    @property
    def stem(self) -> str:
        return self.key.stem

    @property
    def suffix(self) -> str:
        return self.key.suffix

    @property
    def parent(self) -> "ObjectPath":
        return ObjectPath(self.bucket, self.key.parent)

    def with_name(self, name: str) -> "ObjectPath":
        return self.parent / name

    def with_suffix(self, suffix: str) -> "ObjectPath":
        return self.with_name(self.stem + suffix)

    def resolve(self) -> "ObjectPath":
        return self

    def mkdir(self, *, parents: bool = False, exist_ok: bool = False) -> None:
        """A bucket has no folders to make."""

    def stat(self) -> Status:
        return self._listed or _status(self._ask(lambda store, key: store.head(key)))

    def is_file(self) -> bool:
        with suppress(FileNotFoundError):
            return bool(self.stat())
        return False

    def exists(self) -> bool:
        return self.is_file() or self._ask(lambda store, key: any(store.list(key, chunk_size=1)))

    def iterdir(self) -> Iterator["ObjectPath"]:
        found = self._ask(lambda store, key: store.list_with_delimiter(key))
        yield from (ObjectPath(self.bucket, PurePosixPath(key)) for key in found["common_prefixes"])
        yield from map(self._found, found["objects"])

    def glob(self, pattern: str) -> Iterator["ObjectPath"]:
        """Yield what is directly in it, and has such a name."""
        return (path for path in self.iterdir() if fnmatchcase(path.name, pattern))

    def rglob(self, pattern: str) -> Iterator["ObjectPath"]:
        """Yield the files at any depth that have such a name."""
        files = map(self._found, self._ask(lambda store, key: store.list(key).collect()))
        return (path for path in files if fnmatchcase(path.name, pattern))

    def read_versioned(self) -> tuple[bytes, str, Status]:
        """Return the content, its ETag and its status."""

        def read(store: S3Store, key: str) -> tuple[bytes, str, Status]:
            meta = (answer := store.get(key)).meta
            return bytes(answer.bytes()), str(meta["e_tag"]), _status(meta)

        return self._ask(read)

    def read_bytes(self) -> bytes:
        return self.read_versioned()[0]

    def read_text(self, encoding: str = "utf-8") -> str:
        return self.read_bytes().decode(encoding)

    def open(self, mode: Literal["rb"]) -> BytesIO:
        return BytesIO(self.read_bytes())

    def write_bytes(self, content: bytes) -> None:
        """Replace the file, whole or not at all."""
        self._change(lambda store, key: store.put(key, content, use_multipart=False), len(content))

    def write_over(self, version: str | None, content: bytes) -> str:
        """Replace the file if it has this ETag, or with None make it. Returns its new ETag.

        Raises:
            Overtaken: It has another.
        """
        mode: Any = {"e_tag": version} if version else "create"
        return str(self._ask(lambda store, key: store.put(key, content, mode=mode))["e_tag"])

    def unlink(self, missing_ok: bool = True) -> None:
        with suppress(FileNotFoundError):
            self._change(lambda store, key: store.delete(key))

    def _found(self, meta: Any) -> "ObjectPath":
        return ObjectPath(self.bucket, PurePosixPath(meta["path"]), _status(meta))

    def _fences(self) -> dict[str, Callable[[], None]]:
        return {
            run: check for run, check in list(FENCES.items()) if f"{self}/".startswith(f"{run}/")
        }

    def _change(self, request: Callable[[S3Store, str], object], upload: int = 0) -> None:
        def fenced(store: S3Store, key: str) -> None:
            for check in self._fences().values():
                check()
            request(store, key)

        self._ask(fenced, upload)

    def _ask(self, request: Callable[[S3Store, str], Result], upload: int = 0) -> Result:
        """Wait out an outage, unless the bucket has never answered: then a setting is wrong."""
        pause = 0.1
        while True:
            began = time.monotonic()
            try:
                store = s3.client(f"s3://{self.bucket}", upload / _SLOWEST)
                result = request(store, str(self.key))
            except FileNotFoundError:
                raise FileNotFoundError(2, "No such file or directory", str(self)) from None
            except (AlreadyExistsError, PreconditionError):
                raise Overtaken from None
            except BaseError as error:
                refused = isinstance(error, PermissionDeniedError | UnauthenticatedError)
                if refused or self.bucket not in _silent:
                    raise s3.Unreachable.at(self, error) from None
                _silent[self.bucket] = since = _silent[self.bucket] or began
                if time.monotonic() > since + _OUTAGE:
                    raise s3.Unreachable.at(self, error) from None
                time.sleep(pause := min(2 * pause, 5))
            else:
                _silent[self.bucket] = None
                return result


def _arrived(bucket: str, key: PurePosixPath, fences: dict[str, Any], known: bool) -> ObjectPath:
    for run, check in fences.items():
        FENCES.setdefault(run, check)
    if known:
        _silent.setdefault(bucket, None)
    return ObjectPath(bucket, key)


def _status(meta: Any) -> Status:
    return Status(meta["size"], int(1e9 * meta["last_modified"].timestamp()))
