"""The command line. Each command imports what it needs, so that `--help` answers at once."""

import atexit
import gc
import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from autotelic.cli import camera, memory
from autotelic.cli.outputs import writable
from autotelic.errors import InputError, RunError

app = typer.Typer(
    help="Curious learners that set their own goals.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(camera.app, name="camera")
app.add_typer(memory.app, name="memory")

Run = Annotated[str, typer.Argument(metavar="RUN", help="A run's folder, or s3://BUCKET/NAME.")]
Assignments = Annotated[
    list[str] | None,
    typer.Argument(metavar="[KEY=VALUE]...", help="Settings, such as budget=500 seed=1 shards=2."),
]
Address = Annotated[
    str | None,
    typer.Option(
        metavar="HOST:PORT",
        help="A Ray to join, `auto`, or `local` for a private one [default: RAY_ADDRESS or local].",
    ),
]


Source = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help="lenia, elementary, life, arm, camera, memory, FILE.toml, or world=MODULE:NAME.",
    ),
]
Out = Annotated[
    str | None,
    typer.Option(metavar="RUN", help="A new folder, or s3://BUCKET/NAME [default: under runs/]."),
]


@app.command()
def run(
    source: Source, assignments: Assignments = None, out: Out = None, address: Address = None
) -> None:
    """Start a run."""
    from autotelic.cluster import session
    from autotelic.config import load

    config, address = load(source, assignments or []), session.chosen(address)
    from autotelic.cli.running import launcher
    from autotelic.cluster import job

    launcher(address).run(job.begin({source: config}, out, extend=False)[source], out)


@app.command()
def resume(path: Run, assignments: Assignments = None, address: Address = None) -> None:
    """Carry on after a stop, or go further with budget=N."""
    from autotelic.cluster import session

    address = session.chosen(address)
    from autotelic.cli.running import launcher
    from autotelic.cluster import comparing, job
    from autotelic.storage.comparison import Comparison
    from autotelic.storage.folder import RunFolder

    assignments = job.carry_on(path, assignments or [])
    if comparison := Comparison.at(path):
        comparing.resume(launcher(address), comparison, assignments)
    else:
        launcher(address).resume(RunFolder.existing(path), assignments)


@app.command()
def compare(
    source: Source,
    assignments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=A,B,C]...", help="Settings; commas make variants."),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each variant.")] = 5,
    metric: Annotated[str | None, typer.Option(help="What to compare, such as test/error.")] = None,
    out: Out = None,
    address: Address = None,
) -> None:
    """Run several settings by several seeds, and test the differences."""
    from autotelic.cluster import session
    from autotelic.sweep import variants

    configs, address = variants(source, assignments or [], seeds), session.chosen(address)
    from autotelic.cli.running import launcher
    from autotelic.cluster import comparing, job

    comparing.compare(launcher(address), job.begin(configs, out, extend=True), seeds, metric, out)


@app.command()
def submit(
    source: Source,
    assignments: Assignments = None,
    address: Annotated[
        str | None, typer.Option(metavar="URL", help="Ray's dashboard: http://HOST:8265.")
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(metavar="RUN", help="A new folder that every node sees, or s3://BUCKET/NAME."),
    ] = None,
    detach: Annotated[
        bool, typer.Option("--detach", help="Print the job's id and end, once the run has begun.")
    ] = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="SOURCE is a run on the cluster: carry it on.")
    ] = False,
    include: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="Also send this with your world.")
    ] = None,
    remote: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="This setting's file is on the cluster: don't send it."),
    ] = None,
    check: Annotated[bool, typer.Option(help="Try the files and the world here first.")] = True,
) -> None:
    """Run on a Ray cluster, as a job."""
    if resume and out:
        raise InputError("--resume takes the run in place of SOURCE, and no --out")
    from autotelic.cli import submitting

    order = submitting.Order(address, detach, include or [], remote or [], check)
    if resume:
        sys.exit(submitting.resume(source, assignments or [], order))
    sys.exit(submitting.run(source, assignments or [], out, order))


