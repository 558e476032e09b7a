"""The store at which sites meet: a folder, or S3. Each file is replaced whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from obstore.exceptions import BaseError
from obstore.store import LocalStore

from autotelic.errors import InputError
from autotelic.storage import s3

_SLOWEST = 20_000  # Bytes a second of an upload, from a site with a poor link.


class Exchange:
    """Making one contacts nothing.

    Attributes:
        sent: With `received`, the bytes of the files so far.
    """

    def __init__(self, url: str) -> None:
        self.url, self.sent, self.received = url, 0, 0
        if "://" not in url:
            if not url or os.path.isfile(url):
                raise InputError(f"a federation meets at a folder, and '{url}' is not one")
            return
        if not s3.URL.fullmatch(url):
            shown = url.partition("?")[0]
            raise InputError(
                f"a federation meets at a folder or at s3://BUCKET/PREFIX, not {shown}"
            )
        s3.client(url)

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
                yield s3.client(self.url, upload / _SLOWEST)
            else:
                yield LocalStore(self.url, mkdir=True)
        except (BaseError, OSError, ValueError) as error:
            raise s3.Unreachable.at(self.url, error) from None
