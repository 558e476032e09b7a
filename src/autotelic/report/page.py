"""The atlas of a goal explorer's run."""

from pathlib import Path

from autotelic.report.curves import learning_curves
from autotelic.report.html import write_page
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun


def write_report(run: StoredRun, out: Path | None = None) -> Place:
    """Write the atlas of a run's committed rows, and return where it is."""
    run.verify()
    template, values = "run.html", {}
    if run.count and run["observation"].ndim > 2:
        from autotelic.report.patterns.page import contents

        template, values = "patterns.html", contents(run)
    elif run.count:
        from autotelic.report import vectors

        template, values = "vectors.html", vectors.contents(run)
    template = template if values else "run.html"
    return write_page(run.folder, template, out, run=run, curves=learning_curves(run), **values)