@app.command()
def reach(
    path: Run,
    goals: Annotated[Path, typer.Argument(metavar="GOALS.csv", help="A goal on each line.")],
) -> None:
    """Print, as CSV, the parameters that should reach each goal."""
    import csv

    from autotelic.report.spreadsheets import as_text
    from autotelic.storage.reader import open_run
    from autotelic.studies.exploration import reaching

    names, params = reaching.reach(open_run(path), goals)
    csv.writer(sys.stdout, lineterminator="\n").writerows([map(as_text, names), *params.tolist()])


@app.command()
def show(
    path: Run, json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False
) -> None:
    """Print the status and the latest metrics."""
    from autotelic.cli.summary import describe

    print(describe(path, as_json=json))


@app.command()
def report(
    path: Run,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A copy to make.")] = None,
) -> None:
    """Write the atlas, RUN/report/index.html."""
    from autotelic.report.atlas import write_any_report

    print(write_any_report(path, out and writable(out)))


@app.command(context_settings={"ignore_unknown_options": True})  # So that -1 is a bad row.
def replay(
    path: Run,
    row: Annotated[str, typer.Argument(metavar="ROW", help="A row, or `travellers`.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A .gif or .mp4 [default: in RUN/report].")
    ] = None,
    frames: Annotated[int | None, typer.Option(min=1, help="How many, if not the run's.")] = None,
) -> None:
    """Write a film of an automaton's experiment."""
    from autotelic.report import films
    from autotelic.storage.reader import open_run

    print(films.replay(open_run(path), row, out and writable(out), frames))


@app.command(context_settings={"ignore_unknown_options": True})
def export(
    path: Run,
    rows: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ROW]...",
            help="Rows, or `travellers` [default: all; in a .json, one of each species].",
        ),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A .csv, a .parquet, Chan's .json or Life's .rle [default: RUN/report/table.csv].",
        ),
    ] = None,
) -> None:
    """Write a table of the rows, or finds for other programs to run."""
    from autotelic.report import exports
    from autotelic.storage.reader import open_run

    print(exports.export(open_run(path), rows or [], out and writable(out, new=True)))


@app.command()
def train_measure(
    path: Annotated[Path, typer.Argument(metavar="DIR", help="A comparison of Lenia methods.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The .safetensors file to write.")],
    epochs: Annotated[int, typer.Option(min=1, help="Passes over the patterns.")] = 8,
) -> None:
    """Remake the encoders of the diversity measure."""
    from autotelic.measures import encoders
    from autotelic.storage.comparison import Comparison

    if not (comparison := Comparison.at(path)):
        raise InputError(f"{path} is not a comparison")
    runs = [run for runs in comparison.runs().values() for run in runs]
    for kind, loss in encoders.train(runs, writable(out), epochs).items():
        print(f"{kind}: validation loss {loss:.1f}")


@app.command()
def federate(
    url: Annotated[str, typer.Argument(metavar="URL", help="A folder, or s3://BUCKET/PREFIX.")],
    assignments: Annotated[
        list[str] | None, typer.Argument(metavar="[KEY=VALUE]...", help="Settings for --demo.")
    ] = None,
    demo: Annotated[
        int, typer.Option(min=0, max=16, metavar="N", help="Also run N sites with virtual cameras.")
    ] = 0,
    once: Annotated[bool, typer.Option("--once", help="Merge what is there, and end.")] = False,
) -> None:
    """Merge the world models of the sites that meet at URL."""
    from autotelic.cli import federating

    federating.federate(url, demo, assignments or [], once=once and not demo)


@app.command()
def ui(
    paths: Annotated[
        list[str] | None, typer.Argument(metavar="[RUN]...", help="Runs to add first.")
    ] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")] = 5000,
) -> None:
    """Browse the runs made from this folder in MLflow."""
    from autotelic.report.browse import browse

    browse(paths or [], port)


def main() -> None:
    """Run a command. Bad input exits with 2, and a run that can't go on with 1."""
    # Libraries make many lasting objects, and looking them over delays both the start and the exit.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A locale's own encoding may lack a user's words.
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")
    try:
        app(prog_name="autotelic")
    except (InputError, RunError, OSError) as error:
        print(f"autotelic: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
