"""The files that a command is told to write."""

import os
from pathlib import Path

from autotelic.errors import InputError


def writable(file: Path, option: str = "--out", *, new: bool = False) -> Path:
    """Make the folder of a file to write, or refuse it. A `new` one must not exist."""
    file = Path(os.path.expanduser(file))
    if os.path.isdir(file):
        raise InputError(f"{option} must be a file, and {file} is a folder")
    if new and os.path.lexists(file):
        raise InputError(f"{option} {file} can't be made: File exists")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{option} {file} can't have its folder: {error.strerror}") from None
    if not os.access(file if os.path.exists(file) else file.parent, os.W_OK):
        raise InputError(f"{option} {file} can't be written: it or its folder is read-only")
    return file
