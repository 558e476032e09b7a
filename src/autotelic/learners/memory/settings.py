"""Settings of the associative memory."""

from dataclasses import dataclass

from autotelic.setting import Settings, setting


@dataclass(frozen=True)
class MemorySettings(Settings):
    """What the memory learns from, and how."""

    source: str = setting("", "What to learn from.", path=True)
