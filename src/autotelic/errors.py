"""Errors that a user can act on, which the command line prints without a traceback."""


class InputError(ValueError):
    """A setting, argument or file is wrong. The message names it, and nothing was changed."""


class RunError(RuntimeError):
    """A run could not go on, for a cause outside the program. Its committed rows are safe."""
