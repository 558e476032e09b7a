"""The page of a camera run, and the same figures for MLflow."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autotelic.report.camera import attention, learning
from autotelic.report.camera.record import Record
from autotelic.report.curves import plots
from autotelic.report.figures import png
from autotelic.report.html import write_page
from autotelic.storage.reader import StoredRun

_ALERTS = 48


def diagnostics(record: Record) -> dict[str, dict[str, bytes]]:
    """Return each figure as PNG, by its section and its name."""
    sections = {name: attention.figures(record, name) for name in record.cameras}
    sections["Population"] = learning.figures(record)
    return {title: {name: png(figure) for name, figure in sections[title]} for title in sections}


def write_report(run: StoredRun) -> Path:
    """Write the report of a run's committed rows, and return where it is."""
    run.verify()
    record = Record(run)
    sections = diagnostics(record) | {"Curves": dict(plots(run, "frames"))}
    models = {line["model"]: line for line in record.lineage if line["step"].startswith("train")}
    retired = {line["model"]: line["cause"] for line in record.lineage if line["step"] == "retire"}
    values = {"sections": sections, "alerts": list(_alerts(record)), "models": models}
    return write_page(run.folder, "camera.html", run=run, retired=retired, **values)


def _alerts(record: Record) -> Iterator[dict[str, Any]]:
    """The newest come first."""
    for alert in record.alerts[: -_ALERTS - 1 : -1]:
        names = {kind: Path(alert[kind] or "").name for kind in ("usual", "frame", "second_look")}
        files = {kind: record.run.folder.alert_pictures / name for kind, name in names.items()}
        yield alert | {"pictures": {k: files[k].read_bytes() for k in files if files[k].is_file()}}
