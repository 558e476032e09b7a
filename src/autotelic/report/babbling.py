"""Pictures of goal babbling between vectors, after Explauto's tutorial. They show two axes."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from autotelic.learners.goals.index import Floats
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.report.charts import BLUE, COLOURS, GREEN, GREY, RED
from autotelic.report.figures import gif, new_figure, plain
from autotelic.report.regions import goal_box, replayed
from autotelic.worlds.arm import Arm

_MOST_POINTS = 5000
_SIZE = (4.6, 4.8)


@dataclass(frozen=True)
class Babbling:
    """The goals and outcomes of a run or of an `Explorer`, each of shape (n, d) with d >= 2.

    Attributes:
        bounds: The goal box, shape (d, 2), if there is one.
        tests: Test goals to show with them.
        names: What the axes are called.
        noun: What the outcomes are called.
    """

    goals: Floats
    outcomes: Floats
    bounds: Floats | None = None
    tests: Floats | None = None
    names: tuple[str, ...] = ("x", "y")
    noun: str = "hands"

    @property
    def _box(self) -> Floats:
        return goal_box(self.outcomes, self.bounds)

    def scatter(self, title: str = "") -> Figure:
        """Return the goals, outcomes and test goals."""
        figure, _, lines = self._scatter(title or f"Goals and {self.noun}", False)
        self._show(lines, 0, len(self.goals))
        return figure

    def growth(self, title: str = "", frames: int = 5) -> bytes:
        """Return a GIF of the scatter as it fills."""
        figure, axes, lines = self._scatter(title or f"Goals and {self.noun}, over time", True)
        caption = _caption(axes)

        def draw() -> Iterator[list[Any]]:
            for stop in np.unique(np.geomspace(1, 50, frames) / 50 * len(self.goals)).round():
                self._show(lines, 0, int(stop))
                caption.set_text(f"the first {stop:,.0f}")
                yield [*lines, caption]

        return gif(figure, draw(), 900)

    def heat(self, title: str = "", frames: int = 20) -> bytes:
        """Return a GIF of where the goals of each period were, with its outcomes as dots."""
        figure, axes = self._plane(title or "Where the goals are")
        box = self._box[:, :2].T
        image = axes.imshow(
            np.zeros((20, 20)),
            "Oranges",
            vmin=0,
            vmax=1,
            origin="lower",
            extent=box.ravel(),
            aspect=axes.get_aspect(),
            animated=True,
        )
        figure.colorbar(
            image, location="bottom", shrink=0.7, label="goals, relative to the fullest cell"
        )
        (dots,), caption = axes.plot([], [], ".", color=BLUE, ms=2, animated=True), _caption(axes)
        edges = np.unique(np.linspace(0, len(self.goals), frames + 1).astype(int))

        def draw() -> Iterator[list[Any]]:
            for start, stop in pairwise(edges):
                goals = self.goals[start:stop, :2]
                counts = np.histogramdd(goals[~np.isnan(goals[:, 0])], 20, box.tolist())[0].T
                image.set_data(counts / max(1, counts.max()))
                dots.set_data(*_thinned(self.outcomes[start:stop]))
                caption.set_text(f"rows {start:,} to {stop - 1:,}; dots are {self.noun}")
                yield [image, dots, caption]

        return gif(figure, draw(), 400)

    def regions(self, settings: ExplorerSettings | None = None, seed: int = 0) -> Figure:
        """Replay the log into a new interest tree, and return its regions coloured by progress."""
        settings = settings or ExplorerSettings()
        boxes, progress = replayed(self.goals, self.outcomes, self.bounds, settings, seed)
        figure, axes = self._plane("The log, replayed into an interest tree")
        corners = np.stack([boxes[:, [0, 1, 1, 0], 0], boxes[:, [0, 0, 1, 1], 1]], axis=2)
        regions = PolyCollection(list(corners), cmap="viridis", edgecolors="white", linewidths=0.3)
        regions.set(array=progress, clim=(0, 1))
        axes.add_collection(regions)
        axes.plot(*_thinned(self.goals), ".", color="white", ms=1, mew=0, alpha=0.7)
        figure.colorbar(
            regions, location="bottom", shrink=0.7, label="progress, relative to the highest"
        )
        return figure

    def _plane(self, title: str) -> tuple[Figure, Any]:
        figure, axes = new_figure(title, self.names[0], self.names[1], _SIZE)
        (left, right), (bottom, top) = self._box[:, :2].T
        axes.set(xlim=(left, right), ylim=(bottom, top))
        if 0.5 < (right - left) / (top - bottom) < 2:
            axes.set_aspect("equal")
        return figure, axes

    def _scatter(self, title: str, animated: bool) -> tuple[Figure, Any, list[Any]]:
        figure, axes = self._plane(title)
        style = {
            "ms": 3 if len(self.goals) > 1500 else 6,
            "mew": 0,
            "alpha": 0.7,
            "animated": animated,
        }
        lines = axes.plot([], [], ".", color=RED, label="goals", **style)
        lines += axes.plot([], [], ".", color=BLUE, label=plain(self.noun), **style)
        if self.tests is not None and len(self.tests):
            tests = _thinned(self.tests)
            lines += axes.plot(
                *tests, "+", color=GREEN, ms=3.5, mew=0.7, label="test goals", animated=animated
            )
        legend = figure.legend(loc="outside lower center", ncols=3, frameon=False, markerscale=2)
        for handle in legend.get_lines():
            handle.set(animated=False, alpha=1)
        return figure, axes, lines

    def _show(self, lines: list[Any], start: int, stop: int) -> None:
        lines[0].set_data(*_thinned(self.goals[start:stop]))
        lines[1].set_data(*_thinned(self.outcomes[start:stop]))


def postures(arm: Arm, params: Floats, goals: Floats) -> Figure:
    """Return the arm in each of these postures, and a cross at each goal."""
    figure, axes = new_figure("Postures", "x", "y", _SIZE)
    joints = arm.postures(params)
    axes.add_collection(LineCollection(list(joints), colors=COLOURS[:-1], linewidths=1.5))
    axes.plot(*joints[:, -1].T, "o", color=GREY, ms=4, label="hands")
    axes.plot(*goals.T, "+", color="black", ms=9, label="test goals")
    axes.set(xlim=(-1.05, 1.05), ylim=(-1.05, 1.05), aspect="equal")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure


def _thinned(points: Floats) -> Floats:
    return points[:: 1 + len(points) // (_MOST_POINTS + 1), :2].T


def _caption(axes: Any) -> Any:
    frame = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 2}
    return axes.text(0.02, 0.98, "", transform=axes.transAxes, va="top", bbox=frame, animated=True)
