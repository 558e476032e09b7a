"""An ONVIF camera on loopback, with the quirks of real ones to switch on."""

import base64
import hashlib
import math
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import parse_http_list, parse_keqv_list

import cv2
import numpy as np
from lxml import etree

from tests.worlds.camera.onvif.mechanism import Mechanism, pattern, render

USER, PASSWORD = "watcher", "s3/c#r@e:t é"
LOGIN = {"AUTOTELIC_CAMERA_USER": USER, "AUTOTELIC_CAMERA_PASSWORD": PASSWORD}
KINDS = {"Absolute": "Position", "Relative": "Translation", "Continuous": "Velocity"}
ONVIF = "http://www.onvif.org"
SERVICES = {"Device": "ver10/device", "Media": "ver10/media", "PTZ": "ver20/ptz"}


class Fault(Exception):
    pass


class Served:
    """An HTTP server on loopback that can be switched off, and on again at the same port."""

    port, _server = 0, None

    def serve(self, handler):
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), handler)
        self._server.handle_error = lambda *_: None  # Clients hang up on calls that hang.
        self.port = self._server.server_port
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def switch_off(self):
        if self._server:
            self._server.shutdown()
            self._server.server_close()
            self._server = None

    @property
    def url(self):
        return f"onvif://127.0.0.1:{self.port}"

    def __enter__(self):
        self.switch_on()
        return self

    def __exit__(self, *_):
        self.switch_off()


