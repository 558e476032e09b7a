"""Zarr stores on a disk or in a bucket, which lose nothing in silence.

Zarr's own sync nothing to the disk, and read a missing chunk as zeros.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

import zarr
from zarr.abc.store import ByteRequest, Store
from zarr.codecs import ZstdCodec
from zarr.core.buffer import Buffer, BufferPrototype

from autotelic.errors import InputError
from autotelic.storage.durable import replace_file
from autotelic.storage.places import Place


@cache
def _waiters(pid: int) -> ThreadPoolExecutor:
    """Syncing a file and asking a bucket are both mostly waiting. A forked child needs its own."""
    return ThreadPoolExecutor(16)


async def _aside(work: Callable[..., Any], *arguments: Any) -> Any:
    return await asyncio.get_running_loop().run_in_executor(_waiters(os.getpid()), work, *arguments)


class DurableStore(Store):
    """Each file is on the disk before `set` returns. It takes arrays of whole, unsharded chunks."""

    supports_writes = supports_deletes = supports_listing = True

    def __init__(self, root: Place, *, read_only: bool = False) -> None:
        super().__init__(read_only=read_only)
        self.root = root

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DurableStore) and other.root == self.root

    def __str__(self) -> str:
        return str(self.root)

    def needs(self, key: str) -> bool:
        """Whether it is damage if this file is missing."""
        return False

    def read(self, key: str) -> bytes | None:
        """Return a file, or None if it need not be there and is not."""
        try:
            return (self.root / key).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            if self.needs(key):
                raise InputError(f"the run is damaged: {self.root / key} is missing") from None
            return None

    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        if byte_range:
            raise InputError(f"the run is damaged: {self.root / key} is not a plain chunk")
        content = await _aside(self.read, key)
        return None if content is None else prototype.buffer.from_bytes(content)

    async def get_partial_values(
        self, prototype: BufferPrototype, key_ranges: Iterable[tuple[str, ByteRequest | None]]
    ) -> list[Buffer | None]:
        return [await self.get(key, prototype, part) for key, part in key_ranges]

    async def exists(self, key: str) -> bool:
        return await _aside((self.root / key).is_file)

    async def set(self, key: str, value: Buffer) -> None:
        self._check_writable()
        await _aside(replace_file, self.root / key, value.to_bytes())

    async def delete(self, key: str) -> None:
        self._check_writable()
        await _aside((self.root / key).unlink, True)

    async def list_prefix(self, prefix: str) -> AsyncIterator[str]:
        for path in (self.root / prefix).rglob("*"):
            if path.is_file():
                yield str(path).removeprefix(f"{self.root}/")

    async def list_dir(self, prefix: str) -> AsyncIterator[str]:
        for path in (self.root / prefix).glob("*"):
            yield path.name

    def list(self) -> AsyncIterator[str]:
        return self.list_prefix("")


class WholeStore(DurableStore):
    """For arrays that have every chunk written."""

    def needs(self, key: str) -> bool:
        return "c" in key.split("/")


@dataclass(frozen=True)
class _NamingZstd(ZstdCodec):
    where: str = ""

    async def _decode_single(self, chunk_bytes: Buffer, chunk_spec: Any) -> Buffer:
        try:
            return await super()._decode_single(chunk_bytes, chunk_spec)
        except (RuntimeError, ValueError, MemoryError):
            raise InputError(f"the run is damaged: a chunk of {self.where} is torn") from None


def named(array: "zarr.Array[Any]") -> "zarr.Array[Any]":
    """Return the same array, which names itself if a chunk of it fails its checksum."""
    where, metadata = f"{array.store}/{array.path}".rstrip("/"), cast(Any, array.metadata)
    codecs = [
        _NamingZstd(codec.level, codec.checksum, where) if isinstance(codec, ZstdCodec) else codec
        for codec in metadata.codecs
    ]
    # Writing every chunk, even of zeros, makes a missing one a sign of damage.
    config: Any = {"write_empty_chunks": True}
    return zarr.Array(zarr.AsyncArray(replace(metadata, codecs=codecs), array.store_path, config))
