"""The `memory` commands. None of them starts Ray."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autotelic.cli.outputs import writable
from autotelic.errors import InputError

if TYPE_CHECKING:
    from autotelic.learners.memory.answers import Answer
    from autotelic.studies.remembering.recall import StoredMemory

app = typer.Typer(help="Ask a memory run.", no_args_is_help=True, rich_markup_mode=None)

Run = Annotated[Path, typer.Argument(metavar="RUN", help="A memory run's folder.")]
Text = Annotated[
    list[str] | None,
    typer.Argument(metavar="[TEXT]", help="Without it, a query on each line of standard input."),
]
Top = Annotated[
    int | None, typer.Option(min=1, max=100, help="List this many alternatives, with scores.")
]
Explain = Annotated[bool, typer.Option("--explain", help="List the hyperedges behind each answer.")]
Order = Annotated[int | None, typer.Option(help="Use no hyperedge of more words than this.")]
Seed = Annotated[int, typer.Option(min=0, help="Seeds the questions.")]
_DASHES = {"ignore_unknown_options": True}  # A line of dialogue may start with one.
_EDGES, _LONGEST_LINE = 12, 100_000


@app.command(context_settings=_DASHES)
def complete(
    path: Run, text: Text = None, top: Top = None, explain: Explain = False, order: Order = None
) -> None:
    """Fill each free-standing ? with a word, or repair a sentence that has none."""
    _answer(_open(path, order).complete, text, top, explain)


@app.command(context_settings=_DASHES)
def classify(
    path: Run, text: Text = None, top: Top = None, explain: Explain = False, order: Order = None
) -> None:
    """Name the source of a sentence."""
    _answer(_open(path, order).classify, text, top, explain)


@app.command()
def describe(
    path: Run,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Pictures or sounds.")],
    top: Top = None,
    explain: Explain = False,
    hide: Annotated[
        Literal["left", "right", "top", "bottom"] | None,
        typer.Option(help="Take this half of a picture as unknown."),
    ] = None,
    start: Annotated[float, typer.Option(min=0, max=1e6, help="Listen from this second.")] = 0,
    end: Annotated[float | None, typer.Option(min=0, max=1e6, help="And up to this one.")] = None,
) -> None:
    """Print the words that go with each picture or sound."""
    from autotelic.worlds.footage import stills
    from autotelic.worlds.pictures import SUFFIXES

    memory = _open(path)
    for file in files:
        picture = sound = None
        if file.suffix.lower() in SUFFIXES:
            grey = stills.read_scene(file, (memory.settings.width, memory.settings.height)).picture
            assert grey is not None
            picture = stills.half_hidden(grey, hide) if hide else grey
        else:
            from autotelic.worlds.footage.films import read_sound

            sound = read_sound(file, start, end)
        if not (answers := memory.describe(picture, top or 1, sound=sound, explain=explain)):
            raise InputError(f"no hyperedge agrees with {file}: try a lower memory.image_order")
        _show(answers, top)


@app.command(context_settings=_DASHES)
def imagine(
    path: Run,
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A caption, or some words.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A .png, and FILE-2.png... [default: in RUN/report]."),
    ] = None,
    top: Top = None,
    explain: Explain = False,
) -> None:
    """Write the pictures that some words bring to mind, and print their captions and origins."""
    from PIL import Image

    if out and out.suffix.lower() != ".png":
        raise InputError(f"--out {out} must end in .png")
    out = out and writable(out)
    memory = _open(path)
    answers = memory.imagine(_joined(text), top or 1, explain=explain)
    first = _destination(out, memory, "report/imagined.png")
    _make(first.parent)
    for rank, answer in enumerate(answers, 1):
        assert answer.picture is not None
        file = first if rank == 1 else first.with_stem(f"{first.stem}-{rank}")
        Image.fromarray(answer.picture).save(file)
        _show([answer], top, answer.origin, str(file))


@app.command()
def play(
    path: Run,
    seed: Annotated[int | None, typer.Option(min=0, help="Repeats the questions.")] = None,
) -> None:
    """Ask the memory, and be asked, in the terminal."""
    import numpy as np

    from autotelic.studies.remembering.conversation import Conversation

    _read_leniently()
    Conversation(_open(path), np.random.default_rng(seed), input, print).hold()


@app.command()
def game(
    path: Run,
    rounds: Annotated[int, typer.Option(min=1, max=1000, help="How many to play.")] = 5,
    scenes: Annotated[int, typer.Option(min=1, help="The most to play with.")] = 600,
    noise: Annotated[float, typer.Option(min=0, max=0.5, help="Share of pixels flipped.")] = 0.1,
    seed: Seed = 0,
) -> None:
    """Let a new learner play the memory game with a run's scenes, and print its score."""
    from autotelic.learners.memory.game import against_novice

    scores = against_novice(_open(path), scenes, rounds, noise, seed)
    print("round  question           right at once  hints needed")
    for score in scores:
        print(
            f"{score.round:5}  {score.kind}  {score.right:13.0%}  {score.hints:12.2f}", flush=True
        )


