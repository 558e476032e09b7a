"""A federation in MLflow: one experiment, with a run for the merges and one for each site."""

import math
import sys
import time
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.storage.metrics import Curves
from autotelic.storage.tracking import TrackedRun, Tracking

_REST = 60  # Seconds without logging after a failure, which may have been a long wait.


class FederationMirror:
    """Logs what it can. Merging goes on when MLflow does not."""

    def __init__(self, url: str) -> None:
        self._url, self._failed = url, -math.inf
        self._views: dict[str, TrackedRun] = {}
        self._origin = {"id": uuid.uuid5(uuid.NAMESPACE_URL, url).hex, "created": time.time()}

    def log(self, site: str | None, status: Mapping[str, Any]) -> None:
        """Log the `metrics` at the `count` and `time` of a site's status, or of the merges'."""
        if time.monotonic() < self._failed + _REST:
            return
        try:
            view = self._view(site, status) if site else self._view("merges", self._origin)
            values = {name: np.array([value], float) for name, value in status["metrics"].items()}
            view.log_points(
                Curves(np.array([status["count"]]), np.array([status["time"]]), values), ()
            )
        except Exception as error:
            self._warn(error)

    def close(self) -> None:
        """Mark the runs as ended."""
        try:
            for view in self._views.values():
                view.set_status("finished")
        except Exception as error:
            self._warn(error)

    def _view(self, name: str, origin: Mapping[str, Any]) -> TrackedRun:
        if name not in self._views:
            self._views[name] = Tracking(Path.cwd()).view_of(None, "federation", origin, name)
            self._views[name].log_settings({"url": self._url})
            self._views[name].set_status("running")
        return self._views[name]

    def _warn(self, error: Exception) -> None:
        if self._failed == -math.inf:  # The error's text can hold a password from the URI.
            print(f"MLflow is not up to date ({type(error).__name__}).", file=sys.stderr)
        self._failed = time.monotonic()
