"""The store at which sites meet: a folder, or S3. Each file is replaced whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import LocalStore, S3Store

from autotelic.errors import InputError, RunError


class Unreachable(RunError):
    """The store did not answer, or refused."""


class Exchange:
    """Making one contacts nothing.

    Attributes:
        sent: With `received`, the bytes of the files so far.
    """

    def __init__(self, url: str) -> None:
        self.url, self.sent, self.received = url, 0, 0
        self._s3: S3Store | None = None
        if "://" not in url:
            return
        if not url.startswith("s3://") or "@" in url or not url[5:].split("/")[0]:
            raise InputError(f"a federation meets at a folder or at s3://BUCKET/PREFIX, not {url}")
        # With no key, the client would ask a cloud's metadata address for one.
        if not (os.environ.get("AWS_ACCESS_KEY_ID") and os.environ.get("AWS_SECRET_ACCESS_KEY")):
            raise InputError(
                f"{url} needs the variables AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
            )
        try:
            self._s3 = S3Store.from_url(
                url,
                client_options={
                    "allow_http": True,
                    "connect_timeout": "3s",
                    "read_timeout": "20s",
                    "timeout": "30m",
                },
                retry_config={"max_retries": 0},
            )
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
        with self._store() as store:
            store.put(path, content, use_multipart=False)
        self.sent += len(content)

    @contextmanager
    def _store(self) -> Iterator[Any]:
        try:
            yield self._s3 or LocalStore(self.url, mkdir=True)
        except (BaseError, OSError) as error:
            raise Unreachable(f"{self.url} can't be reached: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    """A server's own words may repeat the key, so they are left out."""
    return str(error).partition("\n")[0].partition("<")[0][:300].rstrip(": ")
