"""Committing a run's rows, checkpoint and metrics as one unit."""

import math
import shutil
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from autotelic.errors import RunError
from autotelic.storage import checkpoints, history, metrics
from autotelic.storage.columns import Column
from autotelic.storage.commit import FORMAT, Commit, Extent, Status
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place

_SPARE_BYTES = 8 * 10**6


def new_origin() -> dict[str, Any]:
    """Return a new `id`, the time it was `created`, and the folder that is its `home`."""
    return {"id": uuid.uuid4().hex, "created": time.time(), "home": str(Path.cwd())}


class RunWriter:
    """Opens a run at its last commit, making the history if there is none. Hold its lock."""

    def __init__(
        self, folder: RunFolder, columns: Mapping[str, Column], attributes: Mapping[str, Any]
    ) -> None:
        self.folder = folder
        if not folder.history.exists():
            history.create(
                folder.history, columns, {"format": FORMAT, **new_origin(), **attributes}
            )
        self._history = history.HistoryWriter(folder.history)

    @property
    def last(self) -> Commit:
        """The last commit."""
        return self._history.last

    def begin(
        self,
        settings: dict[str, Any],
        changes: Mapping[str, Any],
        check: Callable[[Place], object] = checkpoints.read,
    ) -> None:
        """Record that the run is going with these settings, of which these have changed.

        It goes on from the newest checkpoint for which `check` raises no `RunError`.
        """
        new = [{"row": self.last.count, "key": key, "value": changes[key]} for key in changes]
        commit = replace(self.last, status="running", error=None, changes=self.last.changes + new)
        if sound := commit.checkpoint:
            sound = checkpoints.newest_sound(self.folder.checkpoints, sound, check)
        self._history.commit(replace(commit, settings=settings, checkpoint=sound), {})
        checkpoints.prune(self.folder.checkpoints, sound)

    def commit(
        self,
        count: int,
        rows: Mapping[str, NDArray[Any]],
        values: Mapping[str, float],
        extents: Mapping[str, Extent] | None = None,
    ) -> None:
        """Commit up to row `count`, with the checkpoint that was written for it."""
        finite = {name: float(value) for name, value in values.items() if math.isfinite(value)}
        commit = replace(
            self.last,
            count=count,
            checkpoint=checkpoints.name_for(count),
            points=self.last.points + 1,
            metrics=self.last.metrics | finite,
            extents=dict(extents or {}),
        )
        metrics.write_point(self.folder.metrics, commit, finite)
        self._history.commit(commit, rows)
        checkpoints.prune(self.folder.checkpoints, commit.checkpoint)

    def require_room(self) -> None:
        """Refuse to start a round on a disk that is nearly full."""
        if not isinstance(self.folder.path, Path):
            return
        needed, name = _SPARE_BYTES, self.last.checkpoint
        needed += 3 * (self.folder.checkpoints / name).stat().st_size if name else 0
        if (free := shutil.disk_usage(self.folder.path).free) < needed:
            raise self.out_of_room(
                f"the disk is nearly full: {self.folder.path} has {free / 1e6:,.0f} MB free"
            )

    def out_of_room(self, why: str) -> RunError:
        """Return the error that says what is saved, and what to do."""
        return RunError(f"{why}. All {self.last.count:,} rows are saved: make room, and resume")

    def undo(self) -> None:
        """Undo all that followed the last commit."""
        self._history = history.HistoryWriter(self.folder.history)

    def end(self, status: Status, error: str | None = None) -> None:
        """Record how the run ended. A commit that failed half way is undone first."""
        self.undo()
        self._history.commit(replace(self.last, status=status, error=error), {})
