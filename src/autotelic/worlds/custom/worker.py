"""The process in which a user's function runs, so that it can hang or crash without harm."""

import os
import random
import signal
import sys
import threading
import traceback
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from autotelic.errors import InputError
from autotelic.worlds.custom.system import FunctionWorld

OK, RAISED, TIMED_OUT, NOT_FINITE, CRASHED, REFUSED = range(6)


def load(reference: str) -> FunctionWorld:
    """Import `MODULE:NAME` or `FILE.py:NAME`, from the current folder."""
    module, _, name = reference.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    sys.path.insert(0, str(folder))
    try:
        imported = import_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.name == "<module>" and frame.filename != __file__]
        where = f" ({own[0].filename}, line {own[0].lineno})" if own else f" (looking in {folder})"
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{kind}{error}{where}") from None
    if not callable(found := getattr(imported, name, None)):
        raise InputError(f"{imported.__file__} has no function {name}")
    if not isinstance(found, FunctionWorld):
        raise InputError(f"{name} has no bounds: put @autotelic.world(bounds=[...]) above it")
    return found


def _serve(connection: Connection, reference: str) -> None:
    try:
        world = load(reference)
    except InputError as error:
        connection.send((REFUSED, str(error)))
        return
    connection.send((OK, world.description))
    while True:
        params, seed, row = connection.recv()
        random.seed(f"{seed} {row}")
        np.random.seed(random.getrandbits(32))
        try:
            connection.send((OK, world.call(params, seed, row)))
        except InputError as error:
            connection.send((REFUSED, str(error)))
        except (Exception, SystemExit) as error:
            frames = error.__traceback__
            for _ in range(2):  # This frame and the next are not the user's.
                frames = frames and frames.tb_next
            connection.send((RAISED, "".join(traceback.format_exception(None, error, frames))))


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _serve(Connection(int(sys.argv[1])), sys.argv[2])