@dataclass
class MockCamera(Served):
    """Every field may be changed while it runs. `calls` lists the operations that it accepted."""

    head: Mechanism = field(default_factory=Mechanism)
    scene: np.ndarray = field(default_factory=pattern)
    ways: tuple = tuple(KINDS)
    zoom: bool = True
    degrees: bool = False  # Positions are angles, with pan from 0 to 360.
    profiles: tuple = (("main", True),)  # Each token, and whether it has PTZ.
    home: bool = False
    presets: dict | None = None  # By token, a name and a position.
    clock: float = 0
    clock_signed: bool = False
    login: str = "token"  # Or "digest", for HTTP Digest alone.
    snapshot_login: str = "digest"
    advertised: str = ""  # HOST:PORT
    snapshot_address: str = ""
    stream_address: str = ""
    redirect: str = ""  # Where snapshots are sent on to.
    position: str = "true"  # Or "none", "zero", or "goal", which it gives while still on its way.
    move_status: str = ""  # A word that it sticks at.
    gain: float = 1  # Of relative pans and tilts.
    slip: float = 0  # The spread of each relative move's error, in generic units.
    one_speed: bool = False
    heeds_timeout: bool = False
    refuses: tuple = ()
    ignores: tuple = ()
    hangs: tuple = ()
    lag: float = 0
    frozen: bool = False
    spoil: object = None  # A function of a JPEG's bytes.
    calls: list = field(default_factory=list)
    requests: int = 0

    def __post_init__(self):
        self._rng, self._jpeg = np.random.default_rng(0), None

    def switch_on(self):
        self.serve(type("Handler", (_Handler,), {"camera": self}))

    def picture(self):
        return render(self.scene, self.head.pose(self.lag))

    def snapshot(self):
        if not (self.frozen and self._jpeg):
            self._jpeg = cv2.imencode(".jpg", self.picture()[..., ::-1])[1].tobytes()
        return self.spoil(self._jpeg) if self.spoil else self._jpeg

    def signed(self, envelope):
        user, digest, nonce, created = (
            envelope.findtext(f".//{{*}}{name}")
            for name in ("Username", "Password", "Nonce", "Created")
        )
        if user != USER:
            return False
        expected = hashlib.sha1(base64.b64decode(nonce) + (created + PASSWORD).encode()).digest()
        age = time.time() + self.clock - datetime.fromisoformat(created).timestamp()
        return base64.b64decode(digest) == expected and abs(age) < 5

    def answer(self, operation, request):
        if operation in self.hangs:
            time.sleep(20)
        if operation in self.refuses or not hasattr(self, operation):
            raise Fault("ter:ActionNotSupported")
        token = request.findtext("{*}ProfileToken")
        if token and "/ptz/" in request.tag and not dict(self.profiles).get(token):
            raise Fault("ter:NoPTZProfile")
        self.calls.append(operation)
        return "" if operation in self.ignores else getattr(self, operation)(request) or ""

    def _address(self, path):
        return f"http://{self.advertised or f'127.0.0.1:{self.port}'}/{path}"

    def GetSystemDateAndTime(self, _):
        now = datetime.fromtimestamp(time.time() + self.clock, UTC)
        clock = _tags(Hour=now.hour, Minute=now.minute, Second=now.second)
        date = _tags(Year=now.year, Month=now.month, Day=now.day)
        return _tags(SystemDateAndTime=_tags(UTCDateTime=_tags(Time=clock, Date=date)))

    def GetDeviceInformation(self, _):
        return _tags(Manufacturer="Mock", Model="Dome", FirmwareVersion="1.0")

    def GetServices(self, _):
        return "".join(
            _tags(Service=_tags(Namespace=f"{ONVIF}/{space}/wsdl", XAddr=self._address(name)))
            for name, space in SERVICES.items()
        )

    def GetCapabilities(self, _):
        found = {name: _tags(XAddr=self._address(name)) for name in SERVICES}
        return _tags(Capabilities=_tags(**found))

    def GetProfiles(self, _):
        video = '<VideoEncoderConfiguration token="video"/>'
        ptz = f'<PTZConfiguration token="ptz">{_tags(NodeToken="node")}</PTZConfiguration>'
        return "".join(
            f'<Profiles token="{token}">{_tags(Name=token.title())}{video}{ptz * moves}</Profiles>'
            for token, moves in self.profiles
        )

    def _spaces(self):
        spaces = {}
        for way in self.ways:
            kind, both = KINDS[way], _tags(Min=-1, Max=1)
            uri = f"{ONVIF}/ver10/tptz/PanTiltSpaces/{kind}GenericSpace"
            turn = _tags(URI=uri, XRange=both, YRange=both)
            if self.degrees and way == "Absolute":
                x, y = _tags(Min=0, Max=360), _tags(Min=-45, Max=45)
                turn = _tags(URI=f"{ONVIF}/SphericalPositionSpaceDegrees", XRange=x, YRange=y)
            spaces[f"{way}PanTilt{kind}Space"] = turn
            if self.zoom:
                x = _tags(Min=0, Max=1) if way == "Absolute" else both
                spaces[f"{way}Zoom{kind}Space"] = _tags(
                    URI=uri.replace("PanTilt", "Zoom"), XRange=x
                )
        return _tags(**spaces)

    def GetConfigurationOptions(self, _):
        return _tags(PTZConfigurationOptions=_tags(Spaces=self._spaces()))

    def GetNodes(self, _):
        node = _tags(
            SupportedPTZSpaces=self._spaces(),
            MaximumNumberOfPresets=8 * (self.presets is not None),
            HomeSupported=str(self.home).lower(),
        )
        return f'<PTZNode token="node">{node}</PTZNode>'

    def GetSnapshotUri(self, _):
        return _tags(MediaUri=_tags(Uri=self.snapshot_address or self._address("snapshot?n=1")))

    def GetStreamUri(self, _):
        if not self.stream_address:
            raise Fault("ter:ActionNotSupported")
        return _tags(MediaUri=_tags(Uri=self.stream_address))

    def GetStatus(self, _):
        known = {"goal": self.head.legs[-1][2], "zero": np.zeros(3)}
        x, y, zoom = known.get(self.position, self.head.position())
        x, y = (180 * x + 180, 45 * y) if self.degrees else (x, y)
        position = _tags(Position=f'<PanTilt x="{x}" y="{y}"/>' + f'<Zoom x="{zoom}"/>' * self.zoom)
        status = self.move_status or ("MOVING" if self.head.moving else "IDLE")
        moving = _tags(MoveStatus=_tags(PanTilt=status))
        return _tags(PTZStatus=position * (self.position != "none") + moving)

    def _vector(self, way, request, missing):
        turn, zoom = request.find(".//{*}PanTilt"), request.find(".//{*}Zoom")
        if way not in self.ways or (zoom is not None and not self.zoom):
            raise Fault("ter:SpaceNotSupported")
        vector = np.array(missing, float)
        if turn is not None:
            vector[:2] = float(turn.get("x")), float(turn.get("y"))
            if self.degrees and way == "Absolute":
                vector[:2] = vector[0] / 180 - 1, vector[1] / 45
        if zoom is not None:
            vector[2] = float(zoom.get("x"))
        if abs(vector).max() > 1:
            raise Fault("ter:InvalidPosition")
        return vector

    def AbsoluteMove(self, request):
        self.head.jump(self._vector("Absolute", request, self.head.position()))

    def RelativeMove(self, request):
        step = self._vector("Relative", request, np.zeros(3))
        slip = self.slip * self._rng.normal(size=3) * np.minimum(4 * abs(step), 1)
        self.head.jump(self.head.position() + step * [self.gain, self.gain, 1] + slip)

    def ContinuousMove(self, request):
        velocity = self._vector("Continuous", request, np.zeros(3))
        timeout = request.findtext("{*}Timeout")
        if timeout and "Timeout" in self.refuses:
            raise Fault("ter:TimeoutNotSupported")
        seconds = float(re.search(r"([\d.]+)S", timeout)[1]) if timeout else math.inf
        velocity = np.sign(velocity) if self.one_speed else velocity
        self.head.run(velocity, seconds if self.heeds_timeout else math.inf)

    def Stop(self, _):
        self.head.stop()

    def GotoHomePosition(self, _):
        self.head.jump(np.zeros(3))

    def GetPresets(self, _):
        return "".join(
            f'<Preset token="{token}">{_tags(Name=name)}</Preset>'
            for token, (name, _) in self.presets.items()
        )

    def SetPreset(self, request):
        token = request.findtext("{*}PresetToken") or str(len(self.presets) + 1)
        self.presets[token] = request.findtext("{*}PresetName"), self.head.position()
        return _tags(PresetToken=token)

    def GotoPreset(self, request):
        self.head.jump(self.presets[request.findtext("{*}PresetToken")][1])


