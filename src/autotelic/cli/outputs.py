"""The files that a command is told to write."""

import os
from pathlib import Path

from autotelic.errors import InputError


def writable(file: Path, option: str = "--out", *, new: bool = False) -> Path:
    """Return a file to write, or refuse it before any work is done. A `new` one must not exist."""
    file = Path(os.path.expanduser(file))
    if os.path.isdir(file) or not os.path.isdir(file.parent):
        raise InputError(f"{option} must be a file in a folder that exists, not {file}")
    if new and os.path.lexists(file):
        raise InputError(f"{option} {file} can't be made: File exists")
    if not os.access(file if os.path.exists(file) else file.parent, os.W_OK):
        raise InputError(f"{option} {file} can't be written: it or its folder is read-only")
    return file
