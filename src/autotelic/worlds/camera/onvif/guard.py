"""A small process that stops a head if the one that is moving it dies, in whatever way.

Ray ends an actor with no chance to clean up, and some heads turn until they are told to stop.
Each line on the guard's pipe holds the motors to stop, or nothing. It acts when the pipe closes.
"""

import os
import pickle
import subprocess
import sys
import time
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:  # While it waits, the guard is a bare interpreter.
    from autotelic.worlds.camera.onvif.motors import Motors

_TRIES = 10


class Guard:
    """Starts its process when it first has something to watch."""

    def __init__(self) -> None:
        self._pipe: IO[bytes] | None = None

    def watch(self, motors: "Motors | None") -> None:
        """Have these motors stopped if this process dies, or none. They hold no login."""
        if motors and not self._pipe:
            starter = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            starter.wait()
            self._pipe = starter.stdin
        if pipe := self._pipe:
            try:
                pipe.write((pickle.dumps(motors).hex().encode() if motors else b"") + b"\n")
            except (BrokenPipeError, ValueError):
                self.close()

    def close(self) -> None:
        """End the process, which first stops what it is watching."""
        pipe, self._pipe = self._pipe, None
        if pipe:
            pipe.close()


def _stand_guard() -> None:
    if os.fork():  # Ray kills an actor's children with it.
        return
    order = ""
    for line in sys.stdin:
        order = line.strip()
    if order:
        motors: Motors = pickle.loads(bytes.fromhex(order))
        motors.assume_running()
        for _ in range(_TRIES):
            if motors.halt():
                return
            time.sleep(1)


if __name__ == "__main__":
    _stand_guard()
