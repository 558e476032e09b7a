"""What is printed about a run or a comparison."""

import json
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from autotelic.storage.comparison import Comparison
from autotelic.storage.reader import StoredRun, open_run

if TYPE_CHECKING:
    from autotelic.report.comparison import Findings

BEGUN = "Writing to "  # A run says so once its input has passed every check, and `submit` listens.


def describe(path: str, *, as_json: bool) -> str:
    """Return the state of the run or comparison in a folder, for programs or for people."""
    comparison = Comparison.at(path)
    if comparison and not as_json:
        from autotelic.report.comparison import Findings

        return comparison_text(Findings(comparison))
    if not as_json:
        return _run_text(open_run(path))
    return json.dumps(
        _comparison_data(comparison) if comparison else _run_data(open_run(path)), indent=2
    )


def comparison_text(findings: "Findings") -> str:
    """Return a comparison's tables."""
    tables = [_aligned(table) for table in findings.readable().values() if len(table) > 1]
    return "\n\n".join([f"{findings.status.capitalize()}. {findings.note}", *tables]) + "\n"


def headline(metrics: Mapping[str, float]) -> str:
    """Return the figures that matter most, each after a comma."""
    parts = [""]
    if "found/animal" in metrics:
        parts.append(f"{metrics['found/animal']:,.0f} animal{'s' * (metrics['found/animal'] != 1)}")
    if count := metrics.get("found/traveller"):
        parts.append(f"{count:,.0f} traveller{'s' * (count != 1)}")
    if "alerts/count" in metrics:
        parts.append(f"{metrics['alerts/count']:,.0f} alert{'s' * (metrics['alerts/count'] != 1)}")
    if metrics.get("events/count"):
        parts.append(f"{metrics['events/seen']:.0%} of events seen")
    if "test/error" in metrics:
        parts.append(f"test error {metrics['test/error']:.3g}")
    if metrics.get("failed/all"):
        parts.append(f"{metrics['failed/all']:,.0f} failed (see last-failure.txt)")
    return ", ".join(parts)


def command(*arguments: object) -> str:
    """Return a command that works when pasted, whether or not the program is on the PATH."""
    program = Path(sys.executable).with_name("autotelic")
    if shutil.which("autotelic") == str(program):
        start = ["autotelic"]
    else:
        start = [str(program)] if program.exists() else [sys.executable, "-m", "autotelic"]
    return shlex.join([*start, *map(str, arguments)])


def _run_data(run: StoredRun) -> dict[str, object]:
    return {
        "status": run.status,
        "count": run.count,
        "budget": run.settings.get("budget"),
        "recipe": run.settings.get("recipe"),
        "format": run.attributes["format"],
        "writer": run.writer,
        "error": run.commit.error,
        "metrics": run.commit.metrics,
    }


def _comparison_data(comparison: Comparison) -> dict[str, object]:
    runs = comparison.runs()
    data = {label: [_run_data(run) for run in runs[label]] for label in runs}
    return {"status": comparison.status(runs), "format": comparison.plan.format, "runs": data}


def _run_text(run: StoredRun) -> str:
    note = "it was killed, and no writer is alive" if run.killed else run.commit.error or run.writer
    lines = [
        ["run", str(run.folder.path)],
        ["recipe", str(run.settings.get("recipe"))],
        ["status", f"{run.status} ({note})" if note else run.status],
        ["count", f"{run.count} of {run.settings.get('budget')}"],
        *([name, f"{value:.6g}"] for name, value in sorted(run.commit.metrics.items())),
    ]
    if run.status in ("stopped", "failed"):
        lines.append(["to carry on", command("resume", run.folder.path)])
    return _aligned(lines)


def _aligned(lines: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
