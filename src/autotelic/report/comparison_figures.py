"""The curves of a comparison, as PNG."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from autotelic.report.charts import COLOURS, colour_of
from autotelic.report.figures import new_figure, plain, png

Variants = Mapping[str, Mapping[int, Sequence[float]]]
_NOUNS = {"all": "all patterns", "animal": "animals", "non-animal": "non-animals"}


def metric_figure(metric: str, unit: str, variants: Variants) -> bytes:
    """Return one metric's curve for each variant."""
    size = (7, 4 + 0.2 * min(len(variants), 30))
    figure, axes = new_figure("Mean over seeds, with 95% bands", f"{unit}s", metric, size)
    _bands(axes, variants)
    if metric.startswith("test/") and variants:
        axes.set(xscale="log", ylim=(0, None))
    if variants:
        figure.legend(loc="outside lower center", frameon=False)
    return png(figure)


def diversity_figure(curves: Mapping[str, Variants]) -> bytes:
    """Return a panel for each metric, from its curve for each variant."""
    across = min(3, len(curves))
    figure = Figure((4.2 * across + 1, 3.2 * -(-len(curves) // across) + 1), layout="constrained")
    panels = figure.subplots(-(-len(curves) // across), across, squeeze=False).ravel()
    ordered = sorted(curves, key=lambda name: "parameters" in name)
    for axes, name in zip(panels, ordered, strict=False):
        _, measure, group = name.split("/")
        axes.set(title=f"{measure}: {_NOUNS[group]}", xlabel="experiments", ylabel="cells filled")
        axes.spines[["top", "right"]].set_visible(False)
        _bands(axes, curves[name])
        axes.set_ylim(0, None)
    for axes in panels[len(curves) :]:
        axes.set_visible(False)
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=across,
        frameon=False,
    )
    return png(figure)


def _bands(axes: Any, variants: Variants) -> None:
    """Draw each variant's estimates by step: the mean, in its interval."""
    for number, (label, curve) in enumerate(variants.items()):
        _, mean, low, high = np.reshape(list(curve.values()), (-1, 4)).T
        colour, style = colour_of(number), ("-", "--", ":")[number // len(COLOURS) % 3]
        marker = "." if len(curve) < 30 else ""
        axes.plot(list(curve), mean, style, marker=marker, color=colour, label=plain(label))
        axes.fill_between(list(curve), low, high, color=colour, alpha=0.2, linewidth=0)
