"""Changing files so that neither a kill nor a power cut tears one."""

import os
import threading
from pathlib import Path

from autotelic.storage.places import Place


def replace_file(path: Place, content: bytes) -> None:
    """Write a file so that a reader, a kill or a power cut finds the old one or the new one."""
    if not isinstance(path, Path):
        path.write_bytes(content)
        return
    _make_folder(path.parent)
    partial = path.with_name(f"{path.name}.{os.getpid()}-{threading.get_ident()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        partial.unlink(missing_ok=True)  # On a full disk, its room is needed.
        raise
    rename(partial, path)


def rename(source: Path, path: Path) -> None:
    """Move a file or folder within its folder, and see that onto the disk."""
    source.replace(path)
    _sync(path.parent)


def _make_folder(path: Path) -> None:
    if not path.exists():
        _make_folder(path.parent)
        path.mkdir(exist_ok=True)
        _sync(path.parent)


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def trim(folder: Place, allowance: float) -> None:
    """Delete a folder's oldest files until the rest take no more than this many bytes."""
    files = sorted(
        ((path.stat(), path) for path in folder.glob("*")), key=lambda file: -file[0].st_mtime_ns
    )
    for status, path in files:
        allowance -= max(status.st_size, 512 * status.st_blocks)
        if allowance < 0:
            path.unlink()
