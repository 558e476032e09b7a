"""Serving MLflow's own interface on loopback."""

import os
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from autotelic.errors import InputError, RunError
from autotelic.storage.reader import StoredRun, open_run

_HOST = "127.0.0.1"


def browse(paths: Sequence[Path], port: int) -> None:
    """Bring MLflow level with these runs and with any that were killed; then become its server."""
    runs = [open_run(path) for path in paths]
    remote = os.environ.get("MLFLOW_TRACKING_URI", "").startswith("http")
    if not remote:
        try:
            socket.create_server((_HOST, port)).close()
        except OSError as error:
            raise InputError(
                f"--port {port} can't be used: {os.strerror(error.errno or 0)}"
            ) from None
    uri = _catch_up(runs)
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


def _catch_up(runs: list[StoredRun]) -> str:
    from autotelic.report.mirror import Mirror
    from autotelic.storage.tracking import Tracking

    try:
        tracking = Tracking(Path.cwd())
        for path in tracking.running():
            with suppress(InputError):  # It was moved, or is on another machine.
                if (run := open_run(path)).writer is None:
                    runs.append(run)
        for run in runs:
            if run.folder.history.exists():
                Mirror(tracking, run).update(run)
    except RunError:
        raise
    except Exception as error:  # Its text can hold a password from the URI.
        raise RunError(f"MLflow's store can't be written ({type(error).__name__})") from None
    return tracking.uri
