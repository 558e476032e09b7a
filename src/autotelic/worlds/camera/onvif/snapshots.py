"""Pictures over HTTP."""

import io

import numpy as np
from PIL import Image

from autotelic.worlds.camera.camera import CameraError, Picture
from autotelic.worlds.camera.onvif.choices import Choices
from autotelic.worlds.camera.onvif.soap import Soap, text

_MOST_PIXELS = 2**26


class Snapshots:
    """Asks for one picture at a time."""

    name = "snapshots"

    def __init__(self, soap: Soap, profile: str) -> None:
        self._soap, self._link, self._profile = soap, soap.link, profile
        self._addresses: Choices[str] | None = None

    def picture(self) -> Picture:
        """Return a new picture. The address may have expired, so a failure asks for it again."""
        if self._addresses:
            try:
                return self._addresses.first(self._fetch)
            except CameraError:
                self._addresses = None
        reply = self._soap.call("Media", "GetSnapshotUri", ProfileToken=self._profile)
        port = self._link.settings.snapshot_port
        self._addresses = Choices(self._link.addresses(text(reply, ".//Uri"), port))
        return self._addresses.first(self._fetch)

    def close(self) -> None:
        """Forget the address."""
        self._addresses = None

    def _fetch(self, address: str) -> Picture:
        fresh = {"Cache-Control": "no-cache"}
        reply = self._link.request(address, 1.5 * self._link.settings.timeout, headers=fresh)
        if reply.status != 200:
            raise CameraError(f"{self._link.name} refused a snapshot (HTTP {reply.status})")
        if (picture := _decode(reply.body)) is None:
            raise CameraError(f"{self._link.name} sent a broken picture")
        return picture


def _decode(body: bytes) -> Picture | None:
    """Pillow raises on a picture that is cut short, where OpenCV may fill in the rest."""
    try:
        with Image.open(io.BytesIO(body), formats=["JPEG", "PNG", "BMP"]) as image:
            if min(image.size) < 16 or image.width * image.height > _MOST_PIXELS:
                return None
            picture = np.array(image.convert("RGB"))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    # A JPEG whose data ends early, but with a proper last marker, decodes to grey from there on.
    cut = (picture[-8:] == 128).all() and not (picture[:8] == 128).all(2).mean() > 0.5
    return None if cut else picture
