"""What both simulators return."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Watch = Callable[[NDArray[np.float32]], None]


@dataclass(frozen=True)
class Rollout:
    """All that the features and the classifier need of one experiment.

    Attributes:
        last: The last frame, shape (H, W).
        previous: The frame before it; the initial state if there were no updates.
        rows: Every frame's sum in each row, shape (updates + 1, H).
        columns: Every frame's sum in each column, shape (updates + 1, W).
    """

    last: NDArray[np.float32]
    previous: NDArray[np.float32]
    rows: NDArray[np.float32]
    columns: NDArray[np.float32]
