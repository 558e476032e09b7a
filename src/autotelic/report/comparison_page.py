"""The atlas of a comparison."""

from pathlib import Path
from typing import Any

import numpy as np

from autotelic.report.charts import BLUE, FROM_ZERO, LOGARITHMIC, Chart, banded, chart, dots
from autotelic.report.comparison import Findings
from autotelic.report.formats import webp
from autotelic.report.gallery import as_pictures, classes, most_varied, roams, thumbnail
from autotelic.report.html import unless_read_only, write_page
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored

_MOST_VARIANTS, _TILES, _SIDE, _POINTS = 24, 12, 96, 1000


def write_comparison(findings: Findings, out: Path | None = None) -> Place:
    """Write the page, the pictures and the CSV files, and return where the page is."""
    curves = findings.all_curves()
    with unless_read_only(out):
        findings.write(curves)
    charts = [
        chart(
            metric,
            f"{findings.unit}s",
            "cells filled" if metric.startswith("diversity/") else metric.rpartition("/")[2],
            [t for i, label in enumerate(variants) for t in banded(i, label, variants[label])],
            xaxis=LOGARITHMIC if metric.startswith("test/") else FROM_ZERO,
            yaxis=FROM_ZERO,
            showlegend=True,
        )
        for metric, variants in curves.items()
        if variants
    ]
    firsts = {label: runs[0] for label, runs in findings.begun.items() if runs and runs[0].count}
    galleries = {label: _gallery(firsts[label]) for label in list(firsts)[:_MOST_VARIANTS]}
    values = {"curves": charts, "galleries": galleries, "variants": len(firsts)}
    return write_page(
        findings.comparison.folder, "comparison.html", out, findings=findings, **values
    )


def _gallery(run: StoredRun) -> dict[str, Any]:
    gallery = {"seed": run.settings["seed"]}
    if "cameras" in run.attributes:
        from autotelic.report.camera.panorama import panorama
        from autotelic.report.camera.record import Record

        record = Record(run)
        return gallery | {"charts": [panorama(record, name) for name in record.cameras[:1]]}
    if "observation" not in run:
        return gallery
    if run["observation"].ndim == 2:
        return gallery | {"charts": [_outcomes(run)]}
    groups, torus = [], roams(run)
    kinds = dict(classes(run, 0, run.count))
    if "traveller" in run:
        kinds = {"traveller": np.flatnonzero(run["traveller"][:])} | kinds
    for name, rows in kinds.items():
        if name != "dead":
            shown = most_varied(run, rows, _TILES)
            pictures = as_pictures(run, run["observation"].oindex[shown])
            tiles = [webp(thumbnail(picture, _SIDE, torus=torus)) for picture in pictures]
            groups.append((name, len(rows), list(zip(shown.tolist(), tiles, strict=True))))
    return gallery | {"groups": groups}


def _outcomes(run: StoredRun) -> Chart:
    schema, step = explored(run)[1], 1 + run.count // _POINTS
    names, outcomes = schema.names["observation"], run["observation"][::step, :2].T
    if len(names) == 1:
        names, outcomes = ("experiment", *names), [np.arange(0, run.count, step), *outcomes]
    axes: dict[str, Any] = {}
    if schema.outcome_bounds is not None and len(schema.outcome_bounds) > 1:
        axes = {f"{x}axis": {"range": schema.outcome_bounds[i]} for i, x in enumerate("xy")}
    if run.settings["recipe"] == "arm":  # Its goals' box is far wider than its reach.
        reach = {"range": [-1.1, 1.1], "constrain": "domain"}
        axes = {"xaxis": reach, "yaxis": reach | {"scaleanchor": "x"}}
    return chart(
        "Outcomes", names[0], names[1], [dots("", outcomes[0], outcomes[1], BLUE, 3)], **axes
    )
