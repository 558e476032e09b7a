"""A Zarr store whose writes survive a power cut. Zarr's own syncs nothing."""

import asyncio

from zarr.core.buffer import Buffer
from zarr.storage import LocalStore

from autotelic.storage.folder import replace_file


class DurableStore(LocalStore):
    """Each file is on the disk before `set` returns."""

    async def set(self, key: str, value: Buffer) -> None:
        await asyncio.to_thread(replace_file, self.root / key, value.to_bytes())

    async def set_if_not_exists(self, key: str, value: Buffer) -> None:
        # A run has one writer, so nothing can come between the two.
        if not await self.exists(key):
            await self.set(key, value)
