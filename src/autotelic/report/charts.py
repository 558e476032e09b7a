"""Charts, as the data that Plotly draws in the page."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import Any

import numpy as np

Chart = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart, on white and on black.
BLUE, RED, GREEN, PINK, ORANGE, SKY, GREY = COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#808080"),
)
FROM_ZERO, LOGARITHMIC = {"rangemode": "tozero"}, {"type": "log", "dtick": 1}
_DASHES = ("solid", "dash", "dot", "dashdot", "longdashdot", "solid", "longdash", "dot")
_MOST_POINTS = 1000
# The number of each class of patterns' colour, and its symbol.
CLASSES = {
    "traveller": (1, "▲"),
    "animal": (0, "●"),
    "pattern": (0, "●"),
    "non-animal": (2, "■"),
    "dead": (6, "×"),
    "blank": (6, "×"),
}


def literal(text: str) -> str:
    """Return text that Plotly shows as it is. It would read some tags, links among them."""
    return escape(text, quote=False)


def chart(title: str, x: str, y: str, traces: Iterable[Trace], **layout: Any) -> Chart:
    """Return a chart whose axes are called `x` and `y`."""
    for axis, name in (("xaxis", x), ("yaxis", y)):
        layout[axis] = {"title": {"text": literal(name)}, **layout.get(axis, {})}
    return {"title": title, "data": list(traces), "layout": layout}


def line(number: int, name: str, x: Any, y: Any) -> Trace:
    """Return one of a chart's curves. Its `number` gives it a colour and a dash of its own."""
    kept = np.unique(np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).astype(int))
    return {
        "name": literal(name),
        "legendgroup": number + 1,
        "x": np.asarray(x)[kept],
        "y": np.asarray(y, float)[kept],
        "mode": "lines+markers" if len(x) < 30 else "lines",
        "line": {"color": colour_of(number), "dash": _DASHES[number % len(_DASHES)]},
    }


def dots(name: str, x: Any, y: Any, colour: Any, size: Any = 5, **marker: Any) -> Trace:
    """Return points that no line joins. Without a colour, they have that of the page's text."""
    marker |= {"color": colour, "size": size}
    return {"name": literal(name), "x": x, "y": y, "mode": "markers", "marker": marker}


def banded(number: int, name: str, curve: Mapping[int, Sequence[float]]) -> list[Trace]:
    """Return one variant's estimates by step: the mean, in its interval."""
    _, mean, low, high = np.reshape(list(curve.values()), (-1, 4)).T
    edge = {"mode": "lines", "line": {"width": 0}, "showlegend": False, "hoverinfo": "skip"}
    shade = {"fill": "tonexty", "fillcolor": colour_of(number) + "33"}
    lower, upper, middle = (line(number, name, list(curve), y) for y in (low, high, mean))
    return [lower | edge, upper | edge | shade, middle]


def colour_of(number: int) -> str:
    """Return the colour of a chart's first curve, its second, and so on."""
    return COLOURS[number % len(COLOURS)]
