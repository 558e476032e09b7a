"""A federation in MLflow: one experiment, with a run for the merges and one for each site."""

import math
import sys
import time
import uuid
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.storage.commit import Status
from autotelic.storage.metrics import Curves
from autotelic.storage.tracking import TrackedRun, Tracking

_REST = 60  # Seconds without logging after a failure, which may have been a long wait.
_KEPT = 2000  # The newest points of each run that wait for MLflow.
Point = Mapping[str, Any]


class FederationMirror:
    """Logs what it can, and keeps the rest for later. Merging goes on when MLflow does not."""

    def __init__(self, url: str) -> None:
        self._url, self._failed = url, -math.inf
        self._views: dict[str | None, TrackedRun] = {}
        self._unsent: dict[str | None, deque[Point]] = {}
        self._origin = {"id": uuid.uuid5(uuid.NAMESPACE_URL, url).hex, "created": time.time()}

    def log(self, site: str | None, status: Point) -> None:
        """Note the `metrics` at the `count` and `time` of a site's status, or of the merges'."""
        self._unsent.setdefault(site, deque(maxlen=_KEPT)).append(status)

    def flush(self) -> None:
        """Send what was noted, unless MLflow has just failed."""
        if time.monotonic() >= self._failed + _REST:
            self._send()

    def close(self, status: Status) -> None:
        """Send what is left, and mark how the runs ended."""
        self._send()
        try:
            for view in self._views.values():
                view.set_status(status)
        except Exception as error:
            self._warn(error)

    def _send(self) -> None:
        for site in list(self._unsent):
            points = self._unsent.pop(site)
            try:
                self._view(site, points[0]).log_points(_curves(points))
            except Exception as error:
                self._unsent[site] = points  # Now last, in case it is these that MLflow refuses.
                self._warn(error)
                return

    def _view(self, site: str | None, status: Point) -> TrackedRun:
        if site not in self._views:
            origin, name = (status, site) if site else (self._origin, "merges")
            view = Tracking(Path.cwd()).view_of(None, "federation", origin, name)
            view.log_settings({"url": self._url})
            view.set_status("running")
            self._views[site] = view
        return self._views[site]

    def _warn(self, error: Exception) -> None:
        if self._failed == -math.inf:  # The error's text can hold a password from the URI.
            print(f"MLflow is not up to date ({type(error).__name__}).", file=sys.stderr)
        self._failed = time.monotonic()


def _curves(points: deque[Point]) -> Curves:
    steps, times = (np.array([point[key] for point in points]) for key in ("count", "time"))
    metrics = [point["metrics"] for point in points]
    names = {name for own in metrics for name in own}
    values = {name: np.array([own.get(name, np.nan) for own in metrics], float) for name in names}
    return Curves(steps, times, values)
