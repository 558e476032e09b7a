"""Copying what a run or a comparison has committed into MLflow. Repeating it adds nothing."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL.Image import Image

from autotelic.report.gallery import contact_sheet
from autotelic.storage.commit import Status
from autotelic.storage.comparison import Comparison
from autotelic.storage.metrics import Curves
from autotelic.storage.reader import StoredRun, open_run
from autotelic.storage.tracking import TrackedRun, Tracking

_NEWEST, _REDRAW = 100, 1800


class Mirror:
    """Keeps MLflow level with stored runs."""

    def __init__(self, tracking: Tracking) -> None:
        self._tracking = tracking
        self._views: dict[Path, TrackedRun] = {}
        self._mirrored: dict[Path, tuple[int, Status]] = {}
        self._logged, self._drawn = set[Path](), time.monotonic()

    def update(self, path: Path, *, ended: bool = False) -> None:
        """Log what is new in a folder. `ended` says its writer is gone, whatever it recorded."""
        if comparison := Comparison.at(path):
            self._compare(comparison, ended)
        elif (run := open_run(path)).folder.history.exists():
            self._run(run, run.folder.path.name, None, ended)

    def _compare(self, comparison: Comparison, ended: bool) -> None:
        path, plan, runs = comparison.folder.path, comparison.plan, comparison.runs()
        if path not in self._views:
            recipe = next(iter(plan.variants.values()))["recipe"]
            self._views[path] = self._tracking.view_of(path, recipe, plan.origin, path.name)
        parent, status = self._views[path], _status(comparison.status(runs), ended)
        for label in runs:
            for run in runs[label]:
                self._run(run, f"{label} seed={run.settings['seed']}", parent.id, ended)
        for file in [*path.glob("*.csv"), *path.glob("*.png")] if status != "running" else ():
            parent.log_file(file)
        parent.set_status(status)

    def _run(self, run: StoredRun, name: str, parent: str | None, ended: bool) -> None:
        path, status = run.folder.path, _status(run.status, ended)
        if self._mirrored.get(path) == (run.commit.points, status):
            return
        if path not in self._views:
            recipe = run.settings["recipe"]
            self._views[path] = self._tracking.view_of(path, recipe, run.attributes, name, parent)
            self._views[path].log_settings(run.settings, run.commit.changes)
        view = self._views[path]
        if run.commit.points > view.points:
            curves = run.curves(view.points)
            view.log_points(curves, _galleries(run, curves))
        if "cameras" in run.attributes:
            self._camera(run, view, status)
        elif status != "running" and run.commit.checkpoint:
            view.log_weights(run.folder.checkpoints / run.commit.checkpoint)
        view.set_status(status)
        self._mirrored[path] = run.commit.points, status

    def _camera(self, run: StoredRun, view: TrackedRun, status: Status) -> None:
        """A camera run may never end, so its models and figures go as it runs."""
        from autotelic.report.camera.page import diagnostics
        from autotelic.report.camera.record import Record

        for file in sorted(set(run.folder.retired.glob("*.safetensors")) - self._logged):
            view.log_file(file, "retired")
            self._logged.add(file)
        if status == "running" and time.monotonic() < self._drawn + _REDRAW:
            return
        self._drawn, record = time.monotonic(), Record(run)
        for section, pictures in diagnostics(record).items():
            for name, picture in pictures.items():
                view.log_bytes(picture, f"{name}.png", f"diagnostics/{section}")
        for file in filter(Path.exists, (run.folder.lineage, run.folder.alerts)):
            view.log_file(file)
        if record.judge:
            view.log_weights(record.judge)


def _status(status: Status, ended: bool) -> Status:
    return "stopped" if ended and status == "running" else status


def _galleries(run: StoredRun, curves: Curves) -> Iterator[tuple[int, Image]]:
    """Yield the newest patterns at each step where a retrained model came into use."""
    if "vae/retrainings" in curves.values:
        for step in curves.steps[np.isfinite(curves.values["vae/retrainings"])].tolist():
            yield step, contact_sheet(run, max(0, step - _NEWEST), step)
