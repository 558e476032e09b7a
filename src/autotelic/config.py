"""Composing and validating a run's settings: the recipe, then a preset, then the other keys."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import Field, asdict, dataclass, fields, is_dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal, TypeVar, cast

import tomli_w
from pydantic import TypeAdapter, ValidationError

from autotelic.devices import Device
from autotelic.errors import InputError
from autotelic.learners.goals.settings import ExplorerSettings
from autotelic.setting import Settings, flatten, setting
from autotelic.worlds.lenia.settings import LeniaSettings

Section = TypeVar("Section", bound=Settings)
_LARGEST_FILE = 2**20
_LARGEST_BLOCK = 2**28


@dataclass(frozen=True)
class Config(Settings):
    """What every recipe takes."""

    recipe: str = setting("", "The kind of study.", fixed=True)
    budget: int = setting(5000, "Experiments in all.", 1, 10**12)
    seed: int = setting(0, "Seeds everything that is random.", 0, 2**63 - 1, fixed=True)
    shards: int | Literal["auto"] = setting(
        "auto", "Actors that simulate: one for each CPU, up to the blocks in a round.", 1, 1024
    )
    device: Device = setting("auto", "Where to simulate and train; auto takes a GPU if it can.")
    round: int = setting(50, "Experiments proposed together, and committed together.", 1, 10**6)
    block: int = setting(10, "Experiments in one task and one file.", 1, 10**5, fixed=True)


@dataclass(frozen=True)
class LeniaConfig(Config):
    """The `lenia` recipe."""

    lenia: LeniaSettings = LeniaSettings()
    explorer: ExplorerSettings = ExplorerSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        most = _LARGEST_BLOCK // self.lenia.size**2
        if self.block > most:
            raise InputError(f"block must be at most {most} at this lenia.size, not {self.block}")


RECIPES: dict[str, type[Config]] = {"lenia": LeniaConfig}


def load(source: str, assignments: Sequence[str] = ()) -> Config:
    """Return the settings of a recipe or a TOML file, with `key=value` texts laid over them."""
    if source in RECIPES:
        table: dict[str, Any] = {"recipe": source}
    elif source.endswith(".toml") or Path(source).is_file():
        table = _read(Path(source).expanduser())
    else:
        raise _unknown("recipe", source, RECIPES, "or a .toml file")
    if "recipe" not in table:
        raise InputError(f'{source} names no recipe: add a line such as recipe = "lenia"')
    name, given = str(table["recipe"]), _parse(assignments)
    if name not in RECIPES:
        raise _unknown("recipe", name, RECIPES)
    if given.get("recipe", name) != name:
        raise InputError(f"recipe is {name} in {source}, and can't be {given['recipe']} too")
    recipe = tomllib.loads((files("autotelic") / "recipes" / f"{name}.toml").read_text())
    presets = recipe.pop("presets", {})
    layers = flatten(recipe)
    for layer in (table, given):
        if "preset" in layer:
            preset = str(layer.pop("preset"))
            if preset not in presets:
                raise _unknown("preset", preset, presets)
            layers |= flatten(presets[preset])
        layers |= layer
    return _build(RECIPES[name], layers)


def amend(config: Config, assignments: Sequence[str]) -> tuple[Config, dict[str, Any]]:
    """Return the settings for resuming a run, and those among them that changed."""
    before = flatten(asdict(config))
    amended = _build(type(config), before | _parse(assignments))
    changes = {key: new for key, new in flatten(asdict(amended)).items() if new != before[key]}
    for key, item in leaves(type(config)):
        if key in changes and item.metadata["fixed"]:
            raise InputError(f"{key} is {before[key]} in this run, and can't change on resume")
    return amended, changes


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


def _read(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise InputError(f"{path} is over 1 MB, which is too large for settings")
        return flatten(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _parse(assignments: Sequence[str]) -> dict[str, Any]:
    """A value is TOML, or a bare list such as `5,10`, or else plain text."""
    given = {}
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals or not key:
            raise InputError(f"{assignment!r} is not a setting: write key=value")
        bare_list = "," in text and not text.startswith(("[", '"', "'"))
        try:
            given[key] = tomllib.loads(f"v = [{text}]" if bare_list else f"v = {text}")["v"]
        except (tomllib.TOMLDecodeError, RecursionError):
            given[key] = text
    return given


def _build(kind: type[Config], values: Mapping[str, Any]) -> Config:
    known = dict(leaves(kind))
    for key in values:
        if key not in known:
            # A key that lacks only its section is nearer than any misspelling.
            homes = [name for name in known if name.endswith(f".{key.rpartition('.')[2]}")]
            homes = homes or [name for name in known if name.startswith(f"{key}.")]
            near = homes or difflib.get_close_matches(key, [*known, "preset"], 1)
            hint = f"Did you mean {near[0]}?" if near else "docs/settings.md lists them all."
            raise InputError(f"unknown setting {key}. {hint}")
    return _fill(kind(), {key: _convert(key, known[key], values[key]) for key in values}, "")


def _convert(key: str, item: Field[Any], value: Any) -> Any:
    try:
        if isinstance(value, bool) and item.type is not bool:
            raise InputError(f"{key} can't be {str(value).lower()}")
        return TypeAdapter(cast(Any, item.type)).validate_python(value)
    except ValidationError as error:
        pair = isinstance(item.default, tuple)
        reasons = [problem["msg"].split(",")[0] for problem in error.errors()]
        reason = "it should be a range, [low, high]" if pair else error.errors()[0]["msg"]
        reason = ", or ".join(reasons) if len(reasons) > 1 and not pair else reason
        raise InputError(f"{key} can't be {value!r}: {reason.replace('Input', 'it')}") from None


def _fill(section: Section, values: Mapping[str, Any], prefix: str) -> Section:
    given = {}
    for item in fields(section):
        key = prefix + item.name
        if is_dataclass(item.type):
            given[item.name] = _fill(getattr(section, item.name), values, f"{key}.")
        elif key in values:
            given[item.name] = values[key]
    try:
        return replace(section, **given)
    except InputError as error:
        raise InputError(f"{prefix}{error}") from None


def _unknown(what: str, name: str, known: Iterable[str], more: str = "") -> InputError:
    return InputError(f"unknown {what} {name}. Choose from: {', '.join(known)} {more}".strip())
