"""What a commit records besides the arrays' lengths."""

from dataclasses import dataclass, field
from typing import Any, Literal

FORMAT = 1
Status = Literal["running", "finished", "stopped", "failed"]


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
    """

    status: Status = "running"
    count: int = 0
    checkpoint: str | None = None
    points: int = 0
    metrics: dict[str, float] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    changes: list[dict[str, Any]] = field(default_factory=list)
    error: str | None = None
