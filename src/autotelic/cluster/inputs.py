"""The files that a run's settings name, and the copy of them that a submitted run keeps.

A run in a folder has them in `inputs/`, where every node sees them. One in a bucket has archives
there, and each machine unpacks those into the folders of its own that the settings name.
"""

import hashlib
import os
import re
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import tomli_w

from autotelic import config as configuration
from autotelic.cluster.session import INPUTS_VARIABLE
from autotelic.errors import InputError, RunError
from autotelic.files import RUN_MARKS, walk
from autotelic.recipes import Config
from autotelic.storage.durable import replace_file
from autotelic.storage.places import Place, kept_as, place

Files = Mapping[str, Path]
"""Files on this machine, by their names in an archive."""
WORLD, MEETING_PLACE = "call.folder", "federation.url"
_FOLDER = "inputs"


def paths(config: Config) -> dict[str, Path]:
    """Return each file or folder that the settings name, by its key."""
    keys = {key for key, item in configuration.leaves(type(config)) if item.metadata["path"]}
    return {
        key: Path(value)
        for key, value in configuration.flat(config).items()
        if re.sub(r"^cameras\.[^.]+", "camera", key) in keys and value and "://" not in value
    }


def assignment(key: str, value: object) -> str:
    """Return a `key=value` whose value is read back as this very text."""
    return f"{key}={tomli_w.dumps({'v': str(value)}).removeprefix('v = ').strip()}"


def is_run(path: Path) -> bool:
    """Whether a folder holds a run or a comparison."""
    return any(os.path.exists(path / mark) for mark in RUN_MARKS)


def listed(path: Path) -> Iterator[tuple[str, Path]]:
    """Yield a file with any subtitles of its own, or a folder's files, and the name of each."""
    if path.is_dir():
        return ((str(path.name / file.relative_to(path)), file) for file in walk(path))
    return ((file.name, file) for file in (path, *_subtitles(path)) if file.is_file())


def _subtitles(film: Path) -> list[Path]:
    from autotelic.worlds.footage.subtitles import SUFFIXES

    stem = f"{film.stem.lower()}."
    near = {file.name.lower(): file for file in film.parent.glob("[!.]*")}
    near = {name: file for name, file in near.items() if name.startswith(stem)}
    others = {f"{Path(name).stem}." for name in near if not name.endswith(SUFFIXES)} - {stem}
    return [
        file
        for name, file in near.items()
        if name.endswith(SUFFIXES) and not name.startswith(tuple(others))
    ]


def archive(files: Files) -> bytes:
    """Return a zip file that depends only on the names, the contents and what is a program."""
    with ZipFile(buffer := BytesIO(), "w") as zipped:
        for name, file in sorted(files.items()):
            entry = ZipInfo(name)
            try:
                entry.external_attr = (0o755 if file.stat().st_mode & stat.S_IXUSR else 0o644) << 16
                zipped.writestr(entry, file.read_bytes(), ZIP_DEFLATED, 1)
            except OSError as error:
                raise InputError(f"{file} can't be read: {error.strerror}") from None
            except UnicodeEncodeError:
                raise InputError(f"{str(file)!a} can't be sent: its name is not UTF-8") from None
    return buffer.getvalue()


def unpack(content: bytes, folder: Path) -> None:
    """Write the files of an archive that a folder lacks. Several processes may, at once."""
    with ZipFile(BytesIO(content)) as zipped:
        for entry in zipped.infolist():
            file = Path(os.path.normpath(folder / entry.filename))
            if not file.is_relative_to(os.path.normpath(folder)):
                raise RunError(f"an archive of inputs is damaged: it holds {entry.filename}")
            if not file.exists():
                replace_file(file, zipped.read(entry))
            if entry.external_attr >> 16 & stat.S_IXUSR:
                file.chmod(0o755)


def keep(path: Path, run: Place) -> Path:
    """Copy a file or a folder into a run, and return where its processes will find it."""
    content = archive(dict(listed(path)))
    digest = hashlib.sha256(content).hexdigest()[:16]
    if isinstance(run, Path):
        unpack(content, folder := run / _FOLDER / digest)
    else:
        replace_file(run / _FOLDER / f"{digest}.zip", content)
        unpack(content, folder := _nearby(digest))
    if path.is_dir():
        (folder / path.name).mkdir(parents=True, exist_ok=True)
    return folder / path.name


def fetch(run: Place) -> None:
    """Unpack any archives that a run keeps on this machine, and have its workers do the same."""
    for stored in (run / _FOLDER).glob("*.zip"):
        os.environ[INPUTS_VARIABLE] = str(run)
        if not (whole := _nearby(stored.stem) / ".whole").exists():
            unpack(stored.read_bytes(), whole.parent)
            whole.touch()


def moved(config: Config, run: Place) -> list[str]:
    """Return the settings that find a run's inputs again, if its folder has been moved."""
    found = []
    for key, path in paths(config).items():
        if (kept := kept_as(path)) and isinstance(run, Path):
            here = run / kept
            found += [assignment(key, here)] * (here != path and here.exists())
    return found


def fetch_for_worker() -> None:
    """Ray calls this as a worker starts. A camera's node may have no login, and needs none."""
    with suppress(InputError, RunError):
        fetch(place(os.environ[INPUTS_VARIABLE]))


def _nearby(digest: str) -> Path:
    """Return a private folder that has the same path on every machine."""
    folder = Path("/tmp", f"autotelic-inputs-{digest}")
    folder.mkdir(0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise RunError(f"{folder} is needed for this run's inputs, and belongs to another user")
    return folder
