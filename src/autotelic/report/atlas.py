"""Which page each kind of folder gets."""

from importlib import import_module
from pathlib import Path

from autotelic.storage.comparison import Comparison
from autotelic.storage.reader import open_run

_PAGES = {"camera": "camera.page", "memory": "memory.page"}


def write_any_report(path: Path) -> Path:
    """Write the atlas of the run or comparison in a folder, and return where it is."""
    if comparison := Comparison.at(path):
        from autotelic.report.comparison_page import write_comparison

        return write_comparison(comparison)
    page = import_module(f"{__package__}.{_PAGES.get(open_run(path).settings['recipe'], 'page')}")
    return page.write_report(open_run(path))  # A live run has moved on during that import.
