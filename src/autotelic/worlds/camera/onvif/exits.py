"""Stopping every head when the process ends."""

import atexit
import signal
import threading
from types import FrameType
from typing import Any, Protocol
from weakref import WeakSet


class Stoppable(Protocol):
    """What has a head to stop."""

    def halt(self) -> None:
        """Stop the head."""

    def close(self) -> None:
        """Stop the head, and let nothing move it again."""


_cameras: WeakSet[Stoppable] = WeakSet()
_earlier: dict[int, Any] = {}


def stop_at_exit(camera: Stoppable) -> None:
    """Close it at exit. From the main thread, also stop it first on SIGTERM, SIGHUP and SIGQUIT."""
    _cameras.add(camera)
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
            if number not in _earlier and signal.getsignal(number) != signal.SIG_IGN:
                _earlier[number] = signal.signal(number, _on_signal)


@atexit.register
def _close_all() -> None:
    for camera in list(_cameras):
        camera.close()


def _on_signal(number: int, frame: FrameType | None) -> None:
    if callable(handler := _earlier[number]):  # That decides whether the process goes on.
        for camera in list(_cameras):
            camera.halt()
        handler(number, frame)
    else:
        _close_all()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
