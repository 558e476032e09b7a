"""The atlas of a camera run, and its figures for MLflow."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from autotelic.report.camera import attention, learning
from autotelic.report.camera.panorama import panorama
from autotelic.report.camera.record import Record
from autotelic.report.charts import BLUE, GREEN, GREY, ORANGE, RED, Chart, chart, dots, literal
from autotelic.report.curves import learning_curves
from autotelic.report.figures import png
from autotelic.report.html import webp, write_page
from autotelic.storage.reader import StoredRun

_ALERTS, _LEAST_ALERTS, _SIDE, _MODELS = 240, 24, 240, 24
_KINDS = {"usual": "the usual view", "frame": "the frame", "second_look": "the second look"}


def diagnostics(record: Record) -> dict[str, dict[str, bytes]]:
    """Return each figure as PNG, by its section and its name."""
    sections = {name: attention.figures(record, name) for name in record.cameras}
    sections["Population"] = learning.figures(record)
    return {title: {name: png(figure) for name, figure in sections[title]} for title in sections}


def write_report(run: StoredRun) -> Path:
    """Write the atlas of a run's committed rows, and return where it is."""
    record = Record(run)
    run.verify()
    trained = [line for line in record.lineage if line["step"].startswith("train")]
    values = {
        "sites": [_site(record, name) for name in run.attributes.get("cameras", [])],
        "models": _models(record.lineage, trained),
        "lineage": _lineage(record.lineage, trained) if trained else None,
        "diagnostics": {name: png(figure) for name, figure in learning.figures(record)},
    }
    return write_page(run.folder, "camera.html", run=run, curves=learning_curves(run), **values)


def _site(record: Record, camera: str) -> dict[str, Any]:
    if camera not in record.cameras:
        return {"name": camera}
    alerts = record.alerts_of(camera)
    newest = alerts[::-1][: max(_LEAST_ALERTS, _ALERTS // len(record.cameras))]
    times, scores = [x["time"][:23] for x in alerts], np.array([x["score"] for x in alerts], float)
    marks = dots("an alert", times, scores, ORANGE, 9, symbol="diamond")
    marks["customdata"] = [alert["id"] for alert in alerts]
    return {
        "name": camera,
        "panorama": panorama(record, camera),
        "count": len(alerts),
        "timeline": chart("Alerts through time", "time (UTC)", "surprise", [marks]),
        "alerts": [alert | {"pictures": dict(_pictures(record, alert))} for alert in newest],
        "diagnostics": {name: png(figure) for name, figure in attention.habits(record, camera)},
    }


def _pictures(record: Record, alert: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    for kind, title in _KINDS.items():
        file = record.run.folder.alert_pictures / Path(alert[kind] or "").name
        with suppress(OSError), Image.open(file, formats=["jpeg"]) as picture:  # Old ones expire.
            picture.thumbnail((_SIDE, _SIDE))
            yield title, webp(picture, 85)


def _models(lines: list[dict[str, Any]], trained: list[dict[str, Any]]) -> list[tuple[Any, ...]]:
    causes = {line["model"]: line["cause"] for line in lines if line["step"] == "retire"}
    newest = list({line["model"]: line for line in trained}.items())[-_MODELS:]
    return sorted(
        (name, line["restart"], line["epochs"], line.get("parent", ""), causes.get(name, ""))
        for name, line in newest
    )


def _lineage(lines: list[dict[str, Any]], trained: list[dict[str, Any]]) -> Chart:
    """Each agent's restart is joined to the world model whose dreams it learned from."""
    names = sorted(list(dict.fromkeys(line["model"] for line in reversed(trained)))[:_MODELS])
    taught = [x for x in trained if x["model"] in names and x.get("parent") in names]
    links = {
        "name": "taught by",
        "x": [x for line in taught for x in (line["frames"], line["frames"], None)],
        "y": [y for x in taught for y in (names.index(x["parent"]), names.index(x["model"]), None)],
        "mode": "lines",
        "line": {"color": GREY, "width": 0.7},
    }
    traces = [links]
    for step, name, colour, symbol, size in (
        ("train_model", "a model trains", BLUE, "circle", 8),
        ("train_agent", "an agent trains", GREEN, "square", 7),
        ("merge", "merged", ORANGE, "diamond", 8),
        ("retire", "retired", RED, "x", 12),
    ):
        if own := [line for line in lines if line["step"] == step and line["model"] in names]:
            places = [x["frames"] for x in own], [names.index(x["model"]) for x in own]
            traces.append(dots(name, *places, colour, size, symbol=symbol))
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(map(literal, names))}
    return chart(
        "Who trained when, and from whom",
        "frames",
        "model",
        traces,
        yaxis=ticks | {"automargin": True},
    )
