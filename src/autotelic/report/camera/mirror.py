"""A camera run in MLflow: its figures, and a child run for each camera and each model."""

import json
import time
from collections import defaultdict
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from autotelic.storage import journal
from autotelic.storage.commit import CAMERAS, Status
from autotelic.storage.metrics import Curves
from autotelic.storage.reader import StoredRun
from autotelic.storage.tracking import TrackedRun

_REDRAW, _STRETCH = 1800, 100


class CameraMirror:
    """A camera run may never end, so its models and figures go as it runs."""

    def __init__(self, view: TrackedRun) -> None:
        self._view, self._drawn = view, time.monotonic()
        self._cameras: dict[str, TrackedRun] = {}
        self._logged = set[str]()

    def update(self, run: StoredRun, status: Status) -> None:
        """Log what is new."""
        for name in run.attributes["cameras"]:
            self._camera(run, name, status)
        self._models(run, status)
        for file in run.folder.retired.glob("*.safetensors"):
            if file.name not in self._logged:
                self._view.log_file(run.folder.own(file), "retired")
                self._logged.add(file.name)
        if status != "running" or time.monotonic() > self._drawn + _REDRAW:
            self._drawn = time.monotonic()
            self._figures(StoredRun(run.folder))

    def _camera(self, run: StoredRun, name: str, status: Status) -> None:
        """A camera's steps are its own frames."""
        if name not in self._cameras:
            self._cameras[name] = self._view.child(f"camera {name}", run.attributes["created"])
            own = ("camera.", f"cameras.{name}.")
            settings = {
                key: value for key, value in run.shown_settings.items() if key.startswith(own)
            }
            self._cameras[name].log_settings(settings)
        view, group = self._cameras[name], f"{CAMERAS}{name}/"
        rows = run.commit.span(group + "time")
        rows = range(max(rows.start, int(view.recall("frames") or 0)), rows.stop)
        if rows:
            score, alerts, times = (
                run[group + array][rows.start : rows.stop] for array in ("score", "alerts", "time")
            )
            firsts = np.arange(0, len(rows), _STRETCH)
            ends = np.append(firsts[1:], len(rows))
            values = {
                "camera/surprise": np.fmax.reduceat(score.astype(float), firsts),
                "camera/alert_rate": np.add.reduceat(alerts.astype(int), firsts) / (ends - firsts),
            }
            view.log_points(Curves(rows.start + ends, times[ends - 1], values))
            view.remember("frames", rows.stop)
        view.set_status(status)

    def _models(self, run: StoredRun, status: Status) -> None:
        """A model's steps are its epochs. Lines that a resumed run would write again must wait."""
        read, lives = int(self._view.recall("lineage") or 0), defaultdict(list)
        for text in journal.lines(run.folder.lineage, read):
            if (line := json.loads(text))["frames"] >= run.count:
                break
            read += len(text)
            if "losses" in line or line["step"] == "retire":
                lives[line["model"]].append(line)
        alive = dict.fromkeys(json.loads(self._view.recall("alive") or "[]"))
        changed = self._view.status != status
        for name in {**(alive if changed else {}), **lives}:
            lines = lives[name]
            view = self._view.child(f"model {name}", lines[0].get("began", 0) if lines else 0)
            alive[name] = None
            for line in lines:
                _log_line(view, line)
            if lines and lines[-1]["step"] == "retire":
                del alive[name]
                view.set_status("finished" if lines[-1]["cause"] == "age" else "failed")
            else:
                view.set_status(status)
        self._view.remember("alive", json.dumps(list(alive)))
        self._view.remember("lineage", read)

    def _figures(self, run: StoredRun) -> None:
        from autotelic.report.camera.page import diagnostics
        from autotelic.report.camera.record import Record

        record = Record(run)
        if record.judge:
            self._view.log_weights(record.judge)
        for section, pictures in diagnostics(record).items():
            for name, picture in pictures.items():
                self._view.log_bytes(picture, f"{name}.png", f"diagnostics/{section}")
            if "attention" in pictures:
                frames = run.commit.span(f"{CAMERAS}{section}/time").stop
                picture = pictures["attention"]
                self._cameras[section].log_picture(
                    "attention", frames, Image.open(BytesIO(picture))
                )
        for file in (run.folder.lineage, run.folder.alerts):
            if file.exists():
                self._view.log_file(file)


def _log_line(view: TrackedRun, line: dict[str, Any]) -> None:
    if losses := line.get("losses"):
        epochs = line["epochs"] + np.arange(1 - len(losses), 1)
        times = line["began"] + np.linspace(0, line["seconds"], len(losses))
        view.log_points(Curves(epochs, times, {"loss/epoch": np.array(losses, float)}))
    for key in ("parent", "cause"):
        if key in line:
            view.remember(key, line[key])
