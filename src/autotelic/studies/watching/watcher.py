"""A camera and its lookout, which live in one actor on the camera's node."""

import threading
import time
import zlib
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.devices import resolve
from autotelic.errors import InputError
from autotelic.learners.curiosity.lookout import Aim, Lookout, Sighting, Why
from autotelic.learners.curiosity.state import State, joined, packed, part, unpacked
from autotelic.learners.curiosity.views import Views
from autotelic.recipes import CameraConfig
from autotelic.studies.watching.alerts import Alert, alerts_from, jpeg
from autotelic.studies.watching.rows import row_type
from autotelic.worlds.camera.camera import Camera, CameraError, Look
from autotelic.worlds.camera.care import CaredFor
from autotelic.worlds.camera.onvif.refusal import LoginRefused
from autotelic.worlds.camera.referee import Score
from autotelic.worlds.camera.virtual import VirtualCamera

_PATIENCE = 0.25  # Seconds after which what has been seen goes back, so that a stop is prompt.
_DULL_KEPT = 50  # One dull frame in this many outlives thinning.


@dataclass
class Briefing:
    """What has changed since a watcher was last called.

    Attributes:
        state: What it must start from; `{}` at the start of a run.
        judge: The weights of the world model that scores surprise from now on.
        driver: Those of the `agent` that steers, and of its `encoder`.
        new_cycle: Whether its examples have been taken.
        row: The row that its next frame will have. Frames that were lost on the way have none.
    """

    state: State | None = None
    judge: State | None = None
    driver: State | None = None
    new_cycle: bool = False
    row: int | None = None


@dataclass
class Stretch:
    """Some frames in a row.

    Attributes:
        closer: The id of an alert, and the JPEG of the second look at it.
        error: Why it ended early.
        refused: Whether that was the login.
        blank: Whether the watcher is new, and needs its state.
    """

    rows: NDArray[Any]
    alerts: list[Alert] = field(default_factory=list)
    closer: list[tuple[str, bytes]] = field(default_factory=list)
    error: str = ""
    refused: bool = False
    blank: bool = False


def camera_seed(seed: int, name: str) -> int:
    """Return a seed for one of a run's cameras."""
    return seed << 32 | zlib.crc32(name.encode())


