"""What all figures share."""

from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autotelic.report.charts import COLOURS


def new_figure(
    title: str,
    x: str,
    y: str,
    size: tuple[float, float] = (4.6, 3.2),
    projection: str | None = None,
) -> tuple[Figure, Any]:
    """Return a figure and its axes. No text is read as mathematics."""
    figure = Figure(size, layout="constrained")
    FigureCanvasAgg(figure)
    axes = figure.add_subplot(projection=projection)
    axes.set_prop_cycle(color=COLOURS)
    axes.set(title=plain(title), xlabel=plain(x), ylabel=plain(y))
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def band(axes: Any, number: int, label: str, curve: Mapping[int, Sequence[float]]) -> None:
    """Draw one variant's estimates by step: the mean, in its interval."""
    _, mean, low, high = np.reshape(list(curve.values()), (-1, 4)).T
    colour, style = COLOURS[number % len(COLOURS)], ("-", "--", ":")[number // len(COLOURS) % 3]
    marker = "." if len(curve) < 30 else ""
    axes.plot(list(curve), mean, style, marker=marker, color=colour, label=plain(label))
    axes.fill_between(list(curve), low, high, color=colour, alpha=0.2, linewidth=0)


def plain(text: str) -> str:
    """Return text that matplotlib shows as it is."""
    return text.replace("$", r"\$")


def png(figure: Figure) -> bytes:
    """Return a figure as PNG."""
    file = BytesIO()
    figure.savefig(file, format="png", dpi=130, pil_kwargs={"compress_level": 3})
    return file.getvalue()


def gif(figure: Figure, frames: Iterable[Iterable[Any]], milliseconds: int) -> bytes:
    """Return an animation of `figure`. Each frame lists what moves; the rest is drawn once."""
    canvas: Any = figure.canvas
    canvas.draw()
    background, pictures = canvas.copy_from_bbox(figure.bbox), []
    for artists in frames:
        canvas.restore_region(background)
        for artist in artists:
            figure.draw_artist(artist)
        picture = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
        pictures.append(picture.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE))
    file = BytesIO()
    pictures[0].save(
        file,
        "gif",
        save_all=True,
        append_images=pictures[1:],
        duration=milliseconds,
        loop=0,
        optimize=False,
    )
    return file.getvalue()
