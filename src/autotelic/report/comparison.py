"""What a comparison found: curves with confidence bands, and tables."""

import math
from collections.abc import Sequence
from typing import Any

from autotelic.recipes import RECIPES
from autotelic.report.spreadsheets import as_csv
from autotelic.report.statistics import Difference, Estimate, differences, estimate
from autotelic.storage.comparison import Comparison
from autotelic.storage.durable import replace_file
from autotelic.storage.reader import StoredRun

_USUAL_METRICS = (
    "test/error",
    "diversity/behaviour/all",
    "diversity/texture/all",
    "goals/error",
    "vae/loss",
    "failed/all",
    "events/seen",
    "alerts/count",
    "held/megabytes",
)
# Shown beside the metric.
_ALWAYS = ("diversity/", "share/", "found/traveller", "test/failed", "events/", "frames/")


Series = dict[int, float]
Bands = dict[str, dict[int, Estimate]]


def _series(run: StoredRun) -> dict[str, Series]:
    """Return every metric of a run by step, its diversity included."""
    curves = run.curves()
    steps, values = curves.steps.tolist(), dict(curves.values)
    if "observation" in run and run["observation"].ndim > 2:
        from autotelic.measures import diversity

        if diversity.measurable(run):
            values |= {
                name: cells[curves.steps - 1].astype(float)
                for name, cells in diversity.filled(run).items()
            }
    pairs = {name: zip(steps, values[name].tolist(), strict=True) for name in values}
    return {name: {step: v for step, v in pairs[name] if math.isfinite(v)} for name in pairs}


class Findings:
    """A comparison's finished runs, and the metric by which they are judged.

    Attributes:
        begun: Each variant's runs, finished or not.
    """

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        self.begun = runs = comparison.runs()
        self.status = comparison.status(runs)
        self.unit = RECIPES[next(iter(comparison.plan.variants.values()))["recipe"]].unit
        self._runs = {
            label: [_series(run) for run in runs[label] if comparison.finished(label, run)]
            for label in runs
        }
        self._known = sorted({name for done in self._runs.values() for run in done for name in run})
        usual = next((name for name in _USUAL_METRICS if name in self._known), "")
        self.metric = comparison.plan.metric or usual
        self._extras = [n for n in self._known if n.startswith(_ALWAYS) and n != self.metric]

    def finals(self, metric: str) -> dict[str, list[float]]:
        """Return, for each variant, each seed's last value."""
        return {label: [run[max(run)] for run in done] for label, done in self._of(metric).items()}

    def curves(self, metric: str) -> Bands:
        """Return, for each variant, the estimate at each step that all of its seeds have."""
        return {
            label: {
                step: estimate([run[step] for run in done])
                for step in done[0]
                if all(step in run for run in done)
            }
            for label, done in self._of(metric).items()
        }

    def _of(self, metric: str) -> dict[str, list[Series]]:
        having = {
            label: [r[metric] for r in done if r.get(metric)] for label, done in self._runs.items()
        }
        return {label: done for label, done in having.items() if done}

    @property
    def note(self) -> str:
        """What the tables mean."""
        if self._known and self.metric not in self._known:
            return f"No run has the metric {self.metric}. They have: {', '.join(self._known)}."
        return (
            "The last value of each finished run. Intervals are 95%; p is from Welch's test, with "
            "Holm's correction; significant means p < 0.05."
        )

    def tables(self) -> dict[str, list[Sequence[Any]]]:
        """Return the results and the differences, each with a header."""
        results = [
            (metric, label, *estimate(values))
            for metric in (self.metric, *self._extras)
            for label, values in self.finals(metric).items()
        ]
        tested = [(self.metric, *found) for found in differences(self.finals(self.metric))]
        return {
            "results": [("metric", "variant", *Estimate._fields), *results],
            "differences": [("metric", *Difference._fields), *tested],
        }

    def readable(self) -> dict[str, list[list[str]]]:
        """Return the tables with their numbers rounded."""
        return {
            name.capitalize(): [[_rounded(value) for value in line] for line in table]
            for name, table in self.tables().items()
        }

    def all_curves(self) -> dict[str, Bands]:
        """Return the curves of each metric."""
        return {metric: self.curves(metric) for metric in (self.metric, *self._extras)}

    def write(self, curves: dict[str, Bands]) -> None:
        """Write the pictures and the CSV files, given `all_curves`."""
        from autotelic.report.comparison_figures import diversity_figure, metric_figure

        folder = self.comparison.folder
        points = [
            (metric, label, step, *found)
            for metric in curves
            for label, curve in curves[metric].items()
            for step, found in curve.items()
        ]
        tables = self.tables() | {
            "curves": [("metric", "variant", "step", *Estimate._fields), *points]
        }
        for name, lines in tables.items():
            text = as_csv(map(_worded, line) for line in lines)
            replace_file(folder.path / f"{name}.csv", text.encode())
        pictures = {"curves": metric_figure(self.metric, self.unit, curves[self.metric])}
        if diverse := {
            name: curves[name]
            for name in sorted(curves)
            if name.startswith("diversity/") and curves[name]
        }:
            pictures["diversity"] = diversity_figure(diverse)
        for name, picture in pictures.items():
            replace_file(folder.path / f"{name}.png", picture)


def _worded(value: Any) -> Any:
    return ("yes" if value else "no") if isinstance(value, bool) else value


def _rounded(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.4g}"
    return str(_worded(value))
