"""The process in which a user's function runs, so that it can hang or crash without harm."""

import os
import random
import subprocess
import sys
import traceback
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np

from autotelic.errors import InputError
from autotelic.worlds.custom.system import FunctionWorld
from autotelic.worlds.world import no_bounds

OK, RAISED, TIMED_OUT, NOT_FINITE, CRASHED, REFUSED = range(6)


def load(reference: str) -> FunctionWorld:
    """Import `MODULE:NAME` or `FILE.py:NAME`, from the current folder."""
    module, _, name = reference.rpartition(":")
    folder = Path.cwd()
    if module.endswith(".py"):
        folder, module = Path(module).absolute().parent, Path(module).stem
    if module in sys.modules and (folder / f"{module}.py").exists():
        raise InputError(
            f"{module} is also the name of a module that Python needs: rename the file"
        )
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
        raise no_bounds(name)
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
        except (Exception, SystemExit) as error:
            frames = error.__traceback__
            while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
                frames = frames.tb_next  # These are not the user's.
            connection.send((RAISED, "".join(traceback.format_exception(None, error, frames))))


if __name__ == "__main__":
    # Standard input closes when the parent dies. A thread could not act on that while the function
    # holds the GIL, so a process waits for it, and then ends the whole group.
    subprocess.Popen(["/bin/sh", "-c", "read line; kill -9 0"])
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _serve(Connection(int(sys.argv[1])), sys.argv[2])
