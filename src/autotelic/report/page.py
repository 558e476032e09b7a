"""The report: one HTML file that needs nothing else."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from autotelic.report.curves import plots
from autotelic.report.gallery import classes_in_order, draw, varied
from autotelic.setting import flatten
from autotelic.storage.folder import replace_file
from autotelic.storage.reader import StoredRun

_SHOWN = 48
_SIDE = 256


def write_report(run: StoredRun) -> Path:
    """Write the report of a run's committed rows, and return where it is."""
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    page = environment.get_template("page.html").render(
        name=run.folder.path.name,
        run=run,
        settings=flatten(run.settings),
        galleries=_galleries(run) if run.count else [],
        plots=[(title, _embedded(svg, "svg+xml")) for title, svg in plots(run)],
    )
    replace_file(run.folder.report, page.encode(errors="replace"))
    return run.folder.report


def _galleries(run: StoredRun) -> list[dict[str, Any]]:
    labels = run["label"][:]
    names = ("mass", "volume", "density", "centredness")
    features = np.stack([run[f"features/{name}"][:] for name in names], axis=1)
    rules = {name: run[f"params/{name}"][:] for name in ("R", "T", "m", "s")}
    galleries = []
    for label, name in classes_in_order(run):
        rows = np.flatnonzero(labels == label)
        shown = rows[varied(features[rows], _SHOWN)] if len(rows) else rows
        tiles = [
            {"row": row, "picture": _picture(run, row), **{key: rules[key][row] for key in rules}}
            for row in shown.tolist()
        ]
        galleries.append({"name": name, "count": len(rows), "tiles": tiles})
    return galleries


def _picture(run: StoredRun, row: int) -> str:
    png = BytesIO()
    draw(run["observation"][row], _SIDE).save(png, "png", compress_level=3)
    return _embedded(png.getvalue(), "png")


def _embedded(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{b64encode(content).decode()}"
