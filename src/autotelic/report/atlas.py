"""Which page each kind of folder gets."""

from importlib import import_module
from pathlib import Path

from autotelic.storage.comparison import Comparison
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place, place
from autotelic.storage.reader import open_run

_PAGES = {"camera": "camera.page", "memory": "memory.page"}


def write_any_report(path: str | Place, out: Path | None = None) -> Place:
    """Write the atlas of a folder's run, comparison or sites, and any copy. Returns where."""
    if comparison := Comparison.at(path):
        from autotelic.report.comparison import Findings
        from autotelic.report.comparison_page import write_comparison

        return write_comparison(Findings(comparison), out)
    if sites := _sites(folder := RunFolder(place(path))):
        from autotelic.report.camera.page import write_sites

        return write_sites(folder, sites, out)
    page = import_module(f"{__package__}.{_PAGES.get(open_run(path).settings['recipe'], 'page')}")
    return page.write_report(open_run(path), out)  # A live run has moved on during that import.


def _sites(folder: RunFolder) -> list[Place]:
    """Return the runs in a folder that is no run itself, if all of them are cameras'."""
    if folder.config.is_file():
        return []
    runs = [path for path in folder.path.glob("*") if RunFolder(path).begun]
    runs.sort(key=lambda path: (len(path.name), path.name))  # So site-2 is before site-10.
    return runs if all(open_run(path).settings["recipe"] == "camera" for path in runs) else []
