"""What all figures share."""

from collections.abc import Iterable
from io import BytesIO
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autotelic.report.charts import COLOURS
from autotelic.report.formats import looped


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
    return looped(pictures, milliseconds)
