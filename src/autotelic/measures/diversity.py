"""Diversity as the number of cells of a fixed grid that a run has filled (Reinke et al. 2020)."""

import zlib
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from autotelic.measures import encoders, texture
from autotelic.storage.durable import replace_file
from autotelic.storage.reader import StoredRun
from autotelic.storage.s3 import Unreachable
from autotelic.worlds.lenia import features

_BINS, _CODES, _READ = 5, [(-5, 5)] * 8, 250
_RULE = {"R": (2, 20), "T": (1, 20), "m": (0, 1), "s": (0, 0.3)}
_CLASSES = {"animal": 1, "non-animal": 2}


def cells(values: NDArray[np.floating], ranges: Sequence[tuple[float, float]]) -> NDArray[np.int64]:
    """Number each row's cell. An axis has 5 bins, one below, and one above that takes NaN."""
    edges = (np.linspace(low, high, _BINS + 1) for low, high in ranges)
    bins = [np.digitize(axis, edge) for axis, edge in zip(values.T, edges, strict=True)]
    return (_BINS + 2) ** np.arange(len(bins)) @ np.array(bins)


def measurable(run: StoredRun) -> bool:
    """Whether a run's observations are grey pictures of bytes."""
    if not run.count or "observation" not in run:
        return False
    return run["observation"].ndim == 3 and run["observation"].dtype == np.uint8


def filled(run: StoredRun) -> dict[str, NDArray[np.int64]]:
    """Return, by the metric's name, the cells filled after each row."""
    found = {}
    for measure, cell in _remembered(run).items():
        groups = {"all": np.arange(run.count)}
        if run.settings["recipe"] == "lenia" and measure != "parameters":
            groups |= {name: np.flatnonzero(run["label"][:] == k) for name, k in _CLASSES.items()}
        for group, rows in groups.items():
            firsts = rows[np.unique(cell[rows], return_index=True)[1]]
            found[f"diversity/{measure}/{group}"] = np.bincount(
                firsts, minlength=run.count
            ).cumsum()
    return found


def _remembered(run: StoredRun) -> dict[str, NDArray[np.int64]]:
    """Measuring takes seconds, so the cells are kept beside the run's report."""
    path = run.folder.report.with_name(f"cells-{zlib.crc32(encoders.WEIGHTS.read_bytes()):08x}")
    with suppress(OSError, SafetensorError):
        if len((known := load(path.read_bytes()))["texture"]) == run.count:
            return dict(sorted(known.items()))
    measured = _measure(run)
    with suppress(OSError, Unreachable):  # Someone else's run may be read-only.
        replace_file(path, save(measured))
    return dict(sorted(measured.items()))


def _measure(run: StoredRun) -> dict[str, NDArray[np.int64]]:
    blocks = (run["observation"][first : first + _READ] for first in range(0, run.count, _READ))
    described = np.array([texture.describe(picture) for block in blocks for picture in block])
    measured = {"texture": cells(described, list(texture.RANGES.values()))}
    if run.settings["recipe"] == "lenia":
        hand = [run[f"features/{name}"][:] for name in features.NAMES]
        behaviour = np.column_stack([*hand, encoders.codes(run, "behaviour")])
        measured["behaviour"] = cells(behaviour, [*features.BOUNDS, *_CODES])
        heights = np.pad(run["params/b"][:], ((0, 0), (0, 2)))[:, :3]
        rule = [run[f"params/{name}"][:] for name in _RULE]
        parameters = np.column_stack([*rule, heights, encoders.codes(run, "parameters")])
        measured["parameters"] = cells(parameters, [*_RULE.values(), *[(0, 1)] * 3, *_CODES])
    return measured
