"""What the figures need from a stored camera run. Of a long run they take the latest part."""

from collections import deque
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from autotelic.learners.curiosity.roster import Roster, model_file
from autotelic.learners.curiosity.state import State, part, unpacked
from autotelic.storage import checkpoints, journal
from autotelic.storage.commit import CAMERAS
from autotelic.storage.reader import StoredRun

_ROWS, _LINES = 20_000, 4000


class Record:
    """A camera run as of its last commit."""

    def __init__(self, run: StoredRun) -> None:
        self.run, name = run, run.commit.checkpoint
        self._state = checkpoints.read(run.folder.checkpoints / name) if name else {}
        population = part(self._state, "population")
        self.roster = Roster.unpacked(population["roster"]) if population else None
        self.cameras = [name for name in run.attributes.get("cameras", []) if self._camera(name)]

    def rows(self, camera: str, *names: str) -> tuple[range, list[NDArray[Any]]]:
        """Return the numbers of a camera's latest rows, and these arrays there."""
        rows = self.run.commit.span(f"{CAMERAS}{camera}/time")[-_ROWS:]
        return rows, [self.run[f"{CAMERAS}{camera}/{n}"][rows.start : rows.stop] for n in names]

    def usual(self, camera: str) -> tuple[dict[str, Any], NDArray[Any]]:
        """Return a camera's reach and field of view, and the usual picture of each view."""
        state = self._camera(camera)
        return unpacked(state["notes"])["layout"], state["lookout.usual.past"][..., :3]

    @cached_property
    def alerts(self) -> list[dict[str, Any]]:
        """The latest alerts."""
        return list(deque(journal.read(self.run.folder.alerts), _LINES))

    @cached_property
    def lineage(self) -> list[dict[str, Any]]:
        """The latest lines of the lineage journal."""
        return list(deque(journal.read(self.run.folder.lineage), _LINES))

    @property
    def judge(self) -> Path | None:
        """The file of the world model that scores surprise."""
        if not self.roster or not self.roster.judge:
            return None
        return self.run.folder.population / model_file(self.roster.judge)

    def embeddings(self) -> State:
        """Return what that model made of some recent frames."""
        return part(checkpoints.read(self.judge), "embeddings") if self.judge else {}

    def _camera(self, name: str) -> State:
        return part(self._state, CAMERAS + name)
