"""What a person sees while a run or a comparison goes, and when it ends."""

import math
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TimeRemainingColumn,
)

from autotelic.actors.stopping import Stop
from autotelic.cli.summary import BEGUN, command, comparison_text, headline
from autotelic.cluster.launch import Launcher, Progressed
from autotelic.recipes import RECIPES
from autotelic.report.atlas import write_any_report
from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import RunFolder
from autotelic.storage.reader import StoredRun

_LOG_EVERY = 10  # Seconds between lines, where there is no terminal to redraw.


def launcher(address: str | None) -> Launcher:
    """Return a launcher that shows progress, and ends by saying what there is to look at."""
    stop = Stop()

    @contextmanager
    def watch(folder: RunFolder, total: float, done: int) -> Iterator[Progressed]:
        carry_on = command("resume", folder.path, *(["--address", address] if address else []))
        print(f"{BEGUN}{folder.path}", file=sys.stderr)
        try:
            with _progress(total, done) as update:
                yield update
        except Exception:
            print(f"To carry on: {carry_on}", file=sys.stderr)
            raise
        if not (write_report := _conclude(folder)):
            print(f"To carry on: {carry_on}")
            sys.exit(128 + stop.signal)
        print(f"To browse the metrics: {command('ui')}")
        print(f"Open the report: {write_report()}")

    return Launcher(address, stop, watch)


def _conclude(folder: RunFolder) -> Callable[[], object] | None:
    """Say how far it got. If that is all the way, return what writes its atlas."""
    if comparison := Comparison.at(folder.path):
        if comparison.status(comparison.runs()) != "finished":
            print("Stopped. What was committed is saved.")
            return None
        from autotelic.report.comparison import Findings
        from autotelic.report.comparison_page import write_comparison

        print(comparison_text(findings := Findings(comparison)))
        return partial(write_comparison, findings)
    run = StoredRun(folder)
    unit = RECIPES[run.settings["recipe"]].unit
    far = f"{run.count} {unit}{'s' * (run.count != 1)}{headline(run.commit.metrics)}"
    print(f"Finished {far}." if run.status == "finished" else f"Stopped and saved at {far}.")
    return partial(write_any_report, folder.path) if run.status == "finished" else None


@contextmanager
def _progress(total: float, done: int) -> Iterator[Progressed]:
    console = Console(stderr=True)
    console.width -= 4  # A terminal echoes ^C after the line, which must not make it wrap.
    columns: tuple[ProgressColumn | str, ...] = ("{task.completed:,}{task.description}",)
    if total < math.inf:
        columns = (MofNCompleteColumn(), TimeRemainingColumn(), "left{task.description}")
    with Progress(BarColumn(20), *columns, console=console, transient=console.is_terminal) as bar:
        task = bar.add_task(", starting", total=total if total < math.inf else None, completed=done)
        logged = time.monotonic()

        def update(count: int, metrics: Mapping[str, float]) -> None:
            nonlocal logged
            bar.update(task, completed=count)
            speed = bar.tasks[0].speed or 0
            rate = f", {speed:,.{int(speed < 10)}f} a second" if speed else ""
            bar.update(task, description=rate + headline(metrics))
            if not console.is_terminal and time.monotonic() > logged + _LOG_EVERY:
                logged = time.monotonic()
                console.print(bar)

        yield update
