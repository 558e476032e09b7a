"""Settings are frozen dataclasses whose fields carry their own help text and limits."""

from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields, is_dataclass, replace
from numbers import Integral, Real
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

from autotelic.errors import InputError

Value = TypeVar("Value")


def setting(
    default: Value,
    help: str,
    low: float | None = None,
    high: float | None = None,
    *,
    fixed: bool = False,
    path: bool = False,
    ordered: bool = True,
) -> Value:
    """Declare a setting. The limits are inclusive.

    A `fixed` one can't change on resume. A `path` is made absolute as a run's settings are read.
    Several numbers must ascend, if `ordered`.
    """
    metadata = {
        "help": help,
        "low": low,
        "high": high,
        "fixed": fixed,
        "path": path,
        "ordered": ordered,
    }
    return field(default=default, metadata=metadata)


def variants_of(section: str, help: str) -> Any:
    """Declare named variants of a section. Each is a table of the keys in which it differs."""
    metadata = {"help": help, "low": None, "fixed": False, "path": False, "of": section}
    return field(default_factory=dict, metadata=metadata)


def varied(section: Value, table: Mapping[str, Any], prefix: str) -> Value:
    """Return a section with a table laid over it. Errors start with `prefix`."""
    given = {
        key: varied(getattr(section, key), value, f"{prefix}{key}.")
        if isinstance(value, Mapping)
        else value
        for key, value in table.items()
    }
    try:
        return replace(cast(Any, section), **given)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None


@dataclass(frozen=True)
class Settings:
    """Checks the limits and choices of its fields.

    Every message starts with the field's name, so that a caller can put a section before it.
    """

    def __post_init__(self) -> None:
        for item in fields(self):
            value = getattr(self, item.name)
            if get_origin(item.type) is Literal and value not in get_args(item.type):
                choices = ", ".join(map(str, get_args(item.type)))
                raise InputError(f"{item.name} must be one of {choices}, not {value!r}")
            if is_dataclass(item.type) and not isinstance(value, type(item.default)):
                raise InputError(
                    f"{item.name} must be {type(item.default).__name__}, not {value!r}"
                )
            words = [word for choice in get_args(item.type) for word in get_args(choice)]
            if item.metadata.get("low") is not None and value not in words:
                _check_limits(item, value)


def _check_limits(item: Field[Any], value: Any) -> None:
    name, low, high = item.name, item.metadata["low"], item.metadata["high"]
    several = isinstance(item.default, tuple)
    if several != isinstance(value, tuple | list) or (
        several and ... not in get_args(item.type) and len(value) != 2
    ):
        raise InputError(f"{name} must be {'a range' if several else 'one number'}, not {value!r}")
    numbers = list(value) if several else [value]
    shown = numbers if several else value
    whole = int in (item.type, *get_args(item.type))
    if not all(isinstance(number, Integral if whole else Real) for number in numbers):
        raise InputError(f"{name} takes only {'whole ' * whole}numbers, not {shown!r}")
    if not all(low <= number <= high for number in numbers):
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {shown}")
    if numbers != sorted(numbers) and item.metadata["ordered"]:
        raise InputError(f"{name} must go from low to high, not {shown}")


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return nested tables as one, with dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        inner = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if inner else {f"{prefix}{key}": value}
    return flat
