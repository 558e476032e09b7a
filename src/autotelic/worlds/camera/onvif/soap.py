"""ONVIF calls. Requests follow the schemas; replies often break them, and are read loosely."""

import math
import time
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import zeep
from lxml import etree
from zeep.wsse.username import UsernameToken

from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.onvif.link import Abandoned, Link, Unanswered
from autotelic.worlds.camera.onvif.refusal import LoginRefused

SERVICES = {
    "Device": ("devicemgmt.wsdl", "http://www.onvif.org/ver10/device/wsdl"),
    "Media": ("media.wsdl", "http://www.onvif.org/ver10/media/wsdl"),
    "PTZ": ("ptz.wsdl", "http://www.onvif.org/ver20/ptz/wsdl"),
}
_REFUSALS = ("authoriz", "authoris", "authentic", "security", "password")


class Revoked(Abandoned):
    """The login has ceased to work. Trying other ways would only lock the account."""


class Soap:
    """Signs and sends calls. `offset` is how many seconds the camera's clock is ahead, if known."""

    def __init__(self, link: Link) -> None:
        self.link = link
        self.addresses = {"Device": [f"http://{link.name}{link.path}"]}
        self.offset: float | None = None
        self.latency = 0.0
        self._signing: float | None = 0  # The offset to sign with. None leaves the login to HTTP.
        self._dated = 0.0  # The offset that the last HTTP Date header gave.
        self._admitted = False  # Whether the login was accepted for the profiles.

    def call(
        self,
        service: str,
        operation: str,
        *,
        timeout: float | None = None,
        urgent: bool = False,
        **arguments: Any,
    ) -> Element:
        """Return the reply's element, with no namespaces in its tags."""
        timeout = timeout or self.link.settings.timeout

        def attempt(address: str, signing: float | None) -> Element:
            return self._send(address, service, operation, arguments, signing, timeout, urgent)

        def logged_in(address: str) -> Element:
            with suppress(LoginRefused):
                return attempt(address, self._signing)
            # A good password is refused if the clock has jumped, or if only HTTP may carry it.
            tried = [self._signing]
            with suppress(Unanswered):
                self.read_clock(timeout, urgent)
            for signing in (self.offset or 0, self._dated, None, 0):
                if not any(_same(signing, other) for other in tried):
                    tried.append(signing)
                    with suppress(LoginRefused):
                        reply = attempt(address, signing)
                        self._signing = signing
                        return reply
            if self._admitted and not urgent:
                self._check_login(timeout)
            raise self._refusal(operation)

        errors = []
        for address in self.addresses[service]:
            try:
                reply = logged_in(address)
            except CameraError as error:
                errors.append(error)
            else:
                self.addresses[service] = [address]
                self._admitted |= operation == "GetProfiles"
                return reply
        raise next((error for error in errors if isinstance(error, LoginRefused)), errors[0])

    def synchronise(self, timeout: float) -> None:
        """Sign with the camera's own time from now on."""
        self._admitted = False
        self.read_clock(timeout)
        if self._signing is not None:
            self._signing = self.offset or 0

    def read_clock(self, timeout: float, urgent: bool = False) -> None:
        """Measure `offset`. Raises only `Unanswered`."""
        call = self.addresses["Device"][0], "Device", "GetSystemDateAndTime", dict[str, Any]()
        try:
            try:
                reply = self._send(*call, None, timeout, urgent)
            except Unanswered:
                raise
            except CameraError:
                reply = self._send(*call, self._dated, timeout, urgent)
            clock = every(reply, ".//UTCDateTime") or every(reply, ".//LocalDateTime")
            names = "Year", "Month", "Day", "Hour", "Minute", "Second"
            parts: list[Any] = [int(text(clock[0], f".//{name}")) for name in names]
            self.offset = datetime(*parts).replace(tzinfo=UTC).timestamp() + 0.5 - time.time()
        except Unanswered:
            raise
        except (CameraError, ValueError, IndexError, OverflowError):
            self.offset = self._dated or None

    def _check_login(self, timeout: float) -> None:
        """Tell a call that this user may not make from a login that no longer works."""
        call = self.addresses["Media"][0], "Media", "GetProfiles", dict[str, Any]()
        try:
            self._send(*call, self._signing, timeout, False)
        except LoginRefused as error:
            raise Revoked(str(error)) from None

    def _send(
        self,
        address: str,
        service: str,
        operation: str,
        arguments: dict[str, Any],
        signing: float | None,
        timeout: float,
        urgent: bool,
    ) -> Element:
        client, proxy = _schema(service)
        envelope = client.create_message(proxy, operation, **arguments)
        user, password = self.link.login
        if user and signing is not None:
            now = datetime.fromtimestamp(time.time() + signing, UTC)
            token = UsernameToken(user, password, use_digest=True, created=now, zulu_timestamp=True)
            token.apply(envelope, {})
        action = f'"{SERVICES[service][1]}/{operation}"'
        kind = f"application/soap+xml; charset=utf-8; action={action}"
        body = etree.tostring(envelope, encoding="utf-8", xml_declaration=True)
        headers, start = {"Content-Type": kind, "SOAPAction": action}, time.monotonic()
        reply = self.link.request(address, timeout, body, headers, urgent=urgent)
        self.latency = time.monotonic() - start
        with suppress(ValueError, OverflowError):
            self._dated = parsedate_to_datetime(reply.date).timestamp() + 0.5 - time.time()
        root = _parse(reply.body)
        faults = every(root, ".//Fault")
        fault = " ".join(word for found in faults for word in found.itertext())
        if reply.status in (401, 403) or any(word in fault.lower() for word in _REFUSALS):
            raise self._refusal(operation)
        if faults or reply.status >= 300:
            reason = text(root, ".//Reason/Text") or text(root, ".//faultstring") or fault
            reason = self.link.printable(reason) or f"HTTP {reply.status}"
            raise CameraError(f"{self.link.name} refused {operation} ({reason})")
        answers = every(root, f".//{operation}Response")
        if not answers and operation.startswith("Get"):
            raise CameraError(f"{self.link.name} gave no ONVIF reply to {operation}")
        return answers[0] if answers else root

    def _refusal(self, operation: str) -> LoginRefused:
        settings = self.link.settings
        variables = f"{settings.user_variable} and {settings.password_variable}"
        if not self.link.login[0]:
            return LoginRefused(f"{self.link.name} wants a login: set {variables}")
        return LoginRefused(
            f"{self.link.name} refused the user name or password for {operation}: check "
            f"{variables}, and that the camera has such an ONVIF user"
        )