def _tags(**contents):
    return "".join(f"<{tag}>{content}</{tag}>" for tag, content in contents.items())


def _md5(*parts):
    return hashlib.md5(":".join(parts).encode()).hexdigest()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def date_time_string(self, timestamp=None):
        return super().date_time_string(time.time() + self.camera.clock)

    def do_GET(self):
        camera = self.camera
        camera.requests += 1
        if camera.redirect and self.path != "/moved":
            self._send(302, Location=camera.redirect)
        elif camera.snapshot_address and f":{camera.port}/" not in camera.snapshot_address:
            self._send(404)
        elif self._admitted(camera.snapshot_login):
            self._send(200, camera.snapshot())

    def do_POST(self):
        camera = self.camera
        camera.requests += 1
        envelope = etree.fromstring(self.rfile.read(int(self.headers["Content-Length"])))
        request = envelope.find("{*}Body")[0]
        operation, has_token = etree.QName(request).localname, envelope.find(".//{*}Nonce")
        try:
            if (
                operation == "GetSystemDateAndTime"
                and has_token is None
                and not camera.clock_signed
            ):
                pass
            elif camera.login == "digest":
                if not self._admitted("digest"):
                    return
                if has_token is not None:
                    raise Fault("wsse:InvalidSecurity")
            elif not camera.signed(envelope):
                raise Fault("ter:NotAuthorized")
            if SERVICES.get(self.path[1:], SERVICES["Device"]) not in request.tag:
                raise Fault("ter:ActionNotSupported")
            status, body = 200, _tags(**{f"{operation}Response": camera.answer(operation, request)})
        except Fault as fault:
            code = _tags(Value="Sender", Subcode=_tags(Value=fault))
            # As some cameras do, it quotes the password where it should not.
            reason = _tags(Text=f"{fault} for {USER}:{PASSWORD}")
            status, body = 400, _tags(Fault=_tags(Code=code, Reason=reason))
        start = '<Envelope xmlns="http://www.w3.org/2003/05/soap-envelope">'
        self._send(status, f"{start}{_tags(Body=body)}</Envelope>".encode())

    def _admitted(self, scheme):
        kind, _, given = self.headers.get("Authorization", "").partition(" ")
        if kind.lower() == scheme == "basic":
            if base64.b64decode(given) == f"{USER}:{PASSWORD}".encode():
                return True
        elif kind.lower() == scheme:
            said = parse_keqv_list(parse_http_list(given))
            secret, target = _md5(USER, "mock", PASSWORD), _md5(self.command, self.path)
            if said["response"] == _md5(secret, "1a", said["nc"], said["cnonce"], "auth", target):
                return True
        extra = ', nonce="1a", qop="auth"' * (scheme == "digest")
        self._send(401, **{"WWW-Authenticate": f'{scheme.title()} realm="mock"{extra}'})
        return False

    def _send(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
