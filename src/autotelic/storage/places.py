"""Where a run is kept: on a disk, or in a bucket."""

import os
import re
import shutil
from pathlib import Path, PurePosixPath

from autotelic.errors import InputError
from autotelic.storage.bucket import ObjectPath

Place = Path | ObjectPath
_URL = re.compile(r"[A-Za-z][\w+.-]+://")
# A pathlib.Path that is made of a URL loses one of the two slashes.
_S3 = re.compile(r"s3://?([\w.-]+)((?:/+(?!\.\.?(?:/|$))[\w .,=+()-]+)+)/*", re.A | re.I)


def place(path: "str | os.PathLike[str] | Place") -> Place:
    """Return the absolute place that a user named. This contacts nothing."""
    if isinstance(path, ObjectPath):
        return path
    text = os.fspath(path)
    if found := _S3.fullmatch(text):
        return ObjectPath(found[1], PurePosixPath(found[2].lstrip("/")))
    if _URL.match(text) or text.lower().startswith("s3:/"):
        raise InputError(
            "a run is kept in a folder or at s3://BUCKET/NAME, named in plain letters, digits "
            f"and .,=+()-_ and not at {text.partition('?')[0]}"
        )
    return Path(os.path.expanduser(text)).absolute()


def kept_as(value: object) -> str | None:
    """Return an input's path within the run that keeps it, which outlasts a move of the run."""
    found = re.search(r"/(inputs/[0-9a-f]{16}/.*)", str(value), re.S)
    return found[1] if found else None


def remove_tree(folder: Place) -> None:
    """Delete a folder and all that is in it."""
    if isinstance(folder, Path):
        shutil.rmtree(folder)
    else:
        for file in folder.rglob("*"):
            file.unlink()
