"""A camera's rows, which grow at a pace of their own, and thin out and expire as they age.

A commit records an `Extent` first, and only then is anything removed.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray

from autotelic.storage.commit import Extent
from autotelic.storage.places import Place

FRAMES = 50  # Frames in a file, which are thinned together.
SEGMENT = 1000  # Rows in a file of any other array. They expire together.
_FILE_BYTES, _ROW_BYTES = 4096, 128


def within(extent: Extent, keep: NDArray[np.bool_], frame_bytes: int, allowance: float) -> Extent:
    """Return an extent that fits, given `keep` for each row that has not expired.

    Sizes are counted before compression, so that the result depends on the rows alone. Thinning
    comes first, but leaves the newest quarter of the allowance whole.
    """
    first, files = extent["expired"], np.arange(0, len(keep), FRAMES)
    if not len(files):
        return extent
    fixed = _FILE_BYTES + FRAMES * _ROW_BYTES
    whole = fixed + frame_bytes * np.diff(files, append=len(keep))
    thin = fixed + frame_bytes * np.add.reduceat(keep.astype(int), files)
    newer, older = np.cumsum(whole[::-1])[::-1], np.cumsum(thin) - thin
    enough = (newer + older <= allowance) | (newer <= allowance / 4) | (files == files[-1])
    thinned = max(int(enough.argmax()), (extent["thinned"] - first) // FRAMES)
    starts = np.arange(0, thinned + 1, SEGMENT // FRAMES)
    fits = (newer[thinned] + older[thinned] - older[starts] <= allowance) | (starts == starts[-1])
    return Extent(
        rows=extent["rows"],
        thinned=first + FRAMES * thinned,
        expired=first + SEGMENT * int(fits.argmax()),
        settled=extent["thinned"],
    )


def shed(history: Place, arrays: Mapping[str, Any], group: str, extent: Extent) -> None:
    """Remove what a committed extent has given up. Repeating it does no harm."""
    frames, keep = arrays[f"{group}/frame"], arrays[f"{group}/keep"]
    for start in range(max(extent["settled"], extent["expired"]), extent["thinned"], FRAMES):
        rows = slice(start, start + FRAMES)
        frames[rows] = frames[rows] * keep[rows][:, None, None, None]
    for name in (name for name in arrays if name.startswith(f"{group}/")):
        # Files go oldest first, so after a kill those that are left lie just below `expired`.
        left = []
        for index in reversed(range(extent["expired"] // arrays[name].chunks[0])):
            if not (file := _file(history / name, arrays[name], index)).is_file():
                break
            left.append(file)
        for file in reversed(left):
            file.unlink()
            for folder in file.parents[: arrays[name].ndim - 1] if isinstance(file, Path) else ():
                folder.rmdir()


def _file(path: Place, array: "zarr.Array[Any]", index: int) -> Place:
    return path / array.metadata.encode_chunk_key((index, *[0] * (array.ndim - 1)))
