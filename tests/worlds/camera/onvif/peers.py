"""Servers that others wrote, on loopback: ipycam for ONVIF, and mediamtx with ffmpeg for RTSP."""

import json
import shutil
import socket
import subprocess
import threading
from base64 import b64encode
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256

import pytest

from tests.support import wait_for
from tests.worlds.camera.onvif.mechanism import Mechanism, pattern, render
from tests.worlds.camera.onvif.mock import ONVIF, USER, Served

# ipycam takes only ASCII, and mediamtx no colon.
PASSWORD = "s3/c#r@e%t"
LOGIN = {"AUTOTELIC_CAMERA_USER": USER, "AUTOTELIC_CAMERA_PASSWORD": PASSWORD}
RATE = 25


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def repeating(action):
    """Call `action` at the frame rate, in a thread."""
    ended = threading.Event()

    def repeat():
        with suppress(BrokenPipeError):
            while not ended.wait(1 / RATE):
                action()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join(5)


class Ipycam(Served):
    """ipycam, whose pictures are of `scene` from where its head points.

    With `digital`, they are its own crops of one fixed picture. `camera` is its `IPCamera`.
    """

    def __init__(self, scene=None, *, repaired=True, digital=False, rtsp_port=0):
        self._ipycam = pytest.importorskip("ipycam", reason="needs ipycam: .ci/run installs it")
        self.scene, self.head, self._digital = (
            pattern() if scene is None else scene,
            Mechanism(),
            digital,
        )
        config = self._ipycam.CameraConfig(
            local_ip="127.0.0.1",
            rtsp_port=rtsp_port or free_port(),
            username=USER,
            password=PASSWORD,
            main_width=320,
            main_height=180,
            main_fps=1000,
            show_timestamp=False,
        )
        self.camera = self._ipycam.IPCamera(config)
        self.camera.ptz.enable_digital_ptz = digital
        self._running = ExitStack()
        if repaired:
            _repair(self.camera.onvif._templates)

    def pose(self):
        """Where it truly points."""
        state = self.camera.ptz.state
        position = (0, 0, 0) if self._digital else (state.pan, state.tilt, state.zoom)
        return self.head.pose_at(position)

    def picture(self):
        return render(self.scene, self.pose())

    def switch_on(self):
        quiet = {"camera": self.camera, "log_message": lambda *_: None}
        self.serve(type("Handler", (self._ipycam.IPCameraHTTPHandler,), quiet))
        self.camera.config.onvif_port = self.port
        self._feed()
        self._running.enter_context(repeating(self._feed))

    def switch_off(self):
        self._running.close()
        super().switch_off()

    def __exit__(self, *_):
        self.switch_off()
        self.camera.ptz.stop()

    def _feed(self):
        self.camera.stream(self.picture()[..., ::-1].copy())


def _repair(templates):
    prefixes = " ".join(f'xmlns:{name}="{ONVIF}/ver20/ptz/wsdl"' for name in ("ptz", "tptz"))
    templates["envelope"] = templates["envelope"].replace("<s:Envelope", f"<s:Envelope {prefixes}")
    for old, new in (
        ("pan_tilt_status", "move_status"),
        ("zoom_status", "move_status"),
        ("{{utc_time}}", "2020-01-01T00:00:00Z"),
    ):
        templates["ptz_get_status"] = templates["ptz_get_status"].replace(old, new)


@contextmanager
def _process(*command, **options):
    if not shutil.which(command[0]):
        pytest.skip(f"needs {command[0]} on the PATH: .ci/run installs it")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, **quiet, **options)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


def _answers(port, request=b"OPTIONS * RTSP/1.0\r\nCSeq: 1\r\n\r\n"):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(request)
        return connection.recv(64)


@contextmanager
def rtsp_stream(folder, picture, port=0):
    """Serve what `picture()` returns as H.264, to the holder of `LOGIN`. Yields the address."""
    port, (height, width, _) = port or free_port(), picture().shape
    hashed = f"sha256:{b64encode(sha256(PASSWORD.encode()).digest()).decode()}"
    users = [
        {"user": USER, "pass": hashed, "permissions": [{"action": "read"}]},
        {"user": "any", "permissions": [{"action": "publish"}]},
    ]
    settings = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "authInternalUsers": users,
        "paths": {"all_others": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))
    address = f"rtsp://127.0.0.1:{port}/video_main"
    encoder = (
        f"ffmpeg -use_wallclock_as_timestamps 1 -probesize 32 -f rawvideo -pix_fmt rgb24 "
        f"-s {width}x{height} -framerate {RATE} -i - -c:v libx264 -preset ultrafast "
        f"-tune zerolatency -threads 1 -g 8 -pix_fmt yuv420p -f rtsp -rtsp_transport tcp {address}"
    )
    login = b64encode(f"{USER}:{PASSWORD}".encode()).decode()
    describe = f"DESCRIBE {address} RTSP/1.0\r\nCSeq: 1\r\nAuthorization: Basic {login}\r\n\r\n"
    with _process("mediamtx", "mediamtx.yml", cwd=folder):
        wait_for(lambda: _answers(port))
        with (
            _process(*encoder.split(), stdin=subprocess.PIPE, bufsize=0) as ffmpeg,
            ffmpeg.stdin,
            repeating(lambda: ffmpeg.stdin.write(picture().tobytes())),
        ):
            wait_for(lambda: b" 200 " in _answers(port, describe.encode()), 30)
            yield address
