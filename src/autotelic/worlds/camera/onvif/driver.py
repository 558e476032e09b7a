"""A real camera as a `Camera`: connecting, reconnecting and closing."""

import atexit
import threading
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from autotelic.worlds.camera.camera import CameraError, Look, Pose, Reach
from autotelic.worlds.camera.onvif.guard import Guard
from autotelic.worlds.camera.onvif.head import Head
from autotelic.worlds.camera.onvif.link import Abandoned, Link
from autotelic.worlds.camera.onvif.refusal import LoginRefused
from autotelic.worlds.camera.onvif.soap import Revoked, Soap
from autotelic.worlds.camera.onvif.survey import survey
from autotelic.worlds.camera.settings import CameraSettings

Result = TypeVar("Result")


class OnvifCamera:
    """Connects when it is first asked for something, and again after each `CameraError`."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings, self._link = settings, Link(settings)
        self.soap = Soap(self._link)
        self._head: Head | None = None
        self._reach: Reach | None = None
        self._connected, self._busy = False, threading.RLock()
        self._guard = Guard()
        atexit.register(self.close)

    def reach(self) -> Reach:
        """Return where it can look. This moves nothing."""
        return self.with_head(self._reach_of)

    def look(self, pose: Pose | None) -> Look:
        """Move, unless `pose` is None, and return a picture that was made at rest."""

        def look(head: Head) -> Look:
            if pose is None:
                return head.look(None)
            self._guard.watch(head.motors)
            try:
                return head.look(head.scale.aim(_within(self._reach_of(head), pose)))
            except Revoked:
                raise  # A stop would be refused too.
            except BaseException:
                self._halt()
                raise
            finally:
                if not head.motors.running:
                    self._guard.watch(None)

        return self.with_head(look)

    def with_head(self, use: Callable[[Head], Result]) -> Result:
        """Call `use` on the connected head. Raises only `CameraError`."""
        kind = CameraError
        with self._busy:
            try:
                return use(self._connect())
            except (LoginRefused, Revoked) as error:
                kind, message = LoginRefused, str(error)
            except (CameraError, Abandoned) as error:
                message = str(error)
            except Exception as error:  # No list of what cameras send is complete.
                cause = self._link.printable(f"{type(error).__name__}: {error}")
                message = f"{self._link.name} could not be driven ({cause})"
            self._connected = False
            if self._head:
                self._head.eye.close()
                if self._head.motors.running:
                    threading.Thread(target=self._insist, daemon=True).start()
        raise kind(message)  # Out here, it is chained to nothing.

    def close(self) -> None:
        """Stop the head, end any look that is under way, and let go of the camera for good."""
        if self._link.closed:
            return
        self._link.closed = True
        atexit.unregister(self.close)
        self._halt()
        # A look that is under way stops the head again, after its own last command.
        if self._busy.acquire(timeout=2):
            self._busy.release()
        self._guard.close()
        if self._head:
            self._head.eye.close()

    def _connect(self) -> Head:
        self._link.pause(0)
        if not (self._head and self._connected):
            found = survey(self.soap)
            if self._head and self._head.survey.profile == found.profile:
                self._head.restart()
            else:
                self._head = Head(self.soap, found, self._settings)
            self._connected = True
        return self._head

    def _reach_of(self, head: Head) -> Reach:
        """It is worked out once, so that it stays the same through reboots."""
        if not self._reach:
            pan, tilt, zoom = head.scale.limits.tolist()
            zooms = zoom[::-1] if head.zooms else [head.tracker.aim[2]] * 2
            narrow, wide = (head.scale.pose(np.array([0, 0, end])).fov for end in zooms)
            height, width, _ = head.eye.last.shape
            self._reach = Reach(tuple(pan), tuple(tilt), (narrow, wide), width / height)
        return self._reach

    def _halt(self) -> None:
        """Stop the head, if it was ever moved from here."""
        if self._head and self._head.motors.moves:
            self._head.motors.halt()

    def _insist(self) -> None:
        """Keep trying to stop a head that was cut off in the middle of a continuous move."""
        while self._head and self._head.motors.running and not self._link.closed:
            with self._busy:
                if self._head.motors.running:
                    self._halt()
            time.sleep(0.5)


def _within(reach: Reach, pose: Pose) -> Pose:
    """The two ends of a full turn are one direction, but not one place for a head with a stop."""
    nearest = reach.nearest(pose)
    return nearest._replace(pan=pose.pan) if reach.pan[0] <= pose.pan <= reach.pan[1] else nearest
