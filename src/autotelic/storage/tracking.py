"""MLflow as a view of stored runs. It takes seconds to import, so runs use a side process."""

import logging
import os
import uuid
from collections.abc import Iterable, Mapping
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
from mlflow.entities import Metric, Param, Run, RunTag, ViewType
from PIL.Image import Image

from autotelic.storage import checkpoints
from autotelic.storage.commit import Status
from autotelic.storage.metrics import Curves
from autotelic.storage.places import Place, place

# Its log lines can hold the tracking URI, and with it a password.
logging.getLogger("mlflow").setLevel(logging.CRITICAL + 1)

DATABASE = "mlflow.db"
_STATUS = {"running": "RUNNING", "finished": "FINISHED", "stopped": "KILLED", "failed": "FAILED"}
_OWN, _PARENT = "autotelic.", "mlflow.parentRunId"
_ID, _PATH = _OWN + "id", _OWN + "path"
_KIND = {"mlflow.experimentKind": "custom_model_development"}  # Opens on runs, not on traces.
_LONGEST_TAG = 5000
_MOST_RUNS = 50_000  # That one search may return.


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
        path: Place | None,
        recipe: str,
        origin: Mapping[str, Any],
        name: str,
        parent: str | None = None,
    ) -> "TrackedRun":
        """Find the MLflow run of a folder, if any, by the `id` in its `origin`, or make it."""
        identity, here = uuid.UUID(origin["id"]).hex, str(path.resolve()) if path else ""
        with self._alone():
            tags = {_ID: identity, _PATH: here} | ({_PARENT: parent} if parent else {})
            experiment = self._experiment(recipe)
            for tracked in _search(self.client, experiment, identity) if self._file else ():
                before = tracked.data.tags[_PATH]
                if os.path.isabs(before) and not os.path.exists(before):  # It was moved.
                    self.client.set_tag(tracked.info.run_id, _PATH, here)
            return _find(self.client, experiment, tags, origin["created"], name)

    def _experiment(self, recipe: str) -> str:
        found = self.client.get_experiment_by_name(recipe)
        if found is None:
            artifacts = (
                (self._file.parent / "mlruns" / quote(recipe, "")).as_uri() if self._file else None
            )
            return str(self.client.create_experiment(recipe, artifacts, _KIND))
        if found.lifecycle_stage == "deleted":  # Its name stays taken, and it accepts no runs.
            self.client.restore_experiment(found.experiment_id)
        return str(found.experiment_id)

    def folders(self) -> dict[Place, str]:
        """Return the folder of each run that has no parent, with its status, or else `deleted`."""
        experiments = [one.experiment_id for one in self.client.search_experiments(ViewType.ALL)]
        found: dict[Place, str] = {}
        for tracked in self.client.search_runs(experiments, "", ViewType.ALL, _MOST_RUNS):
            if (path := tracked.data.tags.get(_PATH)) and _PARENT not in tracked.data.tags:
                if tracked.info.lifecycle_stage == "active":
                    found[place(path)] = str(TrackedRun(self.client, tracked).status)
                found.setdefault(place(path), "deleted")
        return found


def _search(client: MlflowClient, experiment: str, identity: str) -> list[Run]:
    return client.search_runs([experiment], f"tags.`{_ID}` = '{identity}'")


def _find(
    client: MlflowClient, experiment: str, tags: dict[str, str], created: float, name: str
) -> "TrackedRun":
    for tracked in _search(client, experiment, tags[_ID]):
        if tracked.data.tags[_PATH] == tags[_PATH]:  # A copy of a run goes its own way.
            return TrackedRun(client, tracked)
    return TrackedRun(client, client.create_run(experiment, int(1000 * created), tags, name))


class TrackedRun:
    """One MLflow run.

    Attributes:
        id: Its id in MLflow.
        status: What MLflow shows.
    """

    def __init__(self, client: MlflowClient, tracked: Run) -> None:
        self._client, self.id = client, tracked.info.run_id
        self._experiment = tracked.info.experiment_id
        self._params, self._tags = dict(tracked.data.params), dict(tracked.data.tags)
        self.status = {shown: own for own, shown in _STATUS.items()}.get(tracked.info.status)

    def child(self, name: str, created: float) -> "TrackedRun":
        """Find the run of this name that is nested in it, or make it."""
        tags = {
            _ID: uuid.uuid5(uuid.NAMESPACE_OID, self.id + name).hex,
            _PATH: "",
            _PARENT: self.id,
        }
        return _find(self._client, self._experiment, tags, created, name)

    def recall(self, key: str) -> str | None:
        """Return what `remember` was last given, by any process."""
        return self._tags.get(_OWN + key)

    def remember(self, key: str, value: object) -> None:
        """Set the tag `autotelic.KEY`."""
        if self.recall(key) != (text := str(value)[:_LONGEST_TAG]):
            self._client.set_tag(self.id, _OWN + key, text)
            self._tags[_OWN + key] = text

    def log_settings(self, settings: Mapping[str, Any], changes: Iterable[Any] = ()) -> None:
        """MLflow's parameters can't change, so what was changed on resuming becomes tags."""
        params = [Param(key, str(settings[key])) for key in settings if key not in self._params]
        tags = {
            f"changed.{change['key']}": f"{settings.get(change['key'])} from row {change['row']}"
            for change in changes
        }
        self._client.log_batch(self.id, params=params, tags=[RunTag(*tag) for tag in tags.items()])

    def log_points(self, curves: Curves, pictures: Iterable[tuple[int, Image]] = ()) -> None:
        """Log points, and pictures by step. Points keep their times, so MLflow drops a repeat."""
        metrics = [
            Metric(name, float(value), int(1000 * time), int(step))
            for name, values in curves.values.items()
            for step, time, value in zip(curves.steps, curves.times, values, strict=True)
            if np.isfinite(value)
        ]
        self._client.log_batch(self.id, metrics)
        for step, picture in pictures:
            self.log_picture("gallery", step, picture)

    def log_picture(self, key: str, step: int, picture: Image) -> None:
        """Log a picture at a step, unless it has one there or later."""
        if step > int(self.recall(f"{key}_step") or -1):
            self._client.log_image(self.id, picture, key=key, step=step, synchronous=True)
            self.remember(f"{key}_step", step)

    def log_weights(self, checkpoint: Place) -> None:
        """Log the model in a checkpoint."""
        if weights := checkpoints.weights(checkpoint):
            self.log_bytes(weights, "weights.safetensors")

    def log_bytes(self, content: bytes, name: str, under: str | None = None) -> None:
        """Log an artifact that is not yet a file."""
        with TemporaryDirectory() as folder:
            file = Path(folder, name)
            file.write_bytes(content)
            self._client.log_artifact(self.id, str(file), under)

    def log_file(self, file: Place, under: str | None = None) -> None:
        """Log a file as an artifact."""
        self.log_bytes(file.read_bytes(), file.name, under)

    def set_status(self, status: Status) -> None:
        """Set the status; MLflow never does by itself."""
        if status == self.status:
            return
        if status == "running":
            self._client.update_run(self.id, _STATUS[status])
        else:
            self._client.set_terminated(self.id, _STATUS[status])
        self.status = status
