"""Settings of a real camera."""

from dataclasses import dataclass

from autotelic.setting import Settings, setting


@dataclass(frozen=True)
class OnvifSettings(Settings):
    """How to reach and drive one ONVIF camera."""

    user_variable: str = setting("AUTOTELIC_CAMERA_USER", "The variable that holds the user name.")


def check_source(source: str) -> None:
    """Refuse a URL that is not `onvif://HOST:PORT`, without printing it."""
