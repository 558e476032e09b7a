"""What an agent is told, awake or dreaming."""

from typing import Any, NamedTuple


class Situation(NamedTuple):
    """What an agent knows, in each of n moments.

    Attributes:
        sight: The tokens of the last frame, or their mean; shape (n, tokens, width).
        pose: Where it was taken.
        ages: The frames since each view was looked at.
        rates: The forecast rate of surprises in each view.
        lengths: The forecast shares of their lengths.
        options: The pose that each action leads to; shape (n, actions, 3).
        leads: The view that each action leads to.
    """

    sight: Any
    pose: Any
    ages: Any
    rates: Any
    lengths: Any
    options: Any
    leads: Any
