"""The atlas of a camera run, and its figures for MLflow."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from autotelic.report.camera import alerts, attention, learning
from autotelic.report.camera.panorama import panorama
from autotelic.report.camera.record import Record
from autotelic.report.charts import BLUE, GREEN, GREY, ORANGE, RED, Chart, chart, dots, literal
from autotelic.report.curves import learning_curves
from autotelic.report.figures import png
from autotelic.report.html import write_page
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun, open_run

_ALERTS, _LEAST_ALERTS, _MODELS = 240, 24, 24


def diagnostics(record: Record) -> dict[str, dict[str, bytes]]:
    """Return each figure as PNG, by its section and its name."""
    sections = {name: attention.figures(record, name) for name in record.cameras}
    sections["Population"] = learning.figures(record)
    return {title: {name: png(figure) for name, figure in sections[title]} for title in sections}


def write_report(run: StoredRun, out: Path | None = None) -> Place:
    """Write the atlas of a run's committed rows, and return where it is."""
    site = _site(run, _ALERTS)
    return write_page(run.folder, "camera.html", out, run=run, curves=site["curves"], site=site)


def write_sites(folder: RunFolder, paths: Sequence[Place], out: Path | None) -> Place:
    """Write one atlas of several camera runs into a folder, and return where it is."""
    sites = [_site(open_run(path), _ALERTS // len(paths)) for path in paths]
    return write_page(folder, "sites.html", out, sites=sites)


def _site(run: StoredRun, most_alerts: int) -> dict[str, Any]:
    record = Record(run)
    run.verify()
    names = run.attributes.get("cameras", [])
    trained = [line for line in record.lineage if line["step"].startswith("train")]
    return {
        "name": run.folder.path.name,
        "run": run,
        "cameras": [_camera(record, name, most_alerts // len(names)) for name in names],
        "models": _models(record.lineage, trained),
        "lineage": _lineage(record.lineage, trained) if trained else None,
        "diagnostics": _titled(learning.figures(record)),
        "curves": learning_curves(run),
    }


def _camera(record: Record, camera: str, most_alerts: int) -> dict[str, Any]:
    if camera not in record.cameras:
        return {"name": camera}
    raised = record.alerts_of(camera)
    return {
        "name": camera,
        "panorama": panorama(record, camera),
        "frames": record.span(camera).stop,
        "latest": len(record.rows(camera)[0]),
        "count": len(raised),
        "timeline": alerts.timeline(raised),
        "alerts": [alerts.card(record, x) for x in raised[::-1][: max(_LEAST_ALERTS, most_alerts)]],
        "diagnostics": _titled(attention.habits(record, camera)),
    }


def _titled(figures: Iterable[tuple[str, Figure]]) -> dict[str, bytes]:
    return {figure.axes[0].get_title(): png(figure) for _, figure in figures}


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
