"""Settings for running a user's function."""

from dataclasses import dataclass

from autotelic.setting import Settings, setting


@dataclass(frozen=True)
class CallSettings(Settings):
    """Where the function is found, and how long it may take."""

    folder: str = setting(".", "Where `world` is imported from, and runs.", path=True)
    timeout: float = setting(60.0, "Seconds after which a call is ended as failed.", 0.001, 10**6)
