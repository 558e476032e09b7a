"""Turning Ctrl-C, SIGTERM and a closed terminal into a stop at a commit."""

import os
import signal
import time
from typing import Any

_GRACE = 1.5  # Seconds for the round under way. `ray job stop` kills after 3.


class Abandoned(Exception):
    """The round under way was dropped, because a stop was asked for and it took too long."""


class Stop:
    """Notes a signal and raises nothing, so that no write is cut in half.

    Attributes:
        signal: The number of the first signal, or 0.
    """

    def __init__(self) -> None:
        self.signal = 0
        self._deadline = float("inf")

    def listen(self) -> None:
        """Take over the signals. Under `nohup`, a closed terminal stays ignored."""
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._note)

    def check(self) -> None:
        """Raise `Abandoned` once the round under way has had its time."""
        if time.monotonic() > self._deadline:
            raise Abandoned

    def _note(self, number: int, _: Any) -> None:
        if not self.signal:
            self.signal, self._deadline = number, time.monotonic() + _GRACE
        elif time.monotonic() > self._deadline:
            os._exit(128 + number)  # Asked again, and still stuck. This is as safe as any kill.
