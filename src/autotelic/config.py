"""Composing and validating a run's settings: the recipe, then a preset, then the other keys."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import Field, asdict, fields, is_dataclass
from functools import cache, reduce
from importlib.resources import files
from pathlib import Path
from typing import Any, cast, get_args

import tomli_w
from pydantic import TypeAdapter, ValidationError

from autotelic.config_text import Typed, parse, read
from autotelic.errors import InputError
from autotelic.recipes import RECIPES, Config
from autotelic.setting import flatten
from autotelic.storage.places import kept_as, place


def load(source: str, assignments: Sequence[str] = ()) -> Config:
    """Return the settings of a recipe or a TOML file, with `key=value` texts laid over them."""
    if source in RECIPES:
        table: dict[str, Any] = {"recipe": source}
    elif source.startswith("world="):
        table = parse([source])
    elif source.endswith(".toml") or os.path.isfile(source):
        table = read(place(source) if "://" in source else Path(source))
    elif os.path.isfile(Path(source, "config.toml")):
        raise InputError(f"{source} is a run: resume it, or repeat it from its config.toml")
    else:
        raise _unknown("recipe", source, RECIPES, "or a .toml file, or world=MODULE:NAME")
    if "world" in table:
        table.setdefault("recipe", "custom")
    if "recipe" not in table:
        raise InputError(f'{source} names no recipe: add a line such as recipe = "lenia"')
    name, given = str(table["recipe"]), parse(assignments)
    if name not in RECIPES:
        raise _unknown("recipe", name, RECIPES)
    if given.get("recipe", name) != name:
        raise InputError(f"recipe is {name} in {source}, and can't be {given['recipe']} too")
    defaults = files("autotelic.recipes") / f"{name}.toml"
    recipe = tomllib.loads(defaults.read_text()) if defaults.is_file() else {}
    presets = recipe.pop("presets", {})
    layers = flatten(recipe)
    for layer in (table, given):
        if "preset" in layer:
            layers |= _preset(str(layer.pop("preset")), presets)
        layers |= layer
    return _build(RECIPES[name], layers)


def restore(stored: Mapping[str, Any], assignments: Sequence[str] = ()) -> Config:
    """Return the settings that `flat` gave, with `key=value` texts laid over them."""
    if stored.get("recipe") not in RECIPES:
        raise _unknown("recipe", str(stored.get("recipe")), RECIPES)
    given = parse(assignments)
    if "preset" in given:
        raise InputError("a preset can't be applied on resume: give its keys one by one")
    return _build(RECIPES[stored["recipe"]], {**stored, **given})


def changes(stored: Mapping[str, Any], config: Config) -> dict[str, Any]:
    """Return the settings that differ from those that a run was last going with."""
    before = flat(restore(stored))
    changed = {key: new for key, new in flat(config).items() if new != before.get(key)}
    for key, item in _known(type(config), changed).items():
        if key in changed and item.metadata["fixed"] and not alike(before.get(key), changed[key]):
            was = f"is {before[key]!r}" if key in before else "is not set"
            raise InputError(f"{key} {was} in this run, and can't change on resume")
    return changed


def alike(one: object, other: object) -> bool:
    """Whether two values are equal, or name one input of a run from before and after a move."""
    return (kept_as(one) or one) == (kept_as(other) or other)


def flat(config: Config) -> dict[str, Any]:
    """Return every setting by its dotted key."""
    return flatten(asdict(config))


def dump(config: Config) -> bytes:
    """Return every setting as TOML that `load` reads back."""
    return tomli_w.dumps(asdict(config)).encode()


def leaves(section: Any, prefix: str = "") -> Iterator[tuple[str, Field[Any]]]:
    """Yield the dotted key and the field of each setting."""
    for item in fields(section):
        if is_dataclass(item.type):
            yield from leaves(item.type, f"{prefix}{item.name}.")
        else:
            yield prefix + item.name, item


def _preset(name: str, presets: Mapping[str, Any]) -> dict[str, Any]:
    """A preset may start from another."""
    if name not in presets:
        raise _unknown("preset", name, presets)
    keys = flatten(presets[name])
    return _preset(keys.pop("preset"), presets) | keys if "preset" in keys else keys


def _known(kind: type[Config], keys: Iterable[str]) -> dict[str, Field[Any]]:
    """Return the field of each setting, and of each key that a named variant could have."""
    known = {key: item for key, item in leaves(kind) if "of" not in item.metadata}
    for item in (item for item in fields(kind) if "of" in item.metadata):
        section = next(other.type for other in fields(kind) if other.name == item.metadata["of"])
        for name in {key.split(".")[1] for key in keys if key.startswith(f"{item.name}.")}:
            if not re.fullmatch(r"[^\W_][\w -]{0,39}", name):
                raise InputError(
                    f"{item.name} can't have the name {name!r}: use up to 40 letters, digits, "
                    "spaces, - and _"
                )
            known |= leaves(section, f"{item.name}.{name}.")
    return known


def _build(kind: type[Config], values: Mapping[str, Any]) -> Config:
    known = _known(kind, values)
    for key in values:
        if key not in known:
            # A key that lacks only its section is nearer than any misspelling.
            homes = [name for name in known if name.endswith(f".{key.rpartition('.')[2]}")]
            homes = homes or [name for name in known if name.startswith(f"{key}.")]
            near = homes or difflib.get_close_matches(key, [*known, "preset"], 1)
            hint = f"Did you mean {near[0]}?" if near else "docs/settings.md lists them all."
            raise InputError(f"unknown setting {key}. {hint}")
    converted = {key: _convert(key, known[key], values[key]) for key in values}
    for key, item in known.items():
        path = item.metadata["path"] and converted.get(key, item.default)
        if path and "://" not in path:
            converted[key] = os.path.abspath(os.path.expanduser(path))
    return cast(Config, _fill(kind, converted, ""))


def _convert(key: str, item: Field[Any], value: Any) -> Any:
    if isinstance(value, Typed):
        value = value.text if item.type is str else value.value
    if isinstance(value, str) and re.search("[\0\ud800-\udfff]", value):
        raise InputError(f"{key} can't be {value!r}: it is not UTF-8 text")
    try:
        if isinstance(value, bool) and item.type is not bool:
            raise InputError(f"{key} can't be {str(value).lower()}")
        listed = [value] if ... in get_args(item.type) and isinstance(value, int | float) else value
        return _adapter(cast(Any, item.type)).validate_python(listed)
    except ValidationError as error:
        problems = error.errors()
        reasons = dict.fromkeys(problem["msg"].split(", unable")[0] for problem in problems)
        reason = ", or ".join(reasons).replace("Input", "it")
        if item.default and problems[0]["type"] in ("tuple_type", "missing", "too_long"):
            reason = "it should be a range, [low, high]"
        raise InputError(f"{key} can't be {value!r}: {reason}") from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _fill(section: Any, values: Mapping[str, Any], prefix: str) -> Any:
    given = {}
    for item in fields(section):
        key = prefix + item.name
        if is_dataclass(item.type):
            given[item.name] = _fill(item.type, values, f"{key}.")
        elif key in values:
            given[item.name] = values[key]
        elif "of" in item.metadata:
            given[item.name] = _nested(values).get(key, {})
    try:
        return section(**given)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None


def _nested(values: Mapping[str, Any]) -> dict[str, Any]:
    """Undo `flatten`."""
    table: dict[str, Any] = {}
    for key, value in values.items():
        *sections, last = key.split(".")
        reduce(lambda inner, name: inner.setdefault(name, {}), sections, table)[last] = value
    return table


def _unknown(what: str, name: str, known: Iterable[str], more: str = "") -> InputError:
    return InputError(f"unknown {what} {name}. Choose from: {', '.join(known)} {more}".strip())
