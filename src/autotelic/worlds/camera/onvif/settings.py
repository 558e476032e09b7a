"""Settings of a real camera."""

import re
from dataclasses import dataclass

from autotelic.errors import InputError
from autotelic.setting import Settings, setting

_SOURCE = re.compile(r"onvif://([\w.-]+|\[[\da-f:.]+\])(?::(\d{1,5}))?(/[\w./-]*)?", re.I | re.A)


@dataclass(frozen=True)
class OnvifSettings(Settings):
    """How to reach and drive one ONVIF camera."""

    user_variable: str = setting("AUTOTELIC_CAMERA_USER", "The variable that holds the user name.")
    password_variable: str = setting(
        "AUTOTELIC_CAMERA_PASSWORD", "The variable that holds the password."
    )
    profile: str = setting("", "A profile's token or name; by default the first that can move.")
    snapshots: bool = setting(True, "Whether to try snapshots before the RTSP stream.")
    snapshot_port: int = setting(0, "The port of snapshots, if it is forwarded.", 0, 65535)
    rtsp_port: int = setting(0, "The port of the stream, if it is forwarded.", 0, 65535)
    timeout: float = setting(4, "Seconds to wait for an answer.", 0.05, 120)
    lag: float = setting(1, "Seconds by which pictures may trail the head.", 0, 60)
    pan_ends: tuple[float, float] = setting(
        (-180, 180), "Where the head's travel ends, left and right.", -360, 360
    )
    tilt_ends: tuple[float, float] = setting(
        (-45, 45), "Where the head's travel ends, below and above the horizon.", -180, 180
    )
    fov: tuple[float, float] = setting(
        (10, 60), "A picture's width in degrees, zoomed in and zoomed out.", 0.1, 170
    )
    speed: tuple[float, float] = setting(
        (60, 60), "Degrees a second of timed moves, in pan and tilt.", 1, 2000, ordered=False
    )
    invert_pan: bool = setting(False, "Whether the camera's pan grows to the left.")
    invert_tilt: bool = setting(False, "Whether the camera's tilt grows downwards.")
    invert_zoom: bool = setting(False, "Whether the camera's zoom grows as the picture widens.")
    end_stops: bool = setting(
        False, "Whether a head that reports no position may run to its end stops to find itself."
    )
    calibrated: bool = setting(
        False, "Whether the angles are measured, so that privacy zones need less margin."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("user_variable", "password_variable"):
            if not getattr(self, name).isidentifier():
                raise InputError(f"{name} takes the name of an environment variable, not its value")


def check_source(source: str) -> tuple[str, int, str]:
    """Return the host, port and path of `onvif://HOST:PORT`. Any other URL is refused unprinted."""
    if "@" in source or "?" in source:
        raise InputError(
            f"source must hold no login: set {OnvifSettings.user_variable} and "
            f"{OnvifSettings.password_variable} on the camera's node, and write onvif://HOST:PORT"
        )
    parts = _SOURCE.fullmatch(source)
    if not parts or not 0 < (port := int(parts[2] or 80)) < 65536:
        raise InputError("source must be onvif://HOST:PORT, such as onvif://192.168.1.20:8000")
    return parts[1].lower(), port, (parts[3] or "").rstrip("/") or "/onvif/device_service"
