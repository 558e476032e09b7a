"""Pictures over RTSP. A thread drains the stream, since what waits in it grows old."""

import math
import os
import threading
import time
from urllib.parse import quote

import cv2
import numpy as np

from autotelic.worlds.camera.camera import CameraError, Picture
from autotelic.worlds.camera.onvif.link import split
from autotelic.worlds.camera.onvif.soap import Soap, text

_SETUP = {"Stream": "RTP-Unicast", "Transport": {"Protocol": "RTSP"}}
_LONGEST_BACKLOG = 3  # Beyond this, it is likelier that the camera's timestamps are wrong.


class Stream:
    """Opens the stream when a picture is first wanted, and again after it breaks."""

    name = "the RTSP stream"

    def __init__(self, soap: Soap, profile: str) -> None:
        self._soap, self._link, self._profile = soap, soap.link, profile
        self._reader: _Reader | None = None
        self._port = 0

    def picture(self) -> Picture:
        """Return a picture that arrived after this call."""
        timeout = self._link.settings.timeout
        reader = self._reader
        if not reader or not reader.is_alive():
            reader = self._reader = _Reader(self._address(), timeout + 8)
            reader.start()
        asked = reader.wanted = time.monotonic()
        while reader.is_alive() and time.monotonic() < asked + timeout + 12:
            made, picture = reader.newest
            if picture is not None and made >= asked:
                return picture
            self._link.pause(0.01)
        self.close()
        raise CameraError(
            f"no picture came from the RTSP stream at {self._link.host}:{self._port} "
            "(check onvif.rtsp_port, and that the user may view it)"
        )

    def close(self) -> None:
        """End the thread."""
        reader, self._reader = self._reader, None
        if reader and reader.is_alive():
            reader.ended = True
            reader.join(1)

    def _address(self) -> str:
        link = self._link
        reply = self._soap.call(
            "Media", "GetStreamUri", StreamSetup=_SETUP, ProfileToken=self._profile
        )
        scheme, port, path = split(text(reply, ".//Uri"))
        if scheme not in ("rtsp", "rtsps"):
            raise CameraError(f"{link.name} offers no RTSP stream")
        self._port = link.settings.rtsp_port or port
        user, password = (quote(word, safe="") for word in link.login)
        return f"{scheme}://{f'{user}:{password}@' if user else ''}{link.host}:{self._port}{path}"


class _Reader(threading.Thread):
    """Decodes every frame, and keeps the first that was made after the time `wanted`."""

    def __init__(self, address: str, timeout: float) -> None:
        super().__init__(name="camera stream", daemon=True)
        self._address, self._milliseconds = address, round(1000 * timeout)
        self.wanted, self.ended = math.inf, False
        self.newest: tuple[float, Picture | None] = -math.inf, None

    def run(self) -> None:
        # Both libraries print the address, and the login in it, when a stream fails.
        os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        options = [
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, self._milliseconds),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, self._milliseconds),
            *(cv2.CAP_PROP_N_THREADS, 2),  # Each further thread holds back a frame.
        ]
        capture = cv2.VideoCapture()
        try:
            capture.open(self._address, cv2.CAP_FFMPEG, options)
            self._drain(capture)
        except cv2.error:
            pass  # `Stream` sees the thread end.
        finally:
            capture.release()

    def _drain(self, capture: cv2.VideoCapture) -> None:
        """A frame's delay is its arrival less its timestamp. The least is that of no queue."""
        least = gaining = math.inf
        last = caught_up = opened = time.monotonic()
        while not self.ended and capture.grab():
            now = time.monotonic()
            delay = now - capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            least, last = min(least + 0.05 * (now - last), delay), now  # Clocks drift.
            # While delays fall fast, these are the frames that piled up as the stream opened.
            if delay < gaining - 0.3 and now < opened + _LONGEST_BACKLOG:
                gaining, caught_up = delay, now + 0.3
            made = now - min(delay - least, _LONGEST_BACKLOG)
            if now > caught_up and self.newest[0] < self.wanted <= made:
                decoded, frame = capture.retrieve()
                if decoded:
                    self.newest = made, np.ascontiguousarray(frame[..., ::-1], np.uint8)
