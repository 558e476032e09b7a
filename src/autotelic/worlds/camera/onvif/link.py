"""HTTP to one camera. Only this host is contacted, and every wait is bounded and can be ended."""

import logging
import os
import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from urllib.parse import quote, urljoin, urlsplit

import requests
from requests.auth import HTTPBasicAuth, HTTPDigestAuth

from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.onvif.settings import check_source
from autotelic.worlds.camera.settings import CameraSettings

_LARGEST_REPLY = 2**25
_THREAD = "camera request"
_PORTS = {"http": 80, "https": 443, "rtsp": 554, "rtsps": 322}

# urllib3 logs addresses, and some cameras put the password into those that they hand out.
for _name in ("urllib3.connection", "urllib3.connectionpool"):
    logging.getLogger(_name).addFilter(lambda record: record.threadName != _THREAD)


class Unanswered(CameraError):
    """No whole reply came. The camera may have acted on the request all the same."""


class Abandoned(Exception):
    """The camera is closed or gone. This is no `CameraError`, so that no fallback is tried."""


@dataclass(frozen=True)
class Reply:
    """What came back. `date` is the header of that name."""

    status: int
    body: bytes
    date: str


class Link:
    """The address that the user gave, and the login, read where the camera is used."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings = settings.onvif
        self.host, self.port, self.path = check_source(settings.source)
        self.name = f"{self.host}:{self.port}"
        self.closed = False
        self.inner_port: int | None = None

    @property
    def login(self) -> tuple[str, str]:
        """The user name and the password, each empty if it is not set."""
        names = self.settings.user_variable, self.settings.password_variable
        return os.environ.get(names[0], ""), os.environ.get(names[1], "")

    def pause(self, seconds: float) -> None:
        """Sleep, unless the camera is closed meanwhile."""
        end = time.monotonic() + seconds
        while not self.closed:
            if (left := end - time.monotonic()) <= 0:
                return
            time.sleep(min(left, 0.05))
        raise Abandoned(f"{self.name} has been closed")

    def printable(self, words: str) -> str:
        """Return a camera's own words as one short line, without the password."""
        if password := self.login[1]:
            words = words.replace(password, "***").replace(quote(password, safe=""), "***")
        return "".join(filter(str.isprintable, " ".join(words.split())))[:120]

    def addresses(self, advertised: str, port: int = 0) -> list[str]:
        """Return where on the user's host an advertised address may be, the likeliest first."""
        scheme, named, path = split(advertised)
        found = [f"http://{self.host}:{port or self.port}{path}"]
        if not port and named not in (self.port, self.inner_port) and scheme.startswith("http"):
            found.append(f"{scheme}://{self.host}:{named}{path}")
        return found

    def request(
        self,
        url: str,
        timeout: float,
        body: bytes | None = None,
        headers: dict[str, str] | None = None,
        *,
        urgent: bool = False,
    ) -> Reply:
        """GET, or POST a body. An `urgent` request goes out even after closing, or at exit."""
        outcome: Future[Reply | str] = Future()
        deadline = time.monotonic() + timeout
        silence = f"no reply within {timeout:.2g} s"

        def exchange() -> None:
            # Only words leave here: a library's error may quote the address or the login.
            try:
                outcome.set_result(self._exchange(url, deadline, body, headers))
            except Exception as error:
                outcome.set_result(silence if time.monotonic() >= deadline else _cause(error))

        if urgent:
            exchange()
        else:
            self.pause(0)
            # A socket's timeout bounds neither a name's look-up nor a reply that trickles.
            threading.Thread(target=exchange, name=_THREAD, daemon=True).start()
            while not wait([outcome], 0.05).done and time.monotonic() < deadline:
                if self.closed:
                    wait([outcome], 0.5)  # A move that is on its way must not overtake the stop.
                    self.pause(0)
        result = outcome.result() if outcome.done() else silence
        if isinstance(result, str):
            raise Unanswered(f"{self.name} does not answer ({result})")
        return result

    def _exchange(
        self, url: str, deadline: float, body: bytes | None, headers: dict[str, str] | None
    ) -> Reply:
        user, password = self.login
        digest, basic = HTTPDigestAuth(user, password), HTTPBasicAuth(*map(str.encode, self.login))
        with requests.Session() as session:
            session.trust_env = False  # No proxy, and no login from .netrc.
            session.auth = digest if user else None
            for _ in range(4):
                response = session.request(
                    "GET" if body is None else "POST",
                    url,
                    data=body,
                    headers=headers,
                    timeout=deadline - time.monotonic(),
                    allow_redirects=False,
                    stream=True,
                )
                with response:
                    content = _read(response, deadline)
                challenge = response.headers.get("WWW-Authenticate", "").lower()
                onward = urljoin(url, response.headers.get("Location", ""))
                if response.is_redirect and urlsplit(onward).hostname == self.host.strip("[]"):
                    scheme, port, path = split(onward)
                    url = f"{scheme}://{self.host}:{port}{path}"
                elif "basic" in challenge and not response.ok and session.auth is digest:
                    session.auth = basic
                else:
                    break
        return Reply(response.status_code, content, response.headers.get("Date", ""))


def split(advertised: str) -> tuple[str, int, str]:
    """Return the scheme, the port, and the path with its query. The host and any login are lost."""
    try:
        parts = urlsplit(advertised.split()[0])
        path = "/" + parts.path.removeprefix("/") + "?" * bool(parts.query) + parts.query
        return parts.scheme, parts.port or _PORTS.get(parts.scheme, 80), path
    except (ValueError, IndexError):
        pass
    raise CameraError("the camera gave an address that can't be read")


def _read(response: requests.Response, deadline: float) -> bytes:
    content = bytearray()
    for piece in response.iter_content(2**14):
        content += piece
        if len(content) > _LARGEST_REPLY or time.monotonic() > deadline:
            raise OverflowError
    return bytes(content)


def _cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return (getattr(error, "strerror", None) or "its reply is broken, or is not HTTP").lower()
