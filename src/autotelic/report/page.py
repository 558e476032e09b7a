"""The report of one run."""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from autotelic.report.curves import plots
from autotelic.report.gallery import classes, draw, most_varied
from autotelic.report.html import write_page
from autotelic.storage.reader import StoredRun
from autotelic.worlds.automata.settings import rule_name

_SHOWN, _SIDE, _CAPTIONED = 48, 256, 4


def write_report(run: StoredRun) -> Path:
    """Write the report of a run's committed rows, and return where it is."""
    run.verify()
    galleries, pictures, moving = [], [], None
    if run.count and run["observation"].ndim > 2:
        galleries = list(_galleries(run))
        if "traveller" in run and run["traveller"][:].any():
            moving = _travellers(run)
    elif run.count:
        from autotelic.report import vectors

        pictures = list(vectors.pictures(run))
    sections = {"Learning curves": list(plots(run)), "Exploration": pictures}
    return write_page(
        run.folder, "run.html", run=run, sections=sections, galleries=galleries, travellers=moving
    )


def _travellers(run: StoredRun) -> dict[str, Any]:
    from autotelic.measures.species import travellers
    from autotelic.report import films

    found = travellers(run)
    frames = 40 if run["observation"].shape[1] <= 512 else 4  # Each is held whole, as floats.
    return {"found": found, "film": films.gif(films.parade(run, found, frames))}


def _caption(name: str, value: Any) -> str:
    return f"{name}\N{NO-BREAK SPACE}{value if isinstance(value, str) else format(value, '.3g')}"


def _galleries(run: StoredRun) -> Iterator[dict[str, Any]]:
    if "world" in run.attributes:
        values = run["params"][:, :_CAPTIONED].T
        names = run.attributes["world"]["names"] or [f"p{i}" for i in range(len(values))]
        params = dict(zip(names, values, strict=False))
    elif "params/rule" in run:
        params = {name: run[f"params/{name}"][:] for name in ("rule", "width", "density")}
        if run.settings["recipe"] == "life":
            params["rule"] = [rule_name(rule) for rule in params["rule"].tolist()]
    else:
        params = {name: run[f"params/{name}"][:] for name in ("R", "T", "m", "s")}
    for name, rows in classes(run, 0, run.count):
        shown, tiles = most_varied(run, rows, _SHOWN), []
        for row, picture in zip(shown.tolist(), draw(run, shown, _SIDE), strict=True):
            picture.save(png := BytesIO(), "png", compress_level=3)
            caption = ", ".join(_caption(key, params[key][row]) for key in params)
            tiles.append({"row": row, "picture": png.getvalue(), "caption": caption})
        yield {"name": name, "count": len(rows), "tiles": tiles}
