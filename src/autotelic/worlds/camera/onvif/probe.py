"""Telling a user what a camera supports, and the settings that suit it."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from autotelic.worlds.camera.camera import CameraError, Look, Pose
from autotelic.worlds.camera.care import CaredFor, blanked
from autotelic.worlds.camera.onvif import measure
from autotelic.worlds.camera.onvif.driver import OnvifCamera
from autotelic.worlds.camera.onvif.head import Head
from autotelic.worlds.camera.onvif.scale import magnification, magnified
from autotelic.worlds.camera.onvif.soap import Soap, text
from autotelic.worlds.camera.onvif.survey import ABSOLUTE, CONTINUOUS, TURN, ZOOM
from autotelic.worlds.camera.settings import CameraSettings

_ZOOM_STEPS = 5


class Probe:
    """Examines one camera. `found` gathers the `onvif` settings that were measured."""

    def __init__(self, settings: CameraSettings) -> None:
        self._settings, self.found = settings, dict[str, Any]()
        self._camera = OnvifCamera(settings)
        self._cared = CaredFor(self._camera, settings)
        self._settling: list[tuple[float, float]] = []

    def facts(self, snapshot: Path, move: bool) -> Iterator[tuple[str, str]]:
        """Yield a name and a finding at a time, and save a picture with its zones blanked."""
        with closing(self._cared):
            head = self._head = self._camera.with_head(lambda head: head)
            reach, here = self._cared.reach(), self._camera.look(None)
            self.found["profile"] = head.survey.profile
            yield from _abilities(self._camera.soap, head)
            yield "position", _shown(here.pose) if not here.estimated else "not reported"
            spans = (f"{low:.4g} to {high:.4g}" for low, high in (reach.pan, reach.tilt, reach.fov))
            known = "as set" if self._settings.onvif.calibrated else "assumed"
            yield "reach", "pan {}, tilt {}, field of view {} ({})".format(*spans, known)
            # Before it has moved, a head that reports nothing could be pointing anywhere.
            if here.estimated and self._settings.privacy:
                yield "snapshot", "not saved, since the privacy zones can't be placed in it"
            else:
                Image.fromarray(blanked(here, self._settings).picture).save(snapshot, "JPEG")
                height, width, _ = here.picture.shape
                yield "snapshot", f"{snapshot}, {width}×{height}, from {head.eye.source}"
            if move:
                yield from self._measure(here.pose)
                self._cared.look(here.pose)

    def _measure(self, start: Pose) -> Iterator[tuple[str, str]]:
        reach = self._cared.reach()
        # Near the poles, a pan looks like a roll and says little.
        tilt = float(np.clip(start.tilt, -30, 30))
        first = self._look(reach.nearest(Pose(start.pan, tilt, reach.fov[1])))
        for share in (1 / 4, 1 / 12):
            steps = [
                min(share * first.pose.fov, max(high - angle, angle - low))
                * (1 if high - angle > angle - low else -1)
                for angle, (low, high) in zip(first.pose, (reach.pan, reach.tilt), strict=False)
            ]
            turns = [np.add(first.pose, turn) for turn in np.diag([*steps, 0])[:2] if turn.any()]
            angles = measure.angles(first, [self._look(Pose(*turn.tolist())) for turn in turns])
            if angles:
                break
        if angles:
            yield from self._adopt(first, angles, tilted=abs(steps[1]) > 1)
        else:
            yield "field of view", "not measured: aim it at a still, detailed scene, and try again"
        took, trail = np.max([(0, 0), *self._settling], axis=0).tolist()
        self.found["lag"] = round(max(0.5, 1.5 * trail), 1)
        yield "settling time", f"up to {took:.1f} s from a command to a steady picture"

    def _adopt(
        self, first: Look, angles: measure.Angles, tilted: bool
    ) -> Iterator[tuple[str, str]]:
        onvif, scale, found = self._settings.onvif, self._head.scale, self.found
        across, up = angles.stretch[0], angles.stretch[1] if tilted else 1
        found["invert_pan"] = onvif.invert_pan != (across < 0)
        found["invert_tilt"] = onvif.invert_tilt != (up < 0)
        if first.estimated and self._head.way == CONTINUOUS:
            found["speed"] = _rounded(np.multiply(onvif.speed, [abs(across), abs(up)]), 1, 2000)
        elif not scale.space(TURN).in_degrees:
            half = np.ptp(scale.ends[0]) * abs(across) / 2
            half = 180 if abs(half - 180) < 5 else half
            found["pan_ends"] = _rounded([-half, half], -360, 360)
            ends = angles.tilt + up * (scale.ends[1] - first.pose.tilt)
            found["tilt_ends"] = _rounded(np.sort(ends), -180, 180)
        turned = [name for name, stretch in (("pan", across), ("tilt", up)) if stretch < 0]
        yield "reversed", " and ".join(turned) or "no axis"
        times, whole = self._zoom(first) if self._head.zooms else (1, True)
        if times < 0.9:
            found["invert_zoom"] = not onvif.invert_zoom
        narrow, wide = _rounded(sorted([magnified(angles.fov, times), angles.fov]), 0.1, 170)
        found["fov"] = [narrow, wide]
        # A reckoned pose strays too far for narrower margins round privacy zones.
        found["calibrated"] = whole and (not first.estimated or self._head.way == ABSOLUTE)
        zoomed = f" zoomed out, {'' if whole else 'roughly '}{narrow}° zoomed in"
        yield "field of view", f"{wide}°{zoomed * self._head.zooms}"

    def _zoom(self, first: Look) -> tuple[float, bool]:
        """Return the lens's magnification, and whether pictures matched all the way in."""
        narrow, wide = self._cared.reach().fov
        last, times = self._look(first.pose), 1.0
        assumed = magnification(wide, narrow)
        for fov in np.geomspace(wide, narrow, _ZOOM_STEPS + 1)[1:].tolist():
            look = self._look(first.pose._replace(fov=fov))
            if not (step := measure.enlargement(last, look)):
                share = (magnification(wide, last.pose.fov) - 1) / max(assumed - 1, 1e-9)
                return 1 + (times - 1) / share if share > 0.02 and times > 1 else assumed, False
            last, times = look, times * step
        return times, True

    def _look(self, pose: Pose) -> Look:
        look = self._cared.look(pose)
        if look.moves:
            self._settling.append(
                (time.monotonic() - self._head.motors.began, self._head.eye.trail)
            )
        return look


def _abilities(soap: Soap, head: Head) -> Iterator[tuple[str, str]]:
    with suppress(CameraError):
        reply = soap.call("Device", "GetDeviceInformation")
        names = (text(reply, name) for name in ("Manufacturer", "Model", "FirmwareVersion"))
        yield "camera", soap.link.printable(" ".join(names))
    if soap.offset is None:
        yield "clock offset", "not reported"
    else:
        yield "clock offset", f"{math.floor(soap.offset + 0.5):+d} s"
    survey = head.survey
    yield "profiles", f"{', '.join(survey.profiles)} (using {soap.link.printable(survey.profile)})"
    yield "pan and tilt", ", ".join(survey.ways(TURN))
    yield "zoom", ", ".join(survey.ways(ZOOM)) if head.zooms else "none that can be steered"


def _shown(pose: Pose) -> str:
    return f"pan {pose.pan:.1f}, tilt {pose.tilt:.1f}, field of view {pose.fov:.1f}"


def _rounded(values: Any, low: float, high: float) -> list[float]:
    return np.clip(values, low, high).astype(float).round(1).tolist()
