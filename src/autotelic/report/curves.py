"""The learning curves."""

import numpy as np

from autotelic.recipes import RECIPES
from autotelic.report.charts import CLASSES, FROM_ZERO, LOGARITHMIC, Chart, chart, line
from autotelic.storage.reader import StoredRun

_PLOTS = (
    ("Error on the test goals", "mean distance", ("test/error", "test/error_sensed")),
    ("Error on its own goals", "mean distance", ("goals/error",)),
    ("Patterns found", "patterns", ("found",)),
    ("Share of each class so far", "share of experiments", ("share",)),
    ("VAE loss", "nats for each picture", ("vae/loss", "vae/validation")),
    ("Failed experiments", "experiments", ("failed",)),
    ("Events so far", "share of events", ("events/seen", "events/reported")),
    ("Alerts", "alerts", ("alerts",)),
    ("Spread of the embeddings; 0 is collapse", "deviation", ("model/spread",)),
)
_LABELS = {"error": "of the true outcome", "error_sensed": "with sensor noise", "loss": "training"}


def learning_curves(run: StoredRun) -> list[Chart]:
    """Return each chart for which the run has data."""
    curves, charts = run.curves(), []
    rows = RECIPES[run.settings["recipe"]].unit + "s"
    for title, unit, wanted in _PLOTS:
        names = [name for name in curves.values if {name, name.partition("/")[0]} & set(wanted)]
        if not any(np.nansum(curves.values[name]) for name in names):
            continue
        lines = []
        for number, name in enumerate(names):
            taken, label = np.isfinite(values := curves.values[name]), name.split("/")[1]
            style = CLASSES.get(label, (number,))[0]
            lines.append(line(style, _LABELS.get(label, label), curves.steps[taken], values[taken]))
        steps = LOGARITHMIC if "test/error" in names else FROM_ZERO
        charts.append(chart(title, rows, unit, lines, xaxis=steps, yaxis=FROM_ZERO))
    return charts
