"""The diversity curves of a comparison, side by side."""

from collections.abc import Mapping
from typing import Any

from matplotlib.figure import Figure

from autotelic.report.figures import band, png

_NOUNS = {"all": "all patterns", "animal": "animals", "non-animal": "non-animals"}


def diversity_figure(curves: Mapping[str, Mapping[str, Any]]) -> bytes:
    """Return a panel for each metric, from its curve for each variant."""
    across = min(3, len(curves))
    figure = Figure((4.2 * across + 1, 3.2 * -(-len(curves) // across) + 1), layout="constrained")
    panels = figure.subplots(-(-len(curves) // across), across, squeeze=False).ravel()
    ordered = sorted(curves, key=lambda name: "parameters" in name)
    for axes, name in zip(panels, ordered, strict=False):
        _, measure, group = name.split("/")
        axes.set(title=f"{measure}: {_NOUNS[group]}", xlabel="experiments", ylabel="cells filled")
        axes.spines[["top", "right"]].set_visible(False)
        for i, (label, curve) in enumerate(curves[name].items()):
            band(axes, i, label, curve)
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
