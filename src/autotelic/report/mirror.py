"""Copying what a run has committed into MLflow. Repeating it adds nothing."""

from collections.abc import Iterator

import numpy as np
from PIL.Image import Image

from autotelic.report.gallery import contact_sheet
from autotelic.storage.metrics import Curves
from autotelic.storage.reader import StoredRun
from autotelic.storage.tracking import Tracking

_NEWEST = 100


class Mirror:
    """The MLflow run of one stored run."""

    def __init__(self, tracking: Tracking, run: StoredRun) -> None:
        self._tracked = tracking.view_of(run)
        self._tracked.log_settings(run)

    def update(self, run: StoredRun, *, ended: bool = False) -> None:
        """Log what is new. `ended` says that the writer is gone, whatever it recorded."""
        status = "stopped" if ended and run.status == "running" else run.status
        if run.commit.points > self._tracked.points:
            curves = run.curves(self._tracked.points)
            self._tracked.log_points(curves, _galleries(run, curves))
        if status != "running" and run.commit.checkpoint:
            self._tracked.log_weights(run.folder.checkpoints / run.commit.checkpoint)
        self._tracked.set_status(status)


def _galleries(run: StoredRun, curves: Curves) -> Iterator[tuple[int, Image]]:
    """Yield the newest patterns at each step where a retrained model came into use."""
    if "vae/retrainings" in curves.values:
        for step in curves.steps[np.isfinite(curves.values["vae/retrainings"])].tolist():
            yield step, contact_sheet(run, max(0, step - _NEWEST), step)
