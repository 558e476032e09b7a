"""What a comparison found: curves with confidence bands, and tables."""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from autotelic.errors import InputError
from autotelic.report.statistics import Difference, Estimate, differences, estimate
from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import replace_file

_USUAL_METRICS = ("test/error", "share/animal", "goals/error", "vae/loss", "failed/all")


class Findings:
    """One metric of a comparison, over its finished runs.

    Attributes:
        curves: For each variant, the estimate at each step that all of its seeds have.
        finals: For each variant, each seed's last value.
    """

    def __init__(self, comparison: Comparison) -> None:
        self.comparison, runs = comparison, comparison.runs()
        self.status = comparison.status(runs)
        known = {name for label in runs for run in runs[label] for name in run.commit.metrics}
        usual = next((name for name in _USUAL_METRICS if name in known), "")
        self.metric = comparison.plan.metric or usual
        if known and self.status == "finished" and self.metric not in known:
            raise InputError(
                f"no run has the metric {self.metric}. They are saved, so repeat the command with "
                f"--metric and one of: {', '.join(sorted(known))}"
            )
        self.curves: dict[str, dict[int, Estimate]] = {}
        self.finals: dict[str, list[float]] = {}
        for label in runs:
            done = [
                r
                for r in runs[label]
                if comparison.finished(label, r) and self.metric in r.commit.metrics
            ]
            by_step: dict[int, list[float]] = defaultdict(list)
            for curves in (run.curves() for run in done):
                for step, value in zip(
                    curves.steps.tolist(), curves.values[self.metric], strict=True
                ):
                    by_step[step] += [value] if np.isfinite(value) else []
            if done:
                shared = sorted(step for step in by_step if len(by_step[step]) == len(done))
                self.curves[label] = {step: estimate(by_step[step]) for step in shared}
                self.finals[label] = [run.commit.metrics[self.metric] for run in done]

    @property
    def note(self) -> str:
        """What the tables mean."""
        return (
            f"The last {self.metric or 'value'} of each finished run. Intervals are 95%; p is from "
            "Welch's test, with Holm's correction; significant means p < 0.05."
        )

    def tables(self) -> dict[str, list[Sequence[Any]]]:
        """Return the results and the differences, each with a header."""
        results = [(label, *estimate(values)) for label, values in self.finals.items()]
        return {
            "results": [("variant", *Estimate._fields), *results],
            "differences": [Difference._fields, *differences(self.finals)],
        }

    def readable(self) -> dict[str, list[list[str]]]:
        """Return the tables with their numbers rounded."""
        return {
            name.capitalize(): [[_cell(value, ".4g") for value in line] for line in table]
            for name, table in self.tables().items()
        }

    def write(self) -> Path:
        """Write the page, the picture and the CSV files, and return where the page is."""
        from autotelic.report.html import write_page

        folder = self.comparison.folder
        points = [
            (label, step, *e) for label in self.curves for step, e in self.curves[label].items()
        ]
        tables = self.tables() | {"curves": [("variant", "step", *Estimate._fields), *points]}
        for name, (header, *lines) in tables.items():
            csv.writer(text := io.StringIO()).writerows(
                [("metric", *header), *([self.metric, *map(_cell, line)] for line in lines)]
            )
            replace_file(folder.path / f"{name}.csv", text.getvalue().encode())
        replace_file(folder.path / "curves.png", curves := self._plot())
        values = {"status": self.status, "note": self.note, "tables": self.readable()}
        return write_page(folder, "comparison.html", curves=curves, **values)

    def _plot(self) -> bytes:
        from autotelic.report.figures import COLOURS, new_figure, plain, png

        size = (7, 4 + 0.2 * min(len(self.curves), 30))
        figure, axes = new_figure(
            "Mean over seeds, with 95% bands", "experiments", self.metric, size
        )
        for i, (label, curve) in enumerate(self.curves.items()):
            _, mean, low, high = np.reshape(list(curve.values()), (-1, 4)).T
            colour, style = COLOURS[i % len(COLOURS)], ("-", "--", ":")[i // len(COLOURS) % 3]
            axes.plot(list(curve), mean, style, marker=".", color=colour, label=plain(label))
            axes.fill_between(list(curve), low, high, color=colour, alpha=0.2, linewidth=0)
        if self.metric.startswith("test/") and self.curves:
            axes.set(xscale="log", ylim=(0, None))
        if self.curves:
            figure.legend(loc="outside lower center", frameon=False)
        return png(figure)


def _cell(value: Any, form: str = "") -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return "" if math.isnan(value) else format(value, form)
    return str(value)
