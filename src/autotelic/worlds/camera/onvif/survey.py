"""Asking a camera what it supports. Nothing here changes it."""

from contextlib import suppress
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.onvif.link import Unanswered, split
from autotelic.worlds.camera.onvif.refusal import LoginRefused
from autotelic.worlds.camera.onvif.soap import SERVICES, Soap, every, number, text

ABSOLUTE, RELATIVE, CONTINUOUS = "AbsoluteMove", "RelativeMove", "ContinuousMove"
TURN, ZOOM = "PanTilt", "Zoom"
_KINDS = {ABSOLUTE: "Position", RELATIVE: "Translation", CONTINUOUS: "Velocity"}


@dataclass(frozen=True)
class Space:
    """A camera's own coordinates, with a range for each of one or two axes."""

    uri: str
    ranges: tuple[tuple[float, float], ...]

    @property
    def in_degrees(self) -> bool:
        """Whether its numbers are angles."""
        return "degree" in self.uri.lower()


@dataclass(frozen=True)
class Survey:
    """What a camera says of itself.

    Attributes:
        profile: The token of the profile in use.
        profiles: Those of all profiles that have video and can move.
        spaces: By part (`TURN`, `ZOOM`) and way of moving, the one to use first.
        limits: By part, the positions to which the owner has confined the head.
    """

    profile: str
    profiles: tuple[str, ...]
    spaces: dict[tuple[str, str], tuple[Space, ...]]
    limits: dict[str, Space]
    home: bool
    presets: bool

    def ways(self, part: str) -> list[str]:
        """Return the ways in which a part can move, the best first."""
        return [way for way in _KINDS if (part, way) in self.spaces]


def survey(soap: Soap) -> Survey:
    """Set the clock and the services' addresses in `soap`, and choose a profile."""
    _find_services(soap)
    profile, tokens = _choose_profile(soap)
    configuration = every(profile, "PTZConfiguration")[0]
    options, node = Element("None"), Element("None")
    with suppress(CameraError):
        token = configuration.get("token", "")
        options = soap.call("PTZ", "GetConfigurationOptions", ConfigurationToken=token)
    with suppress(CameraError):
        nodes = every(soap.call("PTZ", "GetNodes"), "PTZNode")
        own = [found for found in nodes if found.get("token") == text(configuration, "NodeToken")]
        node = [*own, *nodes, node][0]
    spaces = _spaces(options, configuration) or _spaces(node, configuration)
    limits = {
        part: space
        for part in (TURN, ZOOM)
        for found in every(configuration, f"{part}Limits/Range")
        if (space := _space(found, part))
    }
    result = Survey(
        profile.get("token", ""),
        tokens,
        spaces or _default_spaces(configuration),
        limits,
        home=text(node, "HomeSupported") in ("true", "1"),
        presets=number(text(node, "MaximumNumberOfPresets")) > 0,
    )
    if not result.ways(TURN):
        raise _no_ptz(soap, "it offers no way to pan or tilt")
    return result


def _find_services(soap: Soap) -> None:
    link, silent = soap.link, False
    try:
        soap.synchronise(link.settings.timeout / 2)
    except Unanswered:
        silent = True
    found: dict[str, str] = {}
    try:
        for service in every(
            soap.call("Device", "GetServices", IncludeCapability=False), "Service"
        ):
            for name, (_, namespace) in SERVICES.items():
                if text(service, "Namespace") == namespace and text(service, "XAddr"):
                    found[name] = text(service, "XAddr")
    except CameraError as error:
        if silent and isinstance(error, Unanswered):
            advice = "check that it is on, and that this is its ONVIF port"
            raise Unanswered(f"{error}: {advice}") from None
    if len(found) < len(SERVICES):
        with suppress(CameraError):
            reply = soap.call("Device", "GetCapabilities", Category=["All"])
            named = {name: text(reply, f"Capabilities/{name}/XAddr") for name in SERVICES}
            found = {name: address for name, address in named.items() if address} | found
    with suppress(CameraError):
        link.inner_port = split(found.get("Device", ""))[1]
    for name in ("Media", "PTZ"):
        # Many cameras answer every call at the device's address.
        soap.addresses[name] = soap.addresses["Device"]
        with suppress(CameraError):
            soap.addresses[name] = link.addresses(found.get(name, ""))


def _choose_profile(soap: Soap) -> tuple[Element, tuple[str, ...]]:
    try:
        profiles = every(soap.call("Media", "GetProfiles"), "Profiles")
    except (LoginRefused, Unanswered):
        raise
    except CameraError as error:
        raise CameraError(f"{error}: check that ONVIF is switched on, at this port") from None
    movable = [profile for profile in profiles if every(profile, "PTZConfiguration")]
    if not movable:
        raise _no_ptz(soap, "none of its profiles can move")
    filmed = [profile for profile in movable if every(profile, "VideoEncoderConfiguration")]
    tokens = tuple(soap.link.printable(profile.get("token", "")) for profile in filmed or movable)
    wanted = soap.link.settings.profile
    for profile in filmed + movable:
        if wanted in ("", profile.get("token"), text(profile, "Name")):
            return profile, tokens
    choices = ", ".join(tokens)
    raise CameraError(f"{soap.link.name} can't move with onvif.profile {wanted}. Choose: {choices}")


def _no_ptz(soap: Soap, reason: str) -> CameraError:
    return CameraError(f"{soap.link.name} has no PTZ: {reason}")


def _tag(part: str, way: str) -> str:
    return f"{way.removesuffix('Move')}{part}{_KINDS[way]}Space"


def _default(configuration: Element, part: str, way: str) -> str:
    misspelt = _tag(part, way).replace("AbsolutePan", "AbsolutePant")  # As in the schema.
    return text(configuration, f"Default{misspelt}") or text(
        configuration, f"Default{_tag(part, way)}"
    )


def _space(element: Element, part: str) -> Space | None:
    ranges = tuple(
        (number(text(element, f"{axis}Range/Min")), number(text(element, f"{axis}Range/Max")))
        for axis in ("XY" if part == TURN else "X")
    )
    usable = all(low <= high for low, high in ranges) and any(low < high for low, high in ranges)
    return Space(text(element, "URI"), ranges) if usable else None


def _spaces(source: Element, configuration: Element) -> dict[tuple[str, str], tuple[Space, ...]]:
    spaces = {}
    for part in (TURN, ZOOM):
        for way in _KINDS:
            # Positions are reported in the default space. For the rest, generic is best known.
            default = _default(configuration, part, way) if way == ABSOLUTE else ""
            offered = [_space(found, part) for found in every(source, f".//{_tag(part, way)}")]
            ranked = sorted(
                filter(None, offered), key=lambda it: (it.uri != default, "Generic" not in it.uri)
            )
            if ranked:
                spaces[part, way] = tuple(ranked)
    return spaces


def _default_spaces(configuration: Element) -> dict[tuple[str, str], tuple[Space, ...]]:
    """For a camera that lists no ranges: the generic ones, of the spaces that its profile names."""
    named = {
        (part, way): _default(configuration, part, way) for part in (TURN, ZOOM) for way in _KINDS
    }
    spaces: dict[tuple[str, str], tuple[Space, ...]] = {}
    for (part, way), uri in named.items():
        if "Generic" in uri or (part == TURN and not any(named.values())):
            zoom = ((0 if way == ABSOLUTE else -1, 1),)
            spaces[part, way] = (Space(uri, ((-1, 1), (-1, 1)) if part == TURN else zoom),)
    return spaces
