"""Alerts, as lines of `alerts.jsonl` and pictures in `alerts/`. They don't wait for a commit."""

from collections import deque
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BytesIO
from typing import Any

from PIL import Image

from autotelic.learners.curiosity.lookout import Sighting
from autotelic.storage import journal
from autotelic.storage.durable import replace_file, trim
from autotelic.storage.folder import RunFolder
from autotelic.worlds.camera.camera import Look, Picture

_REPEATABLE = 10_000  # More alerts than can follow a commit.


@dataclass(frozen=True)
class Alert:
    """Its line, and the pictures that the line names, by their paths within the run."""

    record: dict[str, Any]
    pictures: dict[str, bytes]


def jpeg(picture: Picture, size: tuple[int, int] | None = None) -> bytes:
    """Return a picture as JPEG."""
    image, file = Image.fromarray(picture), BytesIO()
    image.resize(size or image.size).save(file, "jpeg", quality=92, subsampling=0)
    return file.getvalue()


def alerts_from(
    camera: str, row: int, look: Look, sighting: Sighting, *, closer: bool
) -> list[Alert]:
    """Return an alert for each new surprise. `closer` says that a second look will follow."""
    alerts, size = [], (look.picture.shape[1], look.picture.shape[0])
    for number, surprise in enumerate(sighting.new):
        assert sighting.usual is not None
        name = f"{round(1000 * look.time):013d}-{camera}-{number}"
        record = {
            "id": name,
            "camera": camera,
            "row": row,
            "time": datetime.fromtimestamp(look.time, UTC).isoformat(timespec="milliseconds"),
            "pose": {key: round(value, 2) for key, value in look.pose._asdict().items()},
            "score": round(surprise.score, 2),
            "box": surprise.box,
            "direction": {"pan": round(surprise.pan, 2), "tilt": round(surprise.tilt, 2)},
            "frame": _path(name, "frame"),
            "usual": _path(name, "usual"),
            "second_look": _path(name, "second-look") if closer else None,
        }
        pictures = {"frame": jpeg(look.picture), "usual": jpeg(sighting.usual, size)}
        alerts.append(Alert(record, {_path(name, kind): pictures[kind] for kind in pictures}))
    return alerts


class AlertLog:
    """Writes each alert once, though a simulation that is resumed raises the last ones again."""

    def __init__(self, folder: RunFolder, allowance: float) -> None:
        self._folder, self._allowance = folder, allowance
        journal.mend(folder.alerts)
        self._ids = {record["id"] for record in deque(journal.read(folder.alerts), _REPEATABLE)}

    def add(self, alert: Alert) -> None:
        """Store an alert, pictures first."""
        if alert.record["id"] not in self._ids:
            for path, picture in alert.pictures.items():
                replace_file(self._folder.path / path, picture)
            journal.append(self._folder.alerts, [alert.record])

    def add_second_look(self, alert: str, picture: bytes) -> None:
        """Store the closer look at an alert."""
        replace_file(self._folder.path / _path(alert, "second-look"), picture)

    def trim(self) -> None:
        """Delete the oldest pictures that don't fit. Their lines stay."""
        trim(self._folder.alert_pictures, self._allowance - self._folder.alerts.stat().st_size)


def _path(name: str, kind: str) -> str:
    return f"alerts/{name}-{kind}.jpg"
