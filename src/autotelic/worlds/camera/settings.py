"""Settings of one camera."""

from dataclasses import dataclass
from typing import Literal

from autotelic.errors import InputError
from autotelic.setting import Settings, setting
from autotelic.worlds.camera.onvif.settings import OnvifSettings, check_source

Zone = tuple[float, float, float, float]


@dataclass(frozen=True)
class CameraSettings(Settings):
    """What a camera looks at, and where it may look."""

    source: str = setting(
        "",
        "`onvif://HOST:PORT`, or an equirectangular photograph or video; by default a generated "
        "landscape.",
        path=True,
    )
    events: Literal["clustered", "even", "none"] = setting(
        "clustered", "Where a virtual camera's smoke and flashes appear.", fixed=True
    )
    wind: bool = setting(False, "Moving clouds and swaying foliage, if virtual.", fixed=True)
    slew: float = setting(100, "Degrees a second that a virtual head turns.", 0.1, 10**4)
    fov: float = setting(180, "The width of a view in degrees, if it zooms so far out.", 1, 180)
    pan: tuple[float, float] = setting(
        (-180, 180), "Where it may point, in degrees to the right.", -360, 360
    )
    tilt: tuple[float, float] = setting(
        (-90, 90), "Where it may point, in degrees upwards.", -90, 90
    )
    privacy: tuple[Zone, ...] = setting(
        (), "Zones to blank, each `[left, right, bottom, top]` in degrees."
    )
    moves_per_minute: float = setting(12, "The most that a real head may move.", 0.01, 10**5)
    node: str = setting("", "A Ray resource, such as `camera:north`, that its node must have.")
    onvif: OnvifSettings = OnvifSettings()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.real:
            check_source(self.source)
        for zone in self.privacy:
            left, right, bottom, top = zone
            if not (-360 <= left <= 360 and -360 <= right <= 360 and -90 <= bottom < top <= 90):
                raise InputError(f"privacy zones are [left, right, bottom, top], not {list(zone)}")

    @property
    def real(self) -> bool:
        """Whether it is a camera on the network."""
        return "://" in self.source
