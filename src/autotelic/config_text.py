"""Settings as a user writes them: a TOML file, or `key=value` on the command line."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from autotelic.errors import InputError
from autotelic.setting import flatten
from autotelic.storage.places import Place

_LARGEST_FILE = 2**20


class Typed(NamedTuple):
    """A value on the command line, and what it means as TOML."""

    text: str
    value: Any

    def __str__(self) -> str:
        return self.text


def read(path: Place) -> dict[str, Any]:
    """Return the values in a TOML file by their dotted keys."""
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over 1 MB, which is too large for settings")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    try:
        return flatten(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}{_cause(text, error)}") from None


def _cause(text: str, error: Exception) -> str:
    """Name what is wrong, where the parser gives only a place and the eye sees nothing."""
    if not (found := re.search(r"line (\d+), column (\d+)", str(error))):
        return ""
    line, column = text.split("\n")[int(found[1]) - 1], int(found[2])
    if not (symbol := line[column - 1 : column]).isascii():
        return f". There is a {unicodedata.name(symbol, 'strange symbol').lower()} there"
    if "\\" in line[:column]:
        return ". Put a path that has backslashes in 'single quotes'"
    return '. Put text in "quotes"' if symbol.isalpha() and "Invalid value" in str(error) else ""


def parse(assignments: Sequence[str]) -> dict[str, Any]:
    """Return each value by its key: TOML, or a bare list such as `5,10`, or else plain text.

    A setting that takes only text keeps it as typed, since a folder may be called `2024`.
    """
    given: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"{assignment!r} is not a setting: write key=value")
        bare_list = "," in text and not text.startswith(("[", '"', "'"))
        try:
            (value,) = tomllib.loads(f"v = [{text}]" if bare_list else f"v = {text}").values()
        except (ValueError, RecursionError):
            value = text
        given[key] = value if isinstance(value, str) else Typed(text, value)
    return given
