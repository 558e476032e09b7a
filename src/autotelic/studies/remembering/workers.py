"""The objects that actors host: shards that learn blocks, and the keeper that merges them."""

from collections.abc import Sequence

import numpy as np

from autotelic.learners.memory.contents import SENSES, Contents
from autotelic.learners.memory.hypernetwork import Hypernetwork
from autotelic.storage import checkpoints, memory
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.remembering.recall import StoredMemory
from autotelic.worlds.footage.items import Reader, Size


class Shard:
    """It reads a block's scenes, writes them to the history, and returns what it learned."""

    def __init__(self, folder: RunFolder, size: Size) -> None:
        self._size = size
        self._writers = {sense: BlockWriter(folder.history, sense) for sense in SENSES}

    def learn(
        self,
        first: int,
        texts: Sequence[str],
        sources: Sequence[str],
        readers: Sequence[Reader | None],
    ) -> Contents:
        """Learn the rows from `first` on. They come as columns, which are far quicker to send."""
        block = Hypernetwork(width=self._size[0], height=self._size[1])
        scenes = {i: read(self._size) for i, read in enumerate(readers) if read}
        for i, (text, source) in enumerate(zip(texts, sources, strict=True)):
            block.learn(text, source, *scenes.get(i, ()))
        for sense, writer in self._writers.items():
            found = {i: x for i in scenes if (x := getattr(scenes[i], sense)) is not None}
            if found:
                values = np.array(list(found.values()))
                rows = np.zeros((len(texts), *values.shape[1:]), values.dtype)
                rows[list(found)] = values
                writer.write(first, rows)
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

    def save(self, checkpoint: Place) -> None:
        """Store the memory. The checkpoint says only which rows it holds."""
        contents = self._memory.contents
        count = contents.first + len(contents)
        memory.write(self._folder, count, self._memory.arrays(), self._saved)
        checkpoints.write(checkpoint, {"rows": np.array([contents.first, count])})
        self._saved = count

    def close(self) -> None:
        """It holds nothing to free."""
