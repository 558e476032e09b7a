"""The objects that actors host: shards that learn blocks, and the keeper that merges them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from autotelic.learners.memory.contents import SENSES, Contents
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.storage import checkpoints, memory
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.storage.reader import StoredRun
from autotelic.studies.remembering.recall import StoredMemory
from autotelic.worlds.footage.items import Item, Scene, Size


class Shard:
    """It reads a block's scenes, writes them to the history, and returns what it learned."""

    def __init__(self, folder: RunFolder, size: Size) -> None:
        self._size = size
        self._writers = {sense: BlockWriter(folder.history, sense) for sense in SENSES}

    def learn(self, first: int, items: Sequence[Item]) -> Contents:
        """Learn the rows from `first` on."""
        block, nothing = Hypernetwork(width=self._size[0], height=self._size[1]), Scene()
        scenes = [item.scene(self._size) if item.scene else nothing for item in items]
        for item, scene in zip(items, scenes, strict=True):
            block.learn(item.text, item.source, *scene)
        for sense, values in zip(SENSES, zip(*scenes, strict=True), strict=True):
            if (one := next((x for x in values if x is not None), None)) is not None:
                rows = [np.zeros_like(one) if x is None else x for x in values]
                self._writers[sense].write(first, np.array(rows))
        return block.contents

    def close(self) -> None:
        """It holds nothing to free."""


class Keeper:
    """It holds the whole memory, and stores it."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder, self._memory = folder, StoredMemory(StoredRun(folder))
        self._saved = self._memory.run.count

    def merge(self, parts: Sequence[Contents]) -> dict[str, float]:
        """Take in what the shards learned, and return the metrics."""
        for part in parts:
            self._memory.merge(part)
        # Tuning starts afresh, so that the weights don't depend on where the rounds ended.
        contents, settings, self._memory.changes = self._memory.contents, self._memory.settings, {}
        if settings.tuning:
            self._memory.tune(settings.tuning)
        return {
            "held/items": len(contents),
            "held/words": len(contents.sentences.suffixes) - len(contents),
            "held/vocabulary": len(contents.sentences.vocabulary) - 1,
            "held/sources": len(contents.names),
            **{f"held/{sense}s": len(contents.scenes[sense].items) for sense in SENSES},
            "held/megabytes": contents.costs().sum() / 1e6,
            "held/forgotten": contents.first,
        }

    def save(self, checkpoint: Path) -> None:
        """Store the memory. The checkpoint says only which rows it holds."""
        contents = self._memory.contents
        count = contents.first + len(contents)
        memory.write(self._folder, count, self._memory.arrays(), self._saved)
        checkpoints.write(checkpoint, {"rows": np.array([contents.first, count])})
        self._saved = count

    def close(self) -> None:
        """It holds nothing to free."""
