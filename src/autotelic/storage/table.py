"""A history as one table. Pictures, sounds and genomes stay in their arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autotelic.storage.commit import CAMERAS
from autotelic.storage.reader import StoredRun

_LEFT_OUT = ("params/cppn/", "params/patch/noise")


def table(run: StoredRun) -> pd.DataFrame:
    """Return a row for each experiment, frame or item, and a column for each of its numbers."""
    run.verify()
    if cameras := run.attributes.get("cameras"):
        parts = [{"camera": name, **dict(_columns(run, f"{CAMERAS}{name}/"))} for name in cameras]
        return pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    return pd.DataFrame(dict(_columns(run, "")))


def _columns(run: StoredRun, group: str) -> Iterator[tuple[str, Any]]:
    rows, world = run.commit.span(f"{group}time"), run.attributes.get("world", {})
    named = {"params": world.get("names"), "observation": world.get("outcome_names")}
    yield "row", np.arange(rows.start, rows.stop)
    for path, array in run.arrays().items():
        if not path.startswith(group) or path.startswith(_LEFT_OUT) or array.ndim > 2:
            continue
        name, values = path.removeprefix(group), array[rows.start : rows.stop]
        if name == "label":
            yield "class", np.array(run.attributes["classes"])[values]
        if values.ndim == 1:
            yield name, values.astype(object) if values.dtype.kind == "T" else values
            continue
        parts = named.get(name) or ()
        for part, column in enumerate(values.T):
            yield f"{name}/{parts[part] if len(parts) == values.shape[1] else part}", column
