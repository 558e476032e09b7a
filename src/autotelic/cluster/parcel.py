"""What `submit` sends: the settings, the user's own modules, and the files that are named."""

import ast
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import resolve_name
from pathlib import Path

from autotelic.cluster import inputs
from autotelic.errors import InputError, RunError
from autotelic.recipes import Config, CustomConfig

_MOST_BYTES, _MOST_FILES = 90 * 10**6, 20_000  # Ray's server takes 100 MiB in a request.
_WORLD = "inputs/world"


@dataclass
class Parcel:
    """The files for a job's folder, and the settings that find them there."""

    files: dict[str, Path] = field(default_factory=dict)
    moved: dict[str, str] = field(default_factory=dict)
    size: int = 0

    def add(self, folder: str, files: Iterable[tuple[str, Path]], what: str, remedy: str) -> None:
        """Put files in a folder of the parcel, and stop at once if they are too much."""
        for name, file in files:
            if (name := f"{folder}/{name}") not in self.files:
                self.files[name] = file
                self.size += file.stat().st_size
            if self.size > _MOST_BYTES or len(self.files) > _MOST_FILES:
                raise InputError(
                    f"{what} is too much to send with a job, which takes {_MOST_BYTES // 10**6} MB "
                    f"in {_MOST_FILES:,} files. {remedy}"
                )


def pack(config: Config, keys: Collection[str], include: Sequence[Path]) -> Parcel:
    """Gather what the settings with these keys name, and further files for the world."""
    parcel, paths = Parcel(), inputs.paths(config)
    if include and inputs.WORLD not in keys:
        raise InputError("--include adds files to a world=MODULE:NAME that is sent, and none is")
    for number, key in enumerate(key for key in paths if key in keys):
        path, remedy = paths[key], f"Put it where every node sees it, and add --remote {key}"
        if not path.exists():
            raise InputError(f"{key}={path} does not exist. If the cluster has it: --remote {key}")
        if key == inputs.WORLD:
            assert isinstance(config, CustomConfig)
            _add_world(parcel, config, include, remedy)
        elif inputs.is_run(path):
            raise InputError(f"{key}={path} is a run, and runs are never sent. {remedy}")
        else:
            parcel.add(f"inputs/{number}", inputs.listed(path), f"{key}={path}", remedy)
            parcel.moved[key] = f"inputs/{number}/{path.name}"
    return parcel


def check_world(parcel: Parcel, config: Config) -> None:
    """Try the world with only what is sent, since it may read files or import by name."""
    from autotelic.worlds.custom.guarded import describe

    if not isinstance(config, CustomConfig) or inputs.WORLD not in parcel.moved:
        return
    own = {name: file for name, file in parcel.files.items() if name.startswith(_WORLD)}
    with tempfile.TemporaryDirectory() as temp:
        inputs.unpack(inputs.archive(own), Path(temp))
        call = replace(config.call, folder=str(Path(temp, _WORLD)))
        try:
            describe(parcel.moved.get("world", config.world), call, probe=True)
        except (InputError, RunError) as error:
            reason = str(error).splitlines()[-1].replace(f"{call.folder}/", "")
            raise InputError(
                f"world={config.world} needs more than the modules that it imports. Name the "
                f"files with --include. Without them: {reason}"
            ) from None


def _add_world(parcel: Parcel, config: CustomConfig, include: Sequence[Path], remedy: str) -> None:
    folder = root = Path(config.call.folder)
    module, _, name = config.world.rpartition(":")
    below = Path()
    if module.endswith(".py"):
        file = Path(os.path.normpath(folder / module))
        root, module = file.parent, file.stem
        below = root.relative_to(folder) if root.is_relative_to(folder) else below
        if (reference := f"{below / file.name}:{name}") != config.world:
            parcel.moved["world"] = reference
    modules = ((str(below / file.relative_to(root)), file) for file in _imported(root, module))
    parcel.add(_WORLD, modules, f"world={config.world}", remedy)
    for given in include:
        path = Path(os.path.abspath(given))
        if not path.exists() or not path.is_relative_to(folder) or inputs.is_run(path):
            raise InputError(f"--include {given} must be within {folder}, exist, and be no run")
        files = ((str(file.relative_to(folder)), file) for _, file in inputs.listed(path))
        parcel.add(_WORLD, files, f"--include {given}", "Put it where every node sees it")
    if any(name.startswith(_WORLD) for name in parcel.files):
        parcel.moved[inputs.WORLD] = _WORLD
    else:  # The world is an installed module, and any folder that every node has will do.
        parcel.moved[inputs.WORLD] = "/tmp"


def _imported(root: Path, module: str) -> set[Path]:
    """Return the files under `root` that importing a module can lead to, in functions too."""
    found, waiting = set[Path](), [module]
    while waiting:
        parts = waiting.pop().split(".")
        for depth in range(1, len(parts) + 1):
            *package, last = parts[:depth]
            for file in (
                Path(root, *package, f"{last}.py"),
                Path(root, *parts[:depth], "__init__.py"),
            ):
                if file not in found and os.path.isfile(file) and parts[0] != "autotelic":
                    found.add(file)
                    waiting += _imports(file, ".".join(file.parent.relative_to(root).parts))
    return found


def _imports(file: Path, package: str) -> Iterator[str]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # Importing it will say so, if anything does import it.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(
            Path(*package.split(".")).parts
        ):
            base = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{base}.{alias.name}" for alias in node.names)
