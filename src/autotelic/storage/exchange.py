"""The store at which sites meet: a folder, or S3. Each file is replaced whole or not at all."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from autotelic.errors import InputError, RunError

_KEYS = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"
_ENDPOINTS = "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT"
_S3 = re.compile(r"s3://[\w.-]+(/[^@?#]*)?", re.A)
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/[\w./-]*)?", re.A)
_PATIENCE, _SLOWEST = 20, 20_000  # Seconds of silence, and the bytes a second of an upload.


class Unreachable(RunError):
    """The store did not answer, or refused."""


class Exchange:
    """Making one contacts nothing.

    Attributes:
        sent: With `received`, the bytes of the files so far.
    """

    def __init__(self, url: str) -> None:
        self.url, self.sent, self.received = url, 0, 0
        self._client = cache(self._s3)
        if "://" not in url:
            if not url or os.path.isfile(url):
                raise InputError(f"a federation meets at a folder, and '{url}' is not one")
            return
        if not _S3.fullmatch(url):
            shown = url.partition("?")[0]
            raise InputError(
                f"a federation meets at a folder or at s3://BUCKET/PREFIX, not {shown}"
            )
        # With no key, the client would ask a cloud's metadata address for one.
        if not all(re.fullmatch(r"[!-~]+", os.environ.get(name, "")) for name in _KEYS):
            raise InputError(f"{url} needs the variables {' and '.join(_KEYS)}, with no spaces")
        for name in _ENDPOINTS:
            if name in os.environ and not _ENDPOINT.fullmatch(os.environ[name]):
                raise InputError(f"{name} must be http://HOST:PORT or https://HOST, with no login")
        try:
            self._client(0)
        except (BaseError, ValueError) as error:
            raise InputError(f"{url} can't be used: {_reason(error)}") from None

    def versions(self, folder: str) -> dict[str, str]:
        """Return the path of each file under a folder, and a text that changes when it does."""
        with self._store() as store:
            files = store.list(folder).collect()
        return {file["path"]: f"{file['e_tag']} {file['last_modified']}" for file in files}

    def get(self, path: str) -> bytes:
        """Read a file."""
        with self._store() as store:
            content = bytes(store.get(path).bytes())
        self.received += len(content)
        return content

    def put(self, path: str, content: bytes) -> None:
        """Write a file."""
        with self._store(len(content)) as store:
            store.put(path, content, use_multipart=False)
        self.sent += len(content)

    @contextmanager
    def _store(self, upload: int = 0) -> Iterator[Any]:
        try:
            if "://" in self.url:
                yield self._client(int(upload / _SLOWEST / _PATIENCE))
            else:
                yield LocalStore(self.url, mkdir=True)
        except (BaseError, OSError, ValueError) as error:
            raise Unreachable(f"{self.url} can't be reached: {_reason(error)}") from None

    def _s3(self, longer: int) -> S3Store:
        """To the client, all the time that an upload takes is the server's silence."""
        silence = _PATIENCE * (1 + longer)
        return S3Store.from_url(
            self.url,
            client_options={
                "allow_http": True,
                "connect_timeout": "3s",
                "read_timeout": f"{round(1000 * silence)}ms",
                "timeout": "24h",
            },
            retry_config={"max_retries": 0},
        )


def _reason(error: Exception) -> str:
    """A server's own words may repeat the key, so they are left out."""
    return str(error).partition("\n")[0].partition("<")[0][:300].rstrip(": ")
