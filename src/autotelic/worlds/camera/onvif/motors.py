"""The PTZ service's commands, one at a time, in aims."""

import time
from contextlib import suppress
from datetime import timedelta
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.onvif.link import Unanswered
from autotelic.worlds.camera.onvif.refusal import LoginRefused
from autotelic.worlds.camera.onvif.scale import AXES, Aim, Scale
from autotelic.worlds.camera.onvif.soap import Revoked, Soap, every, number, text
from autotelic.worlds.camera.onvif.survey import ABSOLUTE, CONTINUOUS, RELATIVE, TURN, Survey

_PRESET = "autotelic"
_STATUS_REST = 60


class Motors:
    """Moves and stops a head.

    Attributes:
        moves: How many moves were begun.
        began: When the last one was, by `time.monotonic`.
        running: The part that has a continuous move which no stop has ended.
    """

    def __init__(self, soap: Soap, survey: Survey, scale: Scale) -> None:
        self._soap, self.survey, self.scale = soap, survey, scale
        self.moves, self.began, self.running = 0, 0.0, ""
        self._timeouts = True
        self._status_failures, self._status_due = 0, 0.0

    def status(self) -> tuple[Aim, bool]:
        """Return the aim, with NaN for what is not reported, and whether it says that it moves."""
        aim = np.full(3, np.nan)
        if time.monotonic() < self._status_due:
            return aim, False
        try:
            reply = self._call("GetStatus")
        except CameraError:
            self._status_failures += 1
            if self._status_failures >= 2:
                self._status_due = time.monotonic() + _STATUS_REST
            return aim, False
        self._status_failures = 0
        for part, axes in AXES.items():
            for found in every(reply, f".//Position/{part}"):
                numbers = np.array([number(found.get(name)) for name in "xy"[: len(aim[axes])]])
                aim[axes] = self.scale.read(part, numbers, found.get("space", ""))
        said = " ".join(word for it in every(reply, ".//MoveStatus") for word in it.itertext())
        return aim, "MOVING" in said.upper()

    def forget_failures(self) -> None:
        """Ask for the status again, as after a reboot."""
        self._status_failures, self._status_due = 0, 0

    def absolute(self, parts: list[str], aim: Aim) -> None:
        """Send parts of the head to an aim."""
        position = {p: self._vector(p, ABSOLUTE, self.scale.position(p, aim)) for p in parts}
        self._move(ABSOLUTE, Position=position)

    def relative(self, part: str, step: Aim) -> Aim:
        """Move a part by a step, or as much of it as one command can. Returns that much."""
        units = self.scale.translation(part)
        ranges = np.array(self.survey.spaces[part, RELATIVE][0].ranges)
        numbers = np.clip(step * units, *ranges.T)
        self._move(RELATIVE, Translation={part: self._vector(part, RELATIVE, numbers)})
        return np.divide(numbers, units, out=np.zeros_like(step), where=units != 0)

    def timed(self, part: str, velocity: Aim, seconds: Aim) -> Aim:
        """Run each axis of a part for its time, at a share of full speed. Returns the times run."""
        ran, stopped = np.zeros_like(seconds), False
        start = time.monotonic()
        self.moves, self.began, self.running = self.moves + 1, start, part
        try:
            for end in np.unique(seconds[seconds > 0]):
                going = seconds >= end
                if (left := seconds.max() - (time.monotonic() - start)) <= 0:
                    break
                self._run(part, velocity * going, left)
                self._soap.link.pause(start + end - time.monotonic())
                ran[going] = time.monotonic() - start
        except (LoginRefused, Revoked):
            if stopped := not ran.any():  # It never began.
                self.running = ""
            raise
        finally:
            stopped = stopped or self.halt()
        if not stopped:
            raise Unanswered(f"{self._soap.link.name} did not confirm that its head has stopped")
        return ran

    def halt(self) -> bool:
        """Stop the head, from any thread and at any time. Returns whether the camera agreed."""
        timeout = min(self._soap.link.settings.timeout, 1 + 3 * self._soap.latency)

        def agrees(operation: str, **arguments: Any) -> bool:
            with suppress(CameraError):
                self._call(operation, timeout=timeout, urgent=True, **arguments)
                return True
            return False

        stopped = False
        if part := self.running:  # Some cameras heed only this, and some only Stop.
            still = self._vector(part, CONTINUOUS, np.zeros(3)[AXES[part]])
            stopped = agrees(CONTINUOUS, Velocity={part: still})
        if agrees("Stop", PanTilt=True, Zoom=True) or agrees("Stop") or stopped:
            self.running = ""
            return True
        return False

    def assume_running(self) -> None:
        """Have the next halt end a continuous move, if the head can make one."""
        self.running = TURN if CONTINUOUS in self.survey.ways(TURN) else ""

    def go_home(self) -> None:
        """Send the head to the home that its owner has set."""
        self._move("GotoHomePosition")

    def go_to_preset(self) -> None:
        """Send the head to our own preset, which is made where it stands if there is none."""
        for preset in every(self._call("GetPresets"), "Preset"):
            if text(preset, "Name") == _PRESET:
                self._move("GotoPreset", PresetToken=preset.get("token", ""))
                return
        # With no token given, a camera must take a free one. Asking again shows that it kept it.
        self._call("SetPreset", PresetName=_PRESET)
        if _PRESET not in [text(it, "Name") for it in every(self._call("GetPresets"), "Preset")]:
            raise CameraError(f"{self._soap.link.name} does not keep presets")

    def _run(self, part: str, velocity: Aim, seconds: float) -> None:
        ranges = np.array(self.survey.spaces[part, CONTINUOUS][0].ranges)
        numbers = velocity * self.scale.sign[AXES[part]] * abs(ranges).max(1)
        arguments: dict[str, Any] = {"Velocity": {part: self._vector(part, CONTINUOUS, numbers)}}
        # A reply that hangs must not keep the head running for long.
        arguments["timeout"] = seconds + 0.5 + 3 * self._soap.latency
        if self._timeouts:
            try:
                self._call(CONTINUOUS, Timeout=timedelta(seconds=int(seconds) + 1), **arguments)
                return
            except Unanswered:
                raise
            except CameraError:
                pass
        self._call(CONTINUOUS, **arguments)
        self._timeouts = False

    def _vector(self, part: str, way: str, numbers: Aim) -> dict[str, Any]:
        # Fixed notation, since some cameras can't read 1e-05.
        vector = {name: f"{value + 0:.6f}" for name, value in zip("xy", numbers, strict=False)}
        return vector | {"space": self.survey.spaces[part, way][0].uri or None}

    def _move(self, operation: str, **arguments: Any) -> None:
        self.moves, self.began = self.moves + 1, time.monotonic()
        self._call(operation, **arguments)

    def _call(self, operation: str, **arguments: Any) -> Element:
        return self._soap.call("PTZ", operation, ProfileToken=self.survey.profile, **arguments)
