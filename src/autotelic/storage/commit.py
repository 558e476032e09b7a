"""What a commit records besides the arrays' lengths."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

FORMAT = 2
CAMERAS = "cameras/"  # Each group in it has an extent.
Status = Literal["running", "finished", "stopped", "failed"]


class Extent(TypedDict):
    """The rows of a group that has a length of its own.

    Those before `expired` are gone. Of those before `thinned`, only the ones marked `keep` have a
    frame. The dropped frames before `settled` are known to be off the disk.
    """

    rows: int
    thinned: int
    expired: int
    settled: int


NO_ROWS = Extent(rows=0, thinned=0, expired=0, settled=0)


@dataclass(frozen=True)
class Commit:
    """The attributes of the history's `commit` group.

    Attributes:
        count: Rows committed.
        checkpoint: The file in `checkpoints/` that goes with those rows.
        points: Rows committed in `metrics.zarr`.
        metrics: The latest value of each metric, in the order of that table's columns.
        settings: Every setting in force, by its dotted key.
        changes: The `row`, `key` and `value` of each setting that was changed on resuming.
        error: Why the run failed.
        extents: The extent of each group that does not have `count` rows, by its path.
    """

    status: Status = "running"
    count: int = 0
    checkpoint: str | None = None
    points: int = 0
    metrics: dict[str, float] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    changes: list[dict[str, Any]] = field(default_factory=list)
    error: str | None = None
    extents: dict[str, Extent] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.checkpoint and not re.fullmatch(r"\d+\.safetensors", self.checkpoint):
            raise ValueError(f"{self.checkpoint!r} is not the name of a checkpoint")

    def span(self, array: str) -> range:
        """Return the rows that an array holds."""
        group = array.rpartition("/")[0]
        if not group.startswith(CAMERAS):
            return range(self.count)
        extent = self.extents.get(group, NO_ROWS)
        return range(extent["expired"], extent["rows"])
