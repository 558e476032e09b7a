"""Observations of any numeric type as pictures of bytes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def as_bytes(pictures: NDArray[Any], bounds: NDArray[np.float64] | None) -> NDArray[np.uint8]:
    """Scale `pictures`, shape (n, H, W) or (n, H, W, channels), to 0 .. 255.

    `bounds`, shape (1, 2), are black and white. Without them bytes stay as they are, and other
    types run from 0 to 1, stretched for any picture that goes past those.
    """
    if bounds is None and pictures.dtype == np.uint8:
        return pictures
    values = np.nan_to_num(pictures.astype(np.float32), posinf=0, neginf=0)
    if bounds is None:
        axes = tuple(range(1, values.ndim))
        low, high = (
            values.min(axes, keepdims=True, initial=0),
            values.max(axes, keepdims=True, initial=1),
        )
    else:
        low, high = bounds[0]
    return np.rint(255 * np.clip((values - low) / (high - low), 0, 1)).astype(np.uint8)