def every(element: Element, path: str) -> list[Element]:
    """Return all elements at a path."""
    return element.findall(path)


def text(element: Element, path: str) -> str:
    """Return the text at a path, which is empty if there is none."""
    return (element.findtext(path) or "").strip()


def number(word: str | None) -> float:
    """Return a finite number, or NaN."""
    try:
        value = float((word or "").replace(",", "."))
    except ValueError:
        return math.nan
    return value if math.isfinite(value) else math.nan


def _same(one: float | None, other: float | None) -> bool:
    return one is other if one is None or other is None else abs(one - other) < 2


def _parse(body: bytes) -> Element:
    parser = etree.XMLParser(recover=True, resolve_entities=False)
    root = None
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(body.strip(), parser)
    if root is None:
        return Element("Nothing")
    for element in root.iter(etree.Element):
        with suppress(ValueError):
            element.tag = element.tag.rpartition("}")[2].rpartition(":")[2]
    return root


@cache
def _schema(service: str) -> tuple[zeep.Client, Any]:
    """Only onvif-zeep's schemas are used: importing it would reconfigure the root logger."""
    name, namespace = SERVICES[service]
    path = Path(str(distribution("onvif-zeep").locate_file(f"wsdl/{name}")))
    if not path.exists():
        raise CameraError(f"{path} is missing: install onvif-zeep into a virtual environment")
    client = zeep.Client(str(path))
    return client, client.create_service(f"{{{namespace}}}{service}Binding", "http://unused")
