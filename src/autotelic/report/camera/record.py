"""What the figures need from a stored camera run. Of a long run they take the latest part."""

import json
from collections import deque
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from autotelic.errors import InputError
from autotelic.learners.curiosity.roster import Roster, model_file
from autotelic.learners.curiosity.state import State, part, unpacked
from autotelic.learners.curiosity.views import Views
from autotelic.storage import checkpoints, journal
from autotelic.storage.commit import CAMERAS
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.worlds.camera.camera import Reach

_ROWS, _LINES = 20_000, 4000


class Record:
    """A camera run as of its last commit."""

    def __init__(self, run: StoredRun) -> None:
        self.run, self._state = run, run.shown_state()
        population = part(self._state, "population")
        self.roster = Roster.unpacked(population["roster"]) if population else None
        self.cameras = [name for name in run.attributes.get("cameras", []) if self._camera(name)]
        # What the judge made of some recent frames. A live run soon deletes its file.
        self.embeddings = part(checkpoints.read(self.judge), "embeddings") if self.judge else {}

    def span(self, camera: str) -> range:
        """Return the rows that a camera holds."""
        return self.run.commit.span(f"{CAMERAS}{camera}/time")

    def rows(self, camera: str, *names: str) -> tuple[range, list[NDArray[Any]]]:
        """Return the numbers of a camera's latest rows, and these arrays there."""
        rows = self.span(camera)[-_ROWS:]
        return rows, [self.run[f"{CAMERAS}{camera}/{n}"][rows.start : rows.stop] for n in names]

    def usual(self, camera: str) -> tuple[Views, NDArray[Any]]:
        """Return a camera's views, and the usual picture of each."""
        state = self._camera(camera)
        layout = unpacked(state["notes"])["layout"]
        return Views(Reach(**layout["reach"]), layout["fov"]), state["lookout.usual.past"][..., :3]

    @cached_property
    def alerts(self) -> list[dict[str, Any]]:
        """The latest alerts."""
        return _latest(self.run.folder.alerts)

    def alerts_of(self, camera: str) -> list[dict[str, Any]]:
        """Return one camera's among them."""
        return [alert for alert in self.alerts if alert["camera"] == camera]

    @cached_property
    def lineage(self) -> list[dict[str, Any]]:
        """The latest lines of the lineage journal."""
        return _latest(self.run.folder.lineage)

    @property
    def judge(self) -> Place | None:
        """The file of the world model that scores surprise."""
        if not self.roster or not self.roster.judge:
            return None
        return self.run.folder.own(self.run.folder.population / model_file(self.roster.judge))

    def _camera(self, name: str) -> State:
        return part(self._state, CAMERAS + name)


def _latest(file: Place) -> list[dict[str, Any]]:
    try:
        return [json.loads(line) for line in deque(journal.lines(file), _LINES)]
    except ValueError as error:
        raise InputError(f"the run is damaged: a line of {file} is not JSON: {error}") from None
