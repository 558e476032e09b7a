"""Serving MLflow's own interface on loopback."""

import os
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from autotelic.errors import InputError, RunError
from autotelic.report.atlas import write_any_report
from autotelic.storage import lock
from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import open_run

if TYPE_CHECKING:
    from autotelic.report.mirror import Mirror

_HOST = "127.0.0.1"


def browse(paths: Sequence[str], port: int) -> None:
    """Bring MLflow level with these runs and with this folder's; then become its server."""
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


def _catch_up(folders: list[Place]) -> str:
    from autotelic.report.mirror import Mirror
    from autotelic.storage.tracking import Tracking

    try:
        tracking = Tracking(Path.cwd())
        mirror = Mirror(tracking)
        known = tracking.folders()
        shared = "MLFLOW_TRACKING_URI" in os.environ  # Such a store may hold other people's runs.
        found = {*_nearby(), *(path for path in known if known[path] == "running" or not shared)}
        for path in sorted((path for path in found if known.get(path) != "deleted"), key=str):
            # One that was moved or damaged must not hide the others.
            with suppress(InputError, RunError):
                if not lock.holder(RunFolder(path).lock):  # A live run has a follower.
                    _level(mirror, path)
        for path in folders:  # Their followers may log to another store, as a job's does.
            _level(mirror, path)
    except (InputError, RunError):
        raise
    except Exception as error:  # Its text can hold a password from the URI.
        raise RunError(f"MLflow's store can't be written ({type(error).__name__})") from None
    return tracking.uri


def _nearby() -> list[Place]:
    """Return the folders of runs and comparisons in this folder and in `runs/`."""
    places = [RunFolder(path.resolve()) for path in [*Path().glob("*"), *Path().glob("runs/*")]]
    return [place.path for place in places if os.path.isfile(str(place.lock))]


def _level(mirror: "Mirror", path: Place) -> None:
    """A run that is not live gets its atlas first, if that is missing or old."""
    folder = RunFolder(path)
    folders = [folder]
    if comparison := Comparison.at(path):
        folders = [run.folder for runs in comparison.runs().values() for run in runs]
    commits = [one.history / "zarr.json" for one in folders]
    changed = max((file.stat().st_mtime for file in commits if file.exists()), default=0)
    written = folder.report.stat().st_mtime if folder.report.exists() else 0
    if changed > written and not lock.holder(folder.lock):
        print(f"Writing the atlas of {path}", file=sys.stderr)
        try:
            write_any_report(path)
        except (InputError, RunError, OSError) as error:  # Its metrics can still be shown.
            print(f"It can't be written: {error}", file=sys.stderr)
    mirror.update(path)
