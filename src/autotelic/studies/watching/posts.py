"""The coordinator's side of one camera."""

import sys
import time
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.errors import ActorLost, InputError, RunError
from autotelic.learners.curiosity.examples import Examples
from autotelic.learners.curiosity.forecast import Forecast
from autotelic.learners.curiosity.state import State, joined, part, unpacked
from autotelic.learners.curiosity.usual import Example
from autotelic.recipes import CameraConfig
from autotelic.studies.study import Crew, Pending
from autotelic.studies.watching.watcher import Briefing, Stretch, Watcher
from autotelic.worlds.camera.referee import Score

# Seconds. After a refused login the wait is long, or the camera would lock the account.
_FIRST_WAIT, _NODE_WAIT, _LONGEST_WAIT, _SILENCE = 0.5, 4, 60, 120
_FIRST_REFUSAL, _LONGEST_REFUSAL = 600, 7200


class Post:
    """Asks a camera's actor for frames. A real camera that fails is asked again, ever more slowly.

    Attributes:
        state: The watcher's, as it last handed it in.
        rows: What it has taken since the last commit.
        count: Its frames in all.
        pending: The call for frames that is under way.
        saving: That for its state.
    """

    def __init__(
        self, config: CameraConfig, name: str, crew: Crew, state: State, count: int
    ) -> None:
        self._config, self.name, self.state, self.count = config, name, state, count
        self._actor = crew.camera(partial(Watcher, config, name), config.named_cameras[name].node)
        self._briefing, self._whole = Briefing(state), Briefing()
        self.rows: list[NDArray[Any]] = []
        self.pending: Pending | None = None
        self.saving: Pending | None = None
        self._trouble = ""
        self._failures, self._refusals, self._time, self._rest = 0, 0, 0.0, 0.0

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
            self._briefing.row = self.count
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
            self._rest = min(self._rest, _NODE_WAIT)  # Asking Ray costs the camera nothing.
            return None
        stretch.rows = stretch.rows[:most]
        if len(stretch.rows):
            self.rows.append(stretch.rows)
            self.count += len(stretch.rows)
            if self._trouble:
                print(f"Camera {self.name} is back.", file=sys.stderr)
            self._trouble, self._failures, self._refusals, self._rest = "", 0, 0, 0
        if stretch.error and not self._config.live:
            raise RunError(f"camera {self.name}: {stretch.error}")
        # A login that has worked may be refused only for a while, as by a camera that is booting.
        if stretch.refused and not self.count and len(self._config.named_cameras) == 1:
            raise InputError(f"{stretch.error}. Then carry on with `autotelic resume`")
        if stretch.error:
            self._fail(stretch.error, refused=stretch.refused)
        return stretch

    def ask_state(self) -> None:
        """Start a call for its state, which does not wait for `watch`."""
        self.saving = self.saving or self._actor.start("state")

    def collect_state(self) -> None:
        """Take its state, if that has come. A real camera that is lost keeps the one before."""
        if not self.saving or not self.saving.ready():
            return
        saving, self.saving = self.saving, None
        try:
            if not (state := saving.result()):
                raise ActorLost(f"the actor of camera {self.name} died")
        except ActorLost:
            if not self._config.live:
                raise
        else:  # As they come, the arrays hold on to Ray's shared memory.
            self.state = {name: array.copy() for name, array in state.items()}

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

    def _fail(self, reason: str, *, refused: bool = False) -> None:
        """One bad picture costs no wait."""
        if refused:
            self._rest = min(_FIRST_REFUSAL << self._refusals, _LONGEST_REFUSAL)
            self._refusals += 1
            self._complain(reason, f" in {self._rest / 60:.0f} minutes")
        else:
            self._rest = min(self._failures and max(2 * self._rest, _FIRST_WAIT), _LONGEST_WAIT)
            self._failures += 1
            self._complain(reason)

    def _complain(self, reason: str, when: str = "") -> None:
        message = f"Camera {self.name} gives no frames: {reason}. Trying again{when}."
        if message != self._trouble:
            print(message, file=sys.stderr)
        self._trouble = message