@app.command()
def experiments(
    path: Run,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Where to write [default: RUN/experiments]."),
    ] = None,
    queries: Annotated[int, typer.Option(min=1, help="For each point of a plot.")] = 300,
    seed: Seed = 0,
) -> None:
    """Repeat Zhang's experiments on a run's sentences and scenes, and plot them."""
    from itertools import chain

    from rich.console import Console

    from autotelic.learners.memory import experiments as zhang
    from autotelic.report.memory.results import write_results

    memory, points = _open(path), []
    out = _destination(out, memory, "experiments").absolute()
    if (out / "config.toml").exists():
        raise InputError(f"--out {out} holds a run, whose report would be lost; choose another")
    with Console(stderr=True).status("Starting") as status:
        texts = zhang.completions(memory.contents, queries, seed)
        for point in chain(texts, zhang.recalls(memory, queries, seed)):
            points.append(point)
            status.update(f"{point.plot}: {point.axis} {point.x:,}")
    if not points:
        raise InputError(f"{path} holds no pictures, and no sentence of 5 to 12 words")
    _make(out)
    print(write_results(out, points, list(zhang.examples(memory, seed))))


def _open(path: Path, order: int | None = None) -> "StoredMemory":
    from autotelic.storage.reader import open_run

    run = open_run(path)
    from autotelic.studies.remembering.recall import StoredMemory

    return StoredMemory(run, **({} if order is None else {"order": order}))


def _destination(out: Path | None, memory: "StoredMemory", usual: str) -> Path:
    if out:
        return Path(os.path.expanduser(out))
    if not isinstance(folder := memory.run.folder.path, Path):
        raise InputError(f"{folder} is not on this machine: say where to write, with --out")
    return folder / usual


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder} can't be made: {error.strerror}. Choose with --out") from None


def _read_leniently() -> None:
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)


def _joined(text: list[str]) -> str:
    if options := [
        word for word in text if word.startswith("--") and word[2:3].isalpha() and " " not in word
    ]:
        raise InputError(f"there is no option {options[0]}")
    return " ".join(text)


def _answer(
    recall: Callable[..., Sequence["Answer"]],
    text: list[str] | None,
    top: int | None,
    explain: bool,
) -> None:
    """A line of input that has no answer gets an empty line, so that the two stay in step."""
    if text:
        _show(recall(_joined(text), top or 1, explain=explain), top)
        return
    _read_leniently()
    for number, line in enumerate(iter(partial(sys.stdin.readline, _LONGEST_LINE + 1), ""), 1):
        if "\0" in line:
            raise InputError("standard input is not UTF-8 text")
        if len(line.removesuffix("\n")) > _LONGEST_LINE:
            raise InputError(f"line {number} is past the limit of {_LONGEST_LINE:,} characters")
        line = line.strip()
        try:
            _show(recall(line, top or 1, explain=explain), top)
        except InputError as error:
            print(flush=True)
            if line:
                print(f"autotelic: line {number}: {error}", file=sys.stderr)


def _show(answers: Sequence["Answer"], top: int | None, *more: str) -> None:
    for answer in answers:
        print(*([f"{answer.score:.3f}"] if top else []), answer.text, *more, sep="\t")
        for edge in answer.edges[:_EDGES]:
            print(
                f"  {edge.weight:+8.2f}  {edge.binds}",
                *([f"×{edge.count:,}"] if edge.count else []),
            )
        if rest := answer.edges[_EDGES:]:
            print(f"  {sum(edge.weight for edge in rest):+8.2f}  from {len(rest)} more")
    sys.stdout.flush()
