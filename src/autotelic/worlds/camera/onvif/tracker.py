"""Knowing where a head points and when it is at rest, from its reports and its pictures."""

import time

import numpy as np

from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.onvif.eye import Eye
from autotelic.worlds.camera.onvif.link import Link
from autotelic.worlds.camera.onvif.motors import Motors
from autotelic.worlds.camera.onvif.scale import Aim
from autotelic.worlds.camera.onvif.stepper import SMALL


class Tracker:
    """Follows a head.

    Attributes:
        aim: Where it points: as reported, or else as reckoned.
        reported: For each axis, whether the last status gave its position.
        trusted: For each axis, false once its reports have proved to be made up.
        has_reported: Whether it has ever given a pan and tilt.
        pictured: Whether the eye's last picture was made since the last move.
    """

    def __init__(self, link: Link, motors: Motors, eye: Eye) -> None:
        self._link, self._motors, self._eye = link, motors, eye
        self.aim = np.array([*motors.scale.ends[:2].mean(1), 0])
        self.trusted, self.has_reported = np.ones(3, bool), False
        self._following: set[float] = set()  # Zooms at which pictures have followed a turn.
        self.begin()
        self._view = self.aim.copy(), eye.last

    @property
    def in_view(self) -> bool:
        """Whether the last steady picture was made at this aim."""
        return bool((abs(self.aim - self._view[0]) < SMALL).all())

    def begin(self) -> None:
        """Catch up with a head at rest, which someone else may have moved."""
        self._idles = not self._read()  # If not, its MoveStatus is stuck.
        self.pictured, self._travel = False, 0.0

    def follow(self, step: Aim, travel: float) -> Aim:
        """Wait out a move of about `step` and `travel` seconds. Returns how far it went."""
        before, lag = self.aim.copy(), self._link.settings.lag
        start = changed = time.monotonic()
        axes, last = step != 0, before
        patience = self._link.settings.timeout / 4 + lag
        self.pictured = False
        while True:
            self._link.pause(0.03 + min(lag, 1) / 10)
            moving, now = self._read() and self._idles, time.monotonic()
            if (abs(self.aim - last) > SMALL / 8).any():
                last, changed = self.aim.copy(), now
            if moving:
                quiet = 2 * travel + patience
            elif not self.reported[axes].any():
                break
            elif last is before:
                quiet = patience  # It may be slow to start.
            elif (abs(self.aim - before - step) < SMALL / 2)[axes & self.reported].all():
                quiet = 0.01
            else:
                quiet = 0.1 + lag  # It may report only now and then.
            if now - changed >= quiet:
                self._idles &= not moving
                break
            if now - start > 20 * patience + 4 * travel:
                self._motors.halt()
                break
        unseen = axes & ~self.reported
        self.aim[unseen] = (before + step)[unseen]
        self._travel = max(travel - (now - start), 0.1) if unseen.any() else 0
        moved = self.aim - before
        if self._motors.scale.wraps and abs(moved[0]) > SMALL[0]:
            moved[0] = step[0] + (moved[0] - step[0] + 180) % 360 - 180
            self.aim[0] = before[0] + moved[0]
        return moved

    def distrust(self, axes: slice, step: Aim) -> None:
        """Reckon these axes from now on, since their reports did not show a step that was made."""
        self.trusted[axes] = self.reported[axes] = False
        self.has_reported &= bool(self.trusted[0])
        self.aim[axes] += step[axes]
        self._view = self.aim.copy(), self._view[1]

    def rest(self) -> None:
        """Wait for a steady picture, of whatever view."""
        self._eye.settle(None, self._travel)
        self._view, self.pictured = (self.aim.copy(), self._eye.last), True

    def view_changed(self) -> bool | None:
        """Take a steady picture, and return whether it is of a new view, if that shows."""
        changed = self._eye.settle(self._view[1], self._travel)
        if changed is False and self._eye.other_source():
            changed = self._eye.settle(self._view[1], self._travel)
        self._view, self.pictured = (self.aim.copy(), self._eye.last), True
        return changed

    def picture(self) -> None:
        """Have the eye hold a picture of where the head is, made while it stood there."""
        for _ in range(3):
            aim = self.aim.copy()
            if not self.pictured:
                self._take()
            self._read()
            drift = abs(self.aim - aim)
            if ((np.minimum(drift, 360 - drift)) < SMALL).all():
                return
            self.pictured = False
        raise CameraError(f"{self._link.name} keeps moving: is a patrol or tracking switched on?")

    def _take(self) -> None:
        view, zoom = self._view, round(self.aim[2], 1)
        shift = abs(self.aim - view[0])
        sideways = min(shift[0], abs(360 - shift[0])) * np.cos(np.radians(self.aim[1]))
        turned = max(sideways, shift[1]) > max(2, self._motors.scale.pose(self.aim).fov / 20)
        if not turned and shift[2] < 0.1:
            self.rest()
            return
        changed = self.view_changed()
        # A head that is only a crop of a fixed picture shows no turn until it zooms in.
        if changed and shift[2] < SMALL[2]:
            self._following.add(zoom)
        elif changed is False and self._following and zoom >= min(self._following):
            self._view, self.pictured = view, False
            raise CameraError(f"{self._link.name} still shows the view from before its move")

    def _read(self) -> bool:
        """Take in the status, and return whether it says that the head is moving."""
        aim, moving = self._motors.status()
        self.reported = np.isfinite(aim) & self.trusted
        self.has_reported = bool((self.has_reported or self.reported[0]) and self.trusted[0])
        self.aim = np.where(self.reported, aim, self.aim)
        return moving
