"""MLflow as a view of stored runs. It takes seconds to import, so runs use a side process."""

import logging
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote, unquote

# MLflow reads these as it is imported. Its default retries sleep for minutes on a dead server.
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "5")

import numpy as np
from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param, Run, RunTag
from PIL.Image import Image

from autotelic.storage import checkpoints
from autotelic.storage.commit import Status
from autotelic.storage.metrics import Curves

# Its log lines can hold the tracking URI, and with it a password.
logging.getLogger("mlflow").setLevel(logging.CRITICAL + 1)

DATABASE = "mlflow.db"
_STATUS = {"running": "RUNNING", "finished": "FINISHED", "stopped": "KILLED", "failed": "FAILED"}
_ID, _PATH, _POINTS = "autotelic.id", "autotelic.path", "autotelic.points"


class Tracking:
    """The store that `MLFLOW_TRACKING_URI` names, or else `mlflow.db` in the folder `home`."""

    def __init__(self, home: Path) -> None:
        default = f"sqlite:///{quote(str(home / DATABASE))}"
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or default
        local = self.uri.startswith("sqlite:///")
        self._file = (
            Path(unquote(self.uri.removeprefix("sqlite:///"))).absolute() if local else None
        )
        with self._alone():
            self.client = MlflowClient(self.uri)

    def _alone(self) -> AbstractContextManager[Any]:
        """Processes that meet a new SQLite file together collide in its migrations."""
        return FileLock(f"{self._file}.lock") if self._file else nullcontext()

    def view_of(
        self,
        path: Path | None,
        recipe: str,
        origin: Mapping[str, Any],
        name: str,
        parent: str | None = None,
    ) -> "TrackedRun":
        """Find the MLflow run of a folder, if any, by the `id` in its `origin`, or make it."""
        identity, place = uuid.UUID(origin["id"]).hex, str(path.resolve()) if path else ""
        with self._alone():
            experiment = self._experiment(recipe)
            for tracked in self.client.search_runs([experiment], f"tags.`{_ID}` = '{identity}'"):
                if tracked.data.tags[_PATH] == place:  # A copy of a run goes its own way.
                    return TrackedRun(self.client, tracked)
            tags = {_ID: identity, _PATH: place} | (
                {"mlflow.parentRunId": parent} if parent else {}
            )
            tracked = self.client.create_run(experiment, int(1000 * origin["created"]), tags, name)
        return TrackedRun(self.client, tracked)

    def _experiment(self, recipe: str) -> str:
        found = self.client.get_experiment_by_name(recipe)
        if found is None:
            artifacts = (
                (self._file.parent / "mlruns" / quote(recipe, "")).as_uri() if self._file else None
            )
            return str(self.client.create_experiment(recipe, artifacts))
        if found.lifecycle_stage == "deleted":  # Its name stays taken, and it accepts no runs.
            self.client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)

    def running(self) -> Iterator[Path]:
        """Yield the folder of each run that MLflow shows as running."""
        experiments = [found.experiment_id for found in self.client.search_experiments()]
        for tracked in self.client.search_runs(experiments, "attributes.status = 'RUNNING'"):
            if tracked.data.tags.get(_PATH) and "mlflow.parentRunId" not in tracked.data.tags:
                yield Path(tracked.data.tags[_PATH])


class TrackedRun:
    """One MLflow run.

    Attributes:
        id: Its id in MLflow.
        points: How many of the stored run's points it has.
    """

    def __init__(self, client: MlflowClient, tracked: Run) -> None:
        self._client, self.id = client, tracked.info.run_id
        self._params, self._status = tracked.data.params, tracked.info.status
        self.points = int(tracked.data.tags.get(_POINTS, 0))

    def log_settings(self, settings: Mapping[str, Any], changes: Iterable[Any] = ()) -> None:
        """MLflow's parameters can't change, so what was changed on resuming becomes tags."""
        params = [Param(key, str(settings[key])) for key in settings if key not in self._params]
        tags = {
            f"changed.{change['key']}": f"{change['value']} from row {change['row']}"
            for change in changes
        }
        self._client.log_batch(self.id, params=params, tags=[RunTag(*tag) for tag in tags.items()])

    def log_points(self, curves: Curves, pictures: Iterable[tuple[int, Image]]) -> None:
        """Log the next points. They keep their stored times, so MLflow drops any repeat."""
        metrics = [
            Metric(name, float(value), int(1000 * time), int(step))
            for name, values in curves.values.items()
            for step, time, value in zip(curves.steps, curves.times, values, strict=True)
            if np.isfinite(value)
        ]
        self._client.log_batch(self.id, metrics)
        for step, picture in pictures:
            self._client.log_image(self.id, picture, key="gallery", step=step, synchronous=True)
        self._client.set_tag(self.id, _POINTS, self.points + len(curves.steps))
        self.points += len(curves.steps)

    def log_weights(self, checkpoint: Path) -> None:
        """Log the model in a checkpoint."""
        if weights := checkpoints.weights(checkpoint):
            self.log_bytes(weights, "weights.safetensors")

    def log_bytes(self, content: bytes, name: str, under: str | None = None) -> None:
        """Log an artifact that is not yet a file."""
        with TemporaryDirectory() as folder:
            file = Path(folder, name)
            file.write_bytes(content)
            self.log_file(file, under)

    def log_file(self, file: Path, under: str | None = None) -> None:
        """Log a file as an artifact."""
        self._client.log_artifact(self.id, str(file), under)

    def set_status(self, status: Status) -> None:
        """Set the status; MLflow never does by itself."""
        if status != "running":
            self._client.set_terminated(self.id, _STATUS[status])
        elif self._status != "RUNNING":
            self._client.update_run(self.id, "RUNNING")
        self._status = _STATUS[status]
