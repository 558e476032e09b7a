"""Making a damaged memory again. The history has all that it learned from."""

import sys

from autotelic.errors import InputError
from autotelic.storage import memory
from autotelic.storage.reader import StoredRun
from autotelic.studies.remembering.recall import StoredMemory

_READ_TOGETHER = 1000


class _Relearned(StoredMemory):
    def _load(self) -> None:
        names = "text", "source", "origin", "picture", "sound"
        for first in range(0, self.run.count, _READ_TOGETHER):
            columns = (self.run[name][first : first + _READ_TOGETHER] for name in names)
            for text, source, origin, picture, sound in zip(*columns, strict=True):
                # Zeros stand for none, but a picture that has an origin may really be black.
                seen = picture if origin or picture.any() else None
                self.learn(text, source, seen, sound if sound.any() else None)
        if self.settings.tuning:
            self.tune(self.settings.tuning)


def mend_memory(run: StoredRun) -> None:
    """Learn all of a run's rows again, if the memory of its last commit can't be read."""
    try:
        StoredMemory(run)
    except InputError as error:
        print(f"Learning the run's rows again, since {error}", file=sys.stderr)
        memory.write(run.folder, run.count, _Relearned(run).arrays(), run.count)
