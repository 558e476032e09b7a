"""A camera's alerts, as the page shows them."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image

from autotelic.errors import InputError
from autotelic.report.camera.record import Record
from autotelic.report.charts import ORANGE, Chart, chart, dots
from autotelic.report.formats import webp

Alert = dict[str, Any]
_KINDS = {"usual": "the usual view", "frame": "the frame", "second_look": "the second look"}
_SIDE = 240
_REAL_TIME = 1e9  # In Unix seconds. A virtual camera's clock starts at 0.


def timeline(alerts: list[Alert]) -> Chart:
    """Return each alert's surprise by its time."""
    seconds = np.array([_seconds(alert) for alert in alerts])
    axis, times = "time (UTC)", np.array([alert["time"][:23] for alert in alerts])
    if (seconds < _REAL_TIME).all():
        axis, times = "simulated time (hours)", seconds / 3600
    scores = np.array([alert["score"] for alert in alerts], float)
    marks = dots("an alert", times, scores, ORANGE, 9, symbol="diamond")
    marks["customdata"] = [alert["id"] for alert in alerts]
    return chart("Alerts through time", axis, "surprise", [marks])


def card(record: Record, alert: Alert) -> Alert:
    """Return an alert with `when` it was, and those of its `pictures` that have not expired."""
    when = f"{alert['time'][:19].replace('T', ' ')} UTC"
    if (seconds := _seconds(alert)) < _REAL_TIME:
        when = str(timedelta(seconds=int(seconds)))
    return alert | {"when": when, "pictures": dict(_pictures(record, alert))}


def _seconds(alert: Alert) -> float:
    return datetime.fromisoformat(alert["time"]).timestamp()


def _pictures(record: Record, alert: Alert) -> Iterator[tuple[str, bytes]]:
    for kind, title in _KINDS.items():
        with suppress(OSError, InputError):
            file = record.run.folder.alert_picture(alert[kind] or "")
            picture = Image.open(BytesIO(file.read_bytes()), formats=["jpeg"])
            picture.thumbnail((_SIDE, _SIDE))
            yield title, webp(picture, 85)
