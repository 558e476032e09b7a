"""Serving MLflow's own interface on loopback."""

import os
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autotelic.errors import InputError, RunError
from autotelic.storage import lock
from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import RunFolder
from autotelic.storage.reader import open_run

_HOST = "127.0.0.1"


def browse(paths: Sequence[Path], port: int) -> None:
    """Bring MLflow level with these runs and with any that were killed; then become its server."""
    folders = [(Comparison.at(path) or open_run(path)).folder.path for path in paths]
    remote = os.environ.get("MLFLOW_TRACKING_URI", "").startswith("http")
    if not remote:
        try:
            socket.create_server((_HOST, port)).close()
        except OSError as error:
            raise InputError(
                f"--port {port} can't be used: {os.strerror(error.errno or 0)}"
            ) from None
    uri = _catch_up(folders)
    if remote:
        print("MLflow is up to date. Browse it at the server that MLFLOW_TRACKING_URI names.")
        return
    print(f"MLflow is starting at http://{_HOST}:{port} (Ctrl-C ends it)", flush=True)
    environment = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": uri,  # Not an argument: other users can read those.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
    }
    server = ["-m", "mlflow", "server", "--host", _HOST, "--port", str(port), "--workers", "1"]
    os.execve(sys.executable, [sys.executable, "-P", *server], environment)


def _catch_up(folders: list[Path]) -> str:
    from autotelic.report.mirror import Mirror
    from autotelic.storage.tracking import Tracking

    try:
        tracking = Tracking(Path.cwd())
        mirror = Mirror(tracking)
        for path in list(tracking.running()):
            with suppress(InputError):  # It was moved, or is on another machine.
                if lock.holder(RunFolder(path).lock) is None:
                    mirror.update(path)
        for path in folders:
            mirror.update(path)
    except RunError:
        raise
    except Exception as error:  # Its text can hold a password from the URI.
        raise RunError(f"MLflow's store can't be written ({type(error).__name__})") from None
    return tracking.uri
