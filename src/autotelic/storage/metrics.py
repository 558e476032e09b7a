"""The table of metrics: a row for each round, kept beside the history and committed with it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import ZstdCodec

from autotelic.errors import InputError
from autotelic.storage.commit import Commit
from autotelic.storage.places import Place
from autotelic.storage.stores import DurableStore, named

_KEYS = 2  # The step and the time come before the metrics.


@dataclass(frozen=True)
class Curves:
    """Each point's step (rows so far) and Unix time, and each metric there (NaN if not taken)."""

    steps: NDArray[np.int64]
    times: NDArray[np.float64]
    values: dict[str, NDArray[np.float64]]


def write_point(path: Place, commit: Commit, values: Mapping[str, float]) -> None:
    """Write the last point of a commit that is about to be made."""
    shape = (commit.points, _KEYS + len(commit.metrics))
    if commit.points == 1:
        zarr.create_array(
            DurableStore(path),
            shape=shape,
            chunks=(1000, 32),
            dtype="f8",
            fill_value=np.nan,
            compressors=ZstdCodec(checksum=True),
            overwrite=True,
        )
    table = _open(path)
    table.resize(shape)
    table[-1] = [commit.count, time.time(), *(values.get(name, np.nan) for name in commit.metrics)]


def _open(path: Place) -> "zarr.Array[Any]":
    try:
        return named(zarr.open_array(DurableStore(path), mode="r+", zarr_format=3))
    except (FileNotFoundError, ValueError) as error:
        raise InputError(f"the run is damaged: {path} can't be opened: {error}") from None


def read_curves(path: Place, commit: Commit, first: int = 0) -> Curves:
    """Return the committed points from the `first` on."""
    table = np.empty((0, _KEYS + len(commit.metrics)))
    if first < commit.points:
        table = np.asarray(_open(path)[first : commit.points])
    if np.isnan(table[:, 0]).any():
        raise InputError(f"the run is damaged: a chunk of {path} is missing")
    values = {name: table[:, _KEYS + i] for i, name in enumerate(commit.metrics)}
    return Curves(table[:, 0].astype(np.int64), table[:, 1], values)
