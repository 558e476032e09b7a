"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from autotelic.errors import InputError, RunError

app = typer.Typer(
    help="Curious learners that set their own goals.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A run's folder.")]
Assignments = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Settings, such as budget=500 seed=1 shards=2."),
]
Address = Annotated[
    str | None,
    typer.Option(metavar="HOST:PORT", help="Join this Ray, in place of starting a private one."),
]


@app.command()
def run(
    source: Annotated[
        str, typer.Argument(metavar="RECIPE|FILE.toml", help="lenia, or a file of settings.")
    ],
    assignments: Assignments = None,
    out: Annotated[
        Path | None, typer.Option(metavar="RUN", help="The folder to make [default: under runs/].")
    ] = None,
    address: Address = None,
) -> None:
    """Start a run."""
    from autotelic.config import load

    config = load(source, assignments or [])
    from autotelic.cli.running import launching

    with launching(address) as launcher:
        launcher.run(config, out)


@app.command()
def resume(path: Run, assignments: Assignments = None, address: Address = None) -> None:
    """Carry on after any stop, or extend a finished run with budget=N."""
    from autotelic.cli.running import launching
    from autotelic.storage.folder import RunFolder

    with launching(address) as launcher:
        launcher.resume(RunFolder.existing(path), assignments or [])


@app.command()
def show(
    path: Run, json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Print a run's status and latest metrics."""
    from autotelic.cli.summary import as_json, as_text
    from autotelic.storage.reader import open_run

    print((as_json if json else as_text)(open_run(path)))


@app.command()
def report(path: Run) -> None:
    """Write RUN/report/index.html: patterns by class, and learning curves."""
    from autotelic.storage.reader import open_run

    stored = open_run(path)
    from autotelic.report.page import write_report

    print(write_report(stored))


@app.command()
def ui(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[RUN]...", help="Runs to add first.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 5000,
) -> None:
    """Browse the runs made from this folder in MLflow."""
    from autotelic.report.browse import browse

    browse(paths or [], port)


def main() -> None:
    """Run a command. Bad input exits with 2, and a run that can't go on with 1."""
    try:
        app(prog_name="autotelic")
    except (InputError, RunError, OSError) as error:
        print(f"autotelic: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