class Watcher:
    """`state` and `close` may be called while `watch` waits for the camera."""

    def __init__(self, config: CameraConfig, name: str) -> None:
        self._config, self._name, self._settings = config, name, config.named_cameras[name]
        self._seed, self._virtual = camera_seed(config.seed, name), None
        camera: Camera
        if self._settings.real:
            from autotelic.worlds.camera.onvif.driver import OnvifCamera

            camera = OnvifCamera(self._settings)
        else:
            camera = self._virtual = VirtualCamera(self._settings, self._seed, config.side)
        self._camera, self._thinking = CaredFor(camera, self._settings), threading.Lock()
        self._known = Briefing()
        self._lookout: Lookout | None = None
        self._score, self._awaited = Score(), list[str]()
        self._row_type, self._count = row_type(config.side), 0

    def watch(self, most: int, briefing: Briefing) -> Stretch:
        """Take up to this many frames. It returns early with an alert."""
        stretch, rows = Stretch(np.empty(0, self._row_type)), list[Any]()
        with self._thinking:
            self._hear(briefing)
        if self._known.state is None:
            stretch.blank = True
            return stretch
        deadline = time.monotonic() + _PATIENCE
        try:
            lookout = self._lookout or self._begin(self._known.state)
            while len(rows) < most:
                rows.append(self._look(lookout, stretch))
                if stretch.alerts or time.monotonic() > deadline:
                    break
        except (CameraError, InputError) as error:
            stretch.error, stretch.refused = str(error), isinstance(error, LoginRefused)
        stretch.rows = np.array(rows, self._row_type)
        return stretch

    def state(self) -> State | None:
        """Return all that a later watcher needs, if the camera has answered at all."""
        with self._thinking:
            if not self._lookout:
                return None
            notes = {
                "layout": self._layout(self._lookout.views),
                "score": asdict(self._score),
                "awaited": self._awaited,
                "count": self._count,
                "head": self._virtual and [self._virtual.step, self._virtual.pose],
            }
            return joined(lookout=self._lookout.state()) | {"notes": packed(notes)}

    def close(self) -> None:
        """Stop the head."""
        self._camera.close()

    def _hear(self, briefing: Briefing) -> None:
        known = self._known
        self._count = self._count if briefing.row is None else briefing.row
        known.state = known.state if briefing.state is None else briefing.state
        known.judge, known.driver = briefing.judge or known.judge, briefing.driver or known.driver
        if not (lookout := self._lookout):
            return
        if briefing.new_cycle:
            lookout.examples.take()
        if known.judge or known.driver:
            from autotelic.learners.curiosity.frozen import Driver, Judge

            config, pinned = self._config, self._settings.real or self._settings.node
            device = resolve("cpu" if pinned else config.device)
            lookout.judge = Judge(config, known.judge, device) if known.judge else lookout.judge
            lookout.driver = (
                Driver(config, known.driver, device) if known.driver else lookout.driver
            )
            known.judge = known.driver = None

    def _layout(self, views: Views) -> Any:
        """What was learned of each view holds only while this stays the same."""
        layout = {"reach": asdict(views.reach), "fov": views.fov, "privacy": self._settings.privacy}
        scenery = self._virtual and self._virtual.fingerprint
        return unpacked(packed(layout | {"scenery": scenery}))

    def _begin(self, state: State) -> Lookout:
        views = Views(self._camera.reach(), self._settings.fov)
        lookout = Lookout(views, self._config, self._seed)
        with self._thinking:
            if state:
                notes = unpacked(state["notes"])
                self._score = Score(**notes["score"])
                if self._virtual and notes["head"]:
                    # Rows may be newer than the state, if the newest checkpoint was damaged.
                    step, pose = notes["head"]
                    self._virtual.place(step + self._count - notes["count"], pose)
                if notes["layout"] == self._layout(views):
                    lookout.restore(part(state, "lookout"))
                    self._awaited = notes["awaited"]
            self._lookout, self._known.state = lookout, {}
            self._hear(Briefing())
        return lookout

    def _look(self, lookout: Lookout, stretch: Stretch) -> tuple[Any, ...]:
        aim = lookout.aim()
        try:
            look = self._camera.look(aim.pose)
        except CameraError:
            with self._thinking:
                lookout.pass_over(aim)
                del self._awaited[: aim.why == Why.SECOND_LOOK]
            raise
        with self._thinking:
            sighting = lookout.see(aim, look)
            if aim.why == Why.SECOND_LOOK:
                stretch.closer.append((self._awaited.pop(0), jpeg(look.picture)))
            curious = self._config.policy == "curious"
            alerts = alerts_from(self._name, self._count, look, sighting, closer=curious)
            stretch.alerts += alerts
            self._awaited += [alert.record["id"] for alert in alerts if curious]
            if self._virtual and self._virtual.script:
                alarms, new = (
                    [(s.pan, s.tilt) for s in some] for some in (sighting.found, sighting.new)
                )
                self._score.note(self._virtual.script, self._virtual.step, look.pose, alarms, new)
            self._count += 1
        return self._row(aim, look, sighting)

    def _row(self, aim: Aim, look: Look, sighting: Sighting) -> tuple[Any, ...]:
        keep = sighting.found or aim.why == Why.SECOND_LOOK or self._count % _DULL_KEPT == 1
        scored = sighting.score, sighting.reward, len(sighting.found), len(sighting.new)
        return (
            look.time,
            *look.pose,
            look.estimated,
            aim.view,
            aim.why,
            *scored,
            bool(keep),
            sighting.frame,
        )
