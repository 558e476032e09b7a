"""World models that earlier releases stored."""

import numpy as np

from autotelic.learners.curiosity.state import State

_NARROW, _ADDED = (16, 12, 2, 2), 4  # The head's first layer as it was, and the planes added since.


def current(state: State) -> State:
    """Return weights or an optimiser's moments in today's shapes. New inputs start unheeded."""
    wider = (0, 0), (0, _ADDED), (0, 0), (0, 0)
    return {
        name: np.pad(value, wider) if value.shape == _NARROW else value
        for name, value in state.items()
    }
