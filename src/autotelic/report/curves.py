"""The learning curves."""

from collections.abc import Iterator
from io import BytesIO

import numpy as np
from matplotlib.figure import Figure

from autotelic.storage.reader import StoredRun

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#666666", "#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00")
_PLOTS = (
    ("Patterns found", "patterns", "found/"),
    ("Share of each class so far", "share of experiments", "share/"),
    ("VAE loss", "nats for each picture", ("vae/loss", "vae/validation")),
)


def plots(run: StoredRun) -> Iterator[tuple[str, bytes]]:
    """Yield the title and the SVG of each plot for which the run has data."""
    curves = run.curves()
    for title, unit, prefixes in _PLOTS:
        names = [name for name in curves.values if name.startswith(prefixes)]
        if not names:
            continue
        figure = Figure((4.6, 3.2), layout="constrained")
        axes = figure.subplots()
        axes.set_prop_cycle(color=_COLOURS)
        for name in names:
            taken = np.isfinite(curves.values[name])
            steps, values = curves.steps[taken], curves.values[name][taken]
            axes.plot(
                steps, values, marker="." if len(steps) < 30 else "", label=name.split("/")[1]
            )
        axes.set(title=title, xlabel="experiments", ylabel=unit, xlim=(0, None), ylim=(0, None))
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside lower center", ncols=len(names), frameon=False)
        svg = BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        yield title, svg.getvalue()
