"""The page, plots and tables of Zhang's experiments."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, fields
from typing import Any

from autotelic.learners.memory.experiments import Example, Point
from autotelic.report.figures import new_figure, png
from autotelic.report.html import write_page
from autotelic.report.spreadsheets import as_csv
from autotelic.storage.durable import replace_file
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.worlds.footage import words


def write_results(out: Place, points: Sequence[Point], examples: Sequence[Example]) -> Place:
    """Write a PNG of each plot, the tables and a page of both, and return where the page is."""
    plots: dict[str, list[Point]] = defaultdict(list)
    for point in points:
        plots[point.plot].append(point)
    pictures = {title: _plot(plots[title]) for title in plots}
    for title, picture in pictures.items():
        replace_file(out / f"{'-'.join(words.split(title))}.png", picture)
    replace_file(out / "results.csv", _table(Point, points))
    replace_file(out / "examples.csv", _table(Example, examples))
    lines = [(x.query, x.completion, x.source, _correction(x)) for x in examples]
    return write_page(RunFolder(out), "memory-experiments.html", plots=pictures, examples=lines)


def _correction(example: Example) -> str:
    truth = example.true_sentence, example.true_source
    return "" if (example.completion, example.source) == truth else "{} ({})".format(*truth)


def _plot(points: Sequence[Point]) -> bytes:
    figure, axes = new_figure(points[0].plot, points[0].axis, "% right")
    for curve in sorted({point.curve for point in points}, key=lambda x: (x == "mixed", x)):
        x, y = zip(*((p.x, p.percent) for p in points if p.curve == curve), strict=True)
        style = {"color": "black", "linestyle": "--"} if curve == "mixed" else {"marker": "."}
        axes.plot(x, y, label=curve, **style)
    if points[0].axis == "image order":
        axes.set_xscale("log")
        axes.minorticks_off()
    axes.set_xticks(x, [f"{n / 1000:.0f}K" if n >= 10_000 else str(n) for n in x])
    axes.set_ylim(-2, 102)
    figure.legend(loc="outside lower center", ncols=4, frameon=False, columnspacing=1)
    return png(figure)


def _table(kind: Any, rows: Sequence[Any]) -> bytes:
    return as_csv([[item.name for item in fields(kind)], *map(astuple, rows)]).encode()
