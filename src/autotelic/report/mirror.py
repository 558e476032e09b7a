"""Copying what a run or a comparison has committed into MLflow. Repeating it adds nothing."""

from pathlib import Path

import numpy as np

from autotelic.report.camera.mirror import CameraMirror
from autotelic.report.snapshots import snapshot
from autotelic.storage.commit import Status
from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun, open_run
from autotelic.storage.tracking import TrackedRun, Tracking

# What tells runs of a recipe apart at a glance.
_TELLING = ("world", "arm.preset", "explorer.space", "explorer.interest", "policy", "memory.source")


class Mirror:
    """Keeps MLflow level with stored runs."""

    def __init__(self, tracking: Tracking) -> None:
        self._tracking = tracking
        self._views: dict[Place, TrackedRun] = {}
        self._cameras: dict[Place, CameraMirror] = {}

    def update(self, path: Place, *, ended: bool = False) -> None:
        """Log what is new in a folder. `ended` says its writer is gone, whatever it recorded."""
        if comparison := Comparison.at(path):
            self._compare(comparison, ended)
        elif (run := open_run(path)).folder.begun:
            self._run(run, _name(run), None, ended)

    def _compare(self, comparison: Comparison, ended: bool) -> None:
        path, plan, runs = comparison.folder.path, comparison.plan, comparison.runs()
        if path not in self._views:
            recipe = next(iter(plan.variants.values()))["recipe"]
            self._views[path] = self._tracking.view_of(path, recipe, plan.origin, path.name)
        parent, status = self._views[path], _status(comparison.status(runs), ended)
        for label in runs:
            for run in runs[label]:
                self._run(run, f"{label} seed={run.settings['seed']}", parent.id, ended)
        if _log_atlas(parent, comparison.folder):
            for file in [*path.glob("*.csv"), *path.glob("*.png")]:
                parent.log_file(comparison.folder.own(file))
        parent.set_status(status)

    def _run(self, run: StoredRun, name: str, parent: str | None, ended: bool) -> None:
        path, status = run.folder.path, _status(run.status, ended)
        if path not in self._views:
            recipe = run.settings["recipe"]
            self._views[path] = self._tracking.view_of(path, recipe, run.attributes, name, parent)
            self._views[path].log_settings(run.shown_settings, run.commit.changes)
        view, logged = self._views[path], int(self._views[path].recall("points") or 0)
        _log_atlas(view, run.folder)
        if (logged, view.status) == (run.commit.points, status):
            return
        steps = _pictured(run, logged, status, nested=bool(parent))
        pictures = ((step, picture) for step in steps if (picture := snapshot(run, step)))
        view.log_points(run.curves(logged), pictures)
        if "cameras" in run.attributes:
            self._cameras.setdefault(path, CameraMirror(view)).update(run, status)
        elif status != "running" and run.checkpoint:
            view.log_weights(run.checkpoint)
        view.remember("points", run.commit.points)
        if run.commit.error or view.recall("error"):
            view.remember("error", run.commit.error or "")
        view.set_status(status)


def _name(run: StoredRun) -> str:
    settings = run.settings
    telling = [Path(str(settings[key])).name for key in _TELLING if settings.get(key)]
    about = [word for word in telling if word != "outcome"] + [f"seed {settings['seed']}"]
    return f"{run.folder.path.name} ({', '.join(about)})"


def _status(status: Status, ended: bool) -> Status:
    return "stopped" if ended and status == "running" else status


def _log_atlas(view: TrackedRun, folder: RunFolder) -> bool:
    """Return whether there was a new one."""
    written = str(folder.report.stat().st_mtime_ns) if folder.report.exists() else None
    if written in (None, view.recall("atlas")):
        return False
    view.log_bytes(folder.own(folder.report).read_bytes(), "atlas.html")
    view.remember("atlas", written)
    return True


def _pictured(run: StoredRun, logged: int, status: Status, *, nested: bool) -> list[int]:
    """Return the new steps that get a picture.

    They are those at which a retrained model came into use; or else the first at each power of
    ten, and the last. A comparison has too many runs to draw each one's vectors.
    """
    if "cameras" in run.attributes or not run.count:
        return []
    if nested and "observation" in run and run["observation"].ndim == 2:
        return []
    if "vae/retrainings" in run.commit.metrics:
        curves = run.curves(logged)
        return curves.steps[np.isfinite(curves.values["vae/retrainings"])].tolist()
    steps = run.curves().steps
    due = np.diff(np.log10(steps.clip(1)).astype(int), prepend=1) > 0
    if run.settings.get("explorer.space") == "online":  # Its first retraining is yet to come.
        due[:] = False
    return sorted({*steps[logged:][due[logged:]].tolist(), *[run.count] * (status == "finished")})
