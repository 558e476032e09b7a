"""Settings are frozen dataclasses whose fields carry their own help text and limits."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar, get_args, get_origin

from autotelic.errors import InputError

Value = TypeVar("Value")


def setting(
    default: Value,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    fixed: bool = False,
) -> Value:
    """Declare a setting. The limits are inclusive; a `fixed` one can't change on resume."""
    metadata = {"help": help, "low": low, "high": high, "fixed": fixed}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Settings:
    """Checks the limits and choices of its fields. A pair of numbers is a range.

    Every message starts with the field's name, so that a caller can put a section before it.
    """

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if get_origin(item.type) is Literal and value not in get_args(item.type):
                choices = ", ".join(map(str, get_args(item.type)))
                raise InputError(f"{item.name} must be one of {choices}, not {value!r}")
            if item.metadata.get("low") is not None and not isinstance(value, str):
                _check_limits(item.name, value, item.metadata["low"], item.metadata["high"])


def _check_limits(name: str, value: Any, low: float, high: float) -> None:
    numbers = list(value) if isinstance(value, tuple | list) else [value]
    shown = numbers if len(numbers) > 1 else value
    if not all(low <= number <= high for number in numbers):
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {shown}")
    if numbers != sorted(numbers):
        raise InputError(f"{name} must give the lower end first, not {shown}")


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested tables as one, with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if inner else {f"{prefix}{key}": value}
    return flat
