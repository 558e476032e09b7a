"""What a person sees while a run goes, and when it ends."""

import shlex
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from autotelic.actors.stopping import Stop
from autotelic.cluster.launch import Launcher
from autotelic.config import Config
from autotelic.storage.commit import Commit
from autotelic.storage.folder import RunFolder
from autotelic.storage.reader import StoredRun

Watching = AbstractContextManager[Callable[[Commit], None]]
_LOG_EVERY = 10  # Seconds between lines, where there is no terminal to redraw.


@contextmanager
def launching(address: str | None) -> Iterator[Launcher]:
    """Give a launcher, and afterwards say where the results are or how to carry on."""
    started: list[RunFolder] = []

    def watch(folder: RunFolder, config: Config, commit: Commit) -> Watching:
        started.append(folder)
        print(f"Writing to {folder.path}", file=sys.stderr)
        return _progress(config.budget, commit)

    launcher = Launcher(address, Stop(), watch)
    joining = ["--address", address] if address else []
    try:
        yield launcher
    except Exception:
        for folder in started:
            print(f"To carry on: {_command('resume', folder.path, *joining)}", file=sys.stderr)
        raise
    run = StoredRun(started[0])
    if run.status != "finished":
        print(f"Stopped at {run.count} experiments{_found(run.commit)}, all of them saved.")
        print(f"To carry on: {_command('resume', run.folder.path, *joining)}")
        sys.exit(128 + launcher.stop.signal)
    from autotelic.report.page import write_report

    print(f"Finished {run.count} experiments{_found(run.commit)}.")
    print(f"To browse the metrics: {_command('ui')}")
    print(f"Open the report: {write_report(run)}")


@contextmanager
def _progress(budget: int, first: Commit) -> Iterator[Callable[[Commit], None]]:
    console = Console(stderr=True)
    columns = (MofNCompleteColumn(), TimeRemainingColumn(), "left{task.description}")
    with Progress(BarColumn(30), *columns, console=console, transient=True) as bar:
        task = bar.add_task(", starting", total=budget, completed=first.count)
        logged = time.monotonic()

        def update(commit: Commit) -> None:
            nonlocal logged
            bar.update(task, completed=commit.count)
            rate = bar.tasks[0].speed or commit.metrics["speed/rows_per_second"]
            bar.update(task, description=f", {rate:,.0f} a second{_found(commit)}")
            now = time.monotonic()
            if not console.is_terminal and (now > logged + _LOG_EVERY or commit.count == budget):
                logged = now
                console.print(bar)

        yield update


def _found(commit: Commit) -> str:
    animals = commit.metrics.get("found/animal")
    return "" if animals is None else f", {animals:,.0f} animals"


def _command(*arguments: object) -> str:
    """Return a command that works when pasted, whether or not the program is on the PATH."""
    program = Path(sys.executable).with_name("autotelic")
    if shutil.which("autotelic") == str(program):
        start = ["autotelic"]
    else:
        start = [str(program)] if program.exists() else [sys.executable, "-m", "autotelic"]
    return shlex.join([*start, *map(str, arguments)])
