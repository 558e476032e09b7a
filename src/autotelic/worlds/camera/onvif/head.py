"""Bringing a head to an aim, by the best way that works."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from autotelic.worlds.camera.camera import CameraError, Look, Reach
from autotelic.worlds.camera.onvif.choices import Choices
from autotelic.worlds.camera.onvif.eye import Eye
from autotelic.worlds.camera.onvif.landmarks import Landmarks
from autotelic.worlds.camera.onvif.link import Abandoned, Link, Unanswered
from autotelic.worlds.camera.onvif.motors import Motors
from autotelic.worlds.camera.onvif.scale import AXES, Aim, Scale
from autotelic.worlds.camera.onvif.soap import Soap
from autotelic.worlds.camera.onvif.stepper import SMALL, Stepper
from autotelic.worlds.camera.onvif.survey import ABSOLUTE, TURN, ZOOM, Survey
from autotelic.worlds.camera.onvif.tracker import Tracker
from autotelic.worlds.camera.settings import CameraSettings

_MOST_STEPS, _MOST_TRIMS = 8, 4
_MASKS = {TURN: np.array([1.0, 1, 0]), ZOOM: np.array([0.0, 0, 1])}


class _Unmoved(CameraError):
    """A move was accepted, and nothing shows that it was made."""


class Head:
    """One profile of a camera. What it learns of the mechanism outlasts a reboot.

    Attributes:
        way: How it last turned.
        zooms: Whether it can be brought to a given zoom.
    """

    def __init__(self, soap: Soap, survey: Survey, settings: CameraSettings) -> None:
        self._link: Link = soap.link
        self._settings, self.survey = settings, survey
        self.scale, self.eye = Scale(survey, settings.onvif), Eye(soap, survey.profile)
        self.motors = Motors(soap, survey, self.scale)
        self.tracker = Tracker(soap.link, self.motors, self.eye)
        self._stepper, self._landmarks = Stepper(self.motors, settings.onvif.speed), Landmarks()
        ways = survey.ways(ZOOM)
        self.zooms = bool(ABSOLUTE in ways or (ways and self.tracker.reported[2]))
        self.way, self._together = survey.ways(TURN)[0], ABSOLUTE in ways
        self._anchors: list[Callable[[], None]] = [
            *[self.motors.go_home] * survey.home,
            *[self.motors.go_to_preset] * survey.presets,
        ]
        self._proven: set[tuple[str, str]] = set()
        self._ignored: set[str] = set()  # Ways of turning after which the picture was the same.
        self._trim_gain, self._slack = np.ones(3), np.zeros(3)
        self.restart()

    def restart(self) -> None:
        """Give every way another chance, and doubt the reckoning, as after a reboot."""
        self._ways = {part: Choices(self.survey.ways(part)) for part in AXES}
        self._lost = True
        self.motors.forget_failures()

    def look(self, target: Aim | None) -> Look:
        """Look at an aim, or without moving."""
        tracker, moves = self.tracker, self.motors.moves
        tracker.begin()
        if target is not None:
            self._zoom_sent = False
            self._slack *= 0.9
            self._turn(target)
            there = tracker.reported[2] and abs(target - tracker.aim)[2] < SMALL[2] / 20
            if self.zooms and not (there or self._zoom_sent):
                with suppress(CameraError):  # The frame is good at the zoom that it has.
                    self._bring(ZOOM, target)
            if self._reckons:
                self._trim(target)
        tracker.picture()
        aim = tracker.aim.copy()
        if target is not None and self.scale.wraps:  # At the seam, name the end that was asked for.
            pan = target[0] + (aim[0] - target[0] + 180) % 360 - 180
            if abs(pan - target[0]) < 5:
                aim[0] = pan.clip(*self.scale.ends[0])
        estimated = not tracker.reported[: 3 if self.zooms else 2].all()
        pose = self.scale.pose(aim)
        return Look(self.eye.last, pose, self.eye.time, estimated, self.motors.moves - moves)

    @property
    def _reckons(self) -> bool:
        return self.way != ABSOLUTE and not self.tracker.reported[0]

    def _turn(self, target: Aim) -> None:
        ways = set(self.survey.ways(TURN))
        try:
            self._bring(TURN, target)
        except CameraError:
            if self._ignored != ways:
                raise
            # No way changes the picture, so the picture says nothing of which ones work.
            self._ignored, self._proven = set(), {(TURN, way) for way in ways}
            self.restart()
            self._bring(TURN, target)

    def _bring(self, part: str, target: Aim) -> None:
        def by(way: str) -> None:
            before = self.tracker.aim.copy()
            try:
                if way == ABSOLUTE:
                    self._jump(part, target)
                else:
                    self._walk(way, part, target)
            except CameraError as error:
                if not self.motors.halt() and isinstance(error, Unanswered):
                    raise Abandoned(str(error)) from None
                self.tracker.aim = before
                self._lost |= isinstance(error, Unanswered)
                self.tracker.begin()
                raise
            if part == TURN:
                self.way = way

        if (part, self._ways[part].order[0]) not in self._proven and not self.tracker.in_view:
            self.tracker.picture()  # To hold the next one against.
        self._ways[part].first(by)

    def _jump(self, part: str, target: Aim) -> None:
        tracker = self.tracker
        parts = [TURN, ZOOM] if part == TURN and self._together else [part]
        mask = sum(_MASKS[name] for name in parts)
        there = tracker.reported & (abs(target - tracker.aim) < SMALL / 20)
        if there[AXES[part]].all():
            return
        try:
            self.motors.absolute(parts, target)
        except Unanswered:
            # Some cameras answer only when they have arrived.
            tracker.follow((target - tracker.aim) * mask, 0)
            if (tracker.reported & (abs(target - tracker.aim) < SMALL))[AXES[part]].all():
                return
            raise
        except CameraError:
            if len(parts) == 1:
                raise
            parts, mask = [part], _MASKS[part]
            self.motors.absolute(parts, target)
            self._together = False
        try:
            self._follow(ABSOLUTE, part, (target - tracker.aim) * mask)
        except _Unmoved:
            if part == ZOOM:
                raise
            # It may have stood there already, whatever it said. A step aside tells.
            for aim in (self._beside(target), target):
                self.motors.absolute(parts, aim)
                self._follow(ABSOLUTE, part, (aim - tracker.aim) * mask)
            self._ignored.discard(ABSOLUTE)
        # A camera may heed only half of a command.
        self._zoom_sent = ZOOM in parts and abs(target - tracker.aim)[2] < SMALL[2]

    def _beside(self, target: Aim) -> Aim:
        """Return an aim a few degrees to one side, within the allowed range."""
        allowed, pose = Reach(self._settings.pan, (-90, 90), (0, 180)), self.scale.pose(target)
        pan = allowed.nearest(pose).pan
        steps = np.clip([pan - 5, pan + 5], *allowed.pan) - pan
        steps = (target[0] + steps).clip(*self.scale.limits[0]) - target[0]
        return target + np.array([max(steps, key=abs), 0, 0])

    def _walk(self, way: str, part: str, target: Aim) -> None:
        tracker, mask = self.tracker, _MASKS[part]
        axis = AXES[part].start
        if not tracker.reported[axis] and part == ZOOM:
            raise CameraError(f"{self._link.name} does not say how far it has zoomed")
        if not tracker.has_reported and (self._lost or self._remaining(target, mask).any()):
            self._anchor(way)
        for _ in range(_MOST_STEPS):
            step, seen = self._remaining(target, mask), tracker.reported[axis]
            if not step.any():
                break
            expected = self._stepper.step(way, part, step, cautious=seen)
            moved = self._follow(way, part, expected)
            if tracker.reported[axis]:
                clear = (abs(tracker.aim[:, None] - self.scale.ends) > SMALL[:, None] / 4).all(1)
                self._stepper.learn(np.where(clear, moved, np.nan))
                self._note_overshoot(step, step - moved)
            elif seen:  # Its reports have just stopped, or proved false.
                self._walk(way, part, target)
                return
            elif (abs(expected) > 0.9 * abs(step) - SMALL / 100).all():
                break
        if not tracker.reported[axis]:
            tracker.aim[:2] = target[:2]

    def _remaining(self, target: Aim, mask: Aim) -> Aim:
        step = (target - self.tracker.aim) * mask
        near = max(self.scale.pose(target).fov / 100, 0.3)
        return np.where(abs(step) > np.maximum([near, near, 0.01], self._slack), step, 0)

    def _note_overshoot(self, before: Aim, after: Aim) -> None:
        """A head whose least step is coarse must settle for less, or it would hunt to and fro."""
        hunting = (before * after < 0) & (abs(after) > abs(before) / 2) & (abs(before) < 5 * SMALL)
        least = np.minimum(0.6 * abs(before - after), 2.5 * SMALL)
        # One overshoot may be a late packet, so the slack grows by degrees.
        self._slack = np.clip(least * hunting, self._slack, self._slack + 0.7 * SMALL)

    def _follow(self, way: str, part: str, step: Aim) -> Aim:
        """Wait out a step, and on a way's first use see that it did move the head."""
        tracker, axes = self.tracker, AXES[part]
        moved = tracker.follow(step, float(abs(step / self._stepper.speed).max()))
        seen = tracker.reported[axes].all()
        if (part, way) in self._proven or (abs(step) < 1.5 * SMALL)[axes].all():
            pass
        elif seen and (abs(moved) > SMALL / 5)[axes].any():
            self._proven.add((part, way))
        elif seen or (part == TURN and len(self.survey.ways(TURN)) > 1):
            # A zoom that went with the turn would explain a new view.
            zoomed = seen and tracker.reported[2] and abs(moved[2]) > SMALL[2]
            changed = not zoomed and tracker.view_changed()
            if changed is False or (seen and not changed):
                self._ignored |= set() if seen else {way}
                raise _Unmoved(f"{self._link.name} accepted {way}, but did not move")
            if changed:
                self._proven.add((part, way))
            if seen:
                tracker.distrust(axes, step)
        if not tracker.reported[axes].all() and way != ABSOLUTE and not tracker.pictured:
            tracker.picture()
        return moved

    def _anchor(self, way: str) -> None:
        """Start from a fixed place, so that the errors of earlier moves don't add up."""
        tracker, settings = self.tracker, self._settings
        middle = np.array([*self.scale.ends[:2].mean(1), tracker.aim[2]])
        ranges = zip((settings.pan, settings.tilt), middle, strict=False)
        allowed = all(low <= angle <= high for (low, high), angle in ranges)
        if settings.onvif.end_stops:
            if self._lost:
                self._sweep(way)
        elif self._lost or allowed:
            while self._anchors and not self._go_to_anchor(middle):
                del self._anchors[0]
            if settings.privacy and not self._anchors:
                raise CameraError(
                    f"{self._link.name} has no position, home or presets, so privacy zones can't "
                    "be placed: set onvif.end_stops=true"
                )
        self._lost = False

    def _go_to_anchor(self, middle: Aim) -> bool:
        tracker = self.tracker
        step = middle - tracker.aim
        try:
            self._anchors[0]()
        except CameraError as error:
            if isinstance(error, Unanswered) or (TURN, "anchor") in self._proven:
                raise
            return False
        longest = np.ptp(self.scale.ends, axis=1) / 2 if self._lost else step
        tracker.follow(step, float(abs(longest / self._stepper.speed)[:2].max()))
        if self._lost or abs(step).max() < 5:
            tracker.rest()
        elif (TURN, "anchor") in self._proven:
            tracker.picture()
        elif (changed := tracker.view_changed()) is False:
            tracker.aim -= step
            return False
        elif changed:
            self._proven.add((TURN, "anchor"))
        return True

    def _sweep(self, way: str) -> None:
        left = -1.25 * np.ptp(self.scale.ends, axis=1) * _MASKS[TURN]
        for _ in range(_MOST_STEPS):
            if (left < -SMALL).any():
                step = self._stepper.step(way, TURN, left, cautious=False)
                self.tracker.follow(step, float(abs(step / self._stepper.speed).max()))
                self.tracker.aim[:2] = self.scale.ends[:2, 0]
                self.tracker.rest()
                left = np.minimum(left - step, 0)

    def _trim(self, target: Aim) -> None:
        """Steer by the picture until it matches the one that this aim gave before."""
        tracker, last = self.tracker, np.zeros(3)
        # From an anchor the error is small, and a large one is more likely a drifting cloud.
        most = 0.2 if self._anchors and not self._settings.onvif.end_stops else 0.7
        for _ in range(_MOST_TRIMS):
            tracker.picture()
            off = self._landmarks.correction(self.scale.pose(target), self.eye.last, most)
            self._note_overshoot(last, off)
            off = self._remaining(tracker.aim + off, _MASKS[TURN])
            if not off.any():
                return
            # The settings may be wrong about an axis's speed, or about its sign.
            for axis in np.flatnonzero((abs(last) > SMALL) & (abs(last - off) > abs(last) / 10)):
                gain = self._trim_gain[axis] * last[axis] / (last[axis] - off[axis])
                self._trim_gain[axis] = np.sign(gain) * np.clip(abs(gain), 0.1, 3)
            step = self._stepper.step(self.way, TURN, off * self._trim_gain, cautious=False)
            tracker.follow(step, 0)
            tracker.aim[:2], last = target[:2], off
