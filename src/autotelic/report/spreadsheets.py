"""CSV in which text stays text."""

import csv
import io
from collections.abc import Iterable
from typing import Any

_FORMULA = ("=", "+", "-", "@", "\t", "\r", "\n")


def as_csv(lines: Iterable[Iterable[Any]]) -> str:
    """Return a table. NaN is an empty cell."""
    # With this line ending, text that holds either of its characters is quoted.
    csv.writer(file := io.StringIO(), lineterminator="\r\n").writerows(
        map(_cell, line) for line in lines
    )
    return file.getvalue()


def as_text(text: str) -> str:
    """Return text that no spreadsheet takes for a formula."""
    return "'" + text if text.lstrip(" ").startswith(_FORMULA) else text


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return as_text(value)
    return "" if value != value else value
