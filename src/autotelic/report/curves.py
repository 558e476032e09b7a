"""The learning curves."""

from collections.abc import Iterator

import numpy as np

from autotelic.report.figures import new_figure, png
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


def plots(run: StoredRun, rows: str = "experiments") -> Iterator[tuple[str, bytes]]:
    """Yield the title and the PNG of each plot for which the run has data."""
    curves = run.curves()
    for title, unit, wanted in _PLOTS:
        names = [name for name in curves.values if {name, name.partition("/")[0]} & set(wanted)]
        names.sort(key=lambda name: name == "found/traveller")  # Classes keep their colours.
        if not any(np.nansum(curves.values[name]) for name in names):
            continue
        figure, axes = new_figure(title, rows, unit)
        for name in names:
            taken = np.isfinite(curves.values[name])
            steps, values = curves.steps[taken], curves.values[name][taken]
            axes.plot(
                steps, values, marker="." if len(steps) < 30 else "", label=name.split("/")[1]
            )
        axes.set_ylim(0, None)
        axes.set(xscale="log") if "test/error" in names else axes.set_xlim(0, None)
        if len(names) > 1:
            figure.legend(loc="outside lower center", ncols=3, frameon=False)
        yield title, png(figure)
