"""What is stored for each frame."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from autotelic.storage.columns import Column
from autotelic.storage.commit import CAMERAS
from autotelic.storage.segments import FRAMES, SEGMENT


def row_type(side: int) -> np.dtype[Any]:
    """Return the type of a camera's rows. docs/camera.md says what each field means."""
    return np.dtype(
        [
            ("time", "f8"),
            *((name, "f4") for name in ("pan", "tilt", "fov")),
            ("estimated", "?"),
            ("view", "i2"),
            ("why", "u1"),
            *((name, "f4") for name in ("score", "reward")),
            *((name, "u2") for name in ("alarms", "alerts")),
            ("keep", "?"),
            ("frame", "u1", (side, side, 3)),
        ]
    )


def columns(cameras: Iterable[str], side: int) -> dict[str, Column]:
    """Return the arrays of a run with these cameras."""
    kind = row_type(side)
    own = {
        name: Column(kind[name], chunk=SEGMENT, fill=np.nan if kind[name].kind == "f" else None)
        for name in kind.names or ()
    }
    own["frame"] = Column(kind["frame"], ("y", "x", "colour"), FRAMES)
    return {f"{CAMERAS}{camera}/{name}": own[name] for camera in cameras for name in own}
