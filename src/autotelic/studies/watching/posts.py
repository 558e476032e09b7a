"""The coordinator's side of one camera."""

import sys
import time
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import ActorLost
from autotelic.learners.curiosity.examples import Examples
from autotelic.learners.curiosity.forecast import Forecast
from autotelic.learners.curiosity.state import State, joined, part, unpacked
from autotelic.learners.curiosity.usual import Example
from autotelic.recipes import CameraConfig
from autotelic.studies.study import Crew, Pending
from autotelic.studies.watching.watcher import Briefing, Stretch, Watcher
from autotelic.worlds.camera.referee import Score

_LONGEST_WAIT, _SILENCE = 60, 120  # Seconds.


class Post:
    """Asks a camera's actor for frames. A real camera that fails is asked again, ever more slowly.

    Attributes:
        state: The watcher's, as of the last commit at which it answered.
        rows: What it has taken since the last commit.
        count: Its frames in all.
        pending: The call that is under way.
    """

    def __init__(
        self, config: CameraConfig, name: str, crew: Crew, state: State, count: int
    ) -> None:
        self._config, self.name, self.state, self.count = config, name, state, count
        self._actor = crew.camera(partial(Watcher, config, name), config.named_cameras[name].node)
        self._briefing, self._whole = Briefing(state), Briefing()
        self.rows: list[NDArray[Any]] = []
        self.pending: Pending | None = None
        self._trouble, self._failures, self._time = "", 0, 0.0

    def brief(self, judge: State | None, driver: State | None) -> None:
        """Hand over new networks with the next call."""
        for briefing in (self._briefing, self._whole):
            briefing.judge, briefing.driver = judge or briefing.judge, driver or briefing.driver

    def ask(self, most: int) -> None:
        """Ask for frames, unless it is busy or resting."""
        waited = time.monotonic() - self._time
        if self.pending and self._config.live and waited > _SILENCE + 60 / self._moves:
            self._complain("its Ray node does not answer")
        if not self.pending and most > 0 and waited >= self._rest:
            self.pending = self._actor.start("watch", most, self._briefing)
            self._briefing, self._time = Briefing(), time.monotonic()

    def collect(self, most: int) -> Stretch | None:
        """Take up to this many frames of an answer, if there is one."""
        if not self.pending or not self.pending.ready():
            return None
        pending, self.pending, self._time = self.pending, None, time.monotonic()
        try:
            stretch: Stretch = pending.result()
            if stretch.blank:
                raise ActorLost(f"the actor of camera {self.name} died")
        except ActorLost as error:
            if not self._config.live:
                raise
            self._briefing = Briefing(self.state, self._whole.judge, self._whole.driver)
            self._fail(str(error))
            return None
        self.rows.append(stretch.rows[:most])
        self.count += len(self.rows[-1])
        if len(stretch.rows):
            if self._trouble:
                print(f"Camera {self.name} is back.", file=sys.stderr)
            self._trouble, self._failures = "", 0
        if stretch.error:
            self._fail(stretch.error)
        return stretch

    def call(self, method: str) -> Pending:
        """Start a call that does not wait for `watch`."""
        return self._actor.start(method)

    def hand_over(self) -> tuple[Example, dict[str, Any]]:
        """Return the cycle's examples, and the camera's reach and forecast."""
        lookout, examples = part(self.state, "lookout"), Examples(self._config)
        forecast = Forecast(len(lookout["ages"]))
        forecast.restore(part(lookout, "forecast"))
        examples.restore(part(lookout, "examples"))
        taken, self._briefing.new_cycle = examples.take(), True
        self.state.update(joined(lookout=joined(examples=examples.state())))
        outlook = {"rates": forecast.rates().tolist(), "lengths": forecast.lengths.tolist()}
        return taken, unpacked(self.state["notes"])["layout"] | outlook

    @property
    def score(self) -> Score:
        """How it has done against the scene's truth."""
        return Score(**unpacked(self.state["notes"])["score"]) if self.state else Score()

    @property
    def longest_gap(self) -> int:
        """The most frames that any view has gone unwatched."""
        return int(self.state.get("lookout.longest_gap", np.zeros(1))[0])

    @property
    def _moves(self) -> float:
        return self._config.named_cameras[self.name].moves_per_minute

    @property
    def _rest(self) -> float:
        """One bad picture costs no wait."""
        return min(0.25 * 2 ** min(self._failures, 20), _LONGEST_WAIT) * (self._failures > 1)

    def _fail(self, reason: str) -> None:
        self._failures += 1
        self._complain(reason)

    def _complain(self, reason: str) -> None:
        if reason != self._trouble:
            print(f"Camera {self.name} gives no frames: {reason}. Trying again.", file=sys.stderr)
        self._trouble = reason
