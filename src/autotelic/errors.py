"""Errors that a user can act on, which the command line prints without a traceback."""

import re


class _Discreet(Exception):
    """Leaves the login out of any URL that its message repeats."""

    def __init__(self, message: str) -> None:
        super().__init__(re.sub(r"://(?:(?!://).)*@", "://...@", message))


class InputError(_Discreet, ValueError):
    """A setting, argument or file is wrong. The message names it, and nothing was changed."""


class RunError(_Discreet, RuntimeError):
    """A run could not go on, for a cause outside the program. Its committed rows are safe."""


class ActorLost(RunError):
    """An actor died, or its node did."""
