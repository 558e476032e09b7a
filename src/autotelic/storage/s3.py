"""Clients of S3, set up from the environment of the process that uses them."""

import os
import re
import socket
from functools import cache

from obstore.exceptions import BaseError
from obstore.store import S3Store

from autotelic.errors import InputError, RunError

URL = re.compile(r"s3://[\w.-]+(/[^@?#]*)?", re.A)
_SILENCE = 20  # Seconds of it, after which a request is given up.
_KEYS = "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"
# Each of these says where to get a login. With none, the client would ask a metadata address.
_LOGINS = (
    _KEYS,
    ("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI",),
    ("AWS_METADATA_ENDPOINT",),
)
_ENDPOINTS = "AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT"
_ENDPOINT = re.compile(r"https?://([\w.-]+|\[[\da-fA-F:.]+\])(:\d{1,5})?(/[\w./-]*)?", re.A)


class Unreachable(RunError):
    """The store did not answer, or refused."""

    @classmethod
    def at(cls, url: object, error: Exception) -> "Unreachable":
        return cls(f"{url} can't be reached: {_reason(error)}")


def client(url: str, upload: float = 0) -> S3Store:
    """Return a client that tries each request once. Making one contacts nothing.

    Args:
        upload: The seconds that sending may take, all of which a client counts as silence.
    """
    variables = frozenset((name, os.environ[name]) for name in os.environ if name[:4] == "AWS_")
    return _client(url, _SILENCE * (1 + upload // _SILENCE), variables)


@cache
def _client(url: str, silence: float, variables: object) -> S3Store:
    """The `variables` are given only so that other ones make another client."""
    given = {name for name, value in os.environ.items() if re.fullmatch(r"[!-~]+", value)}
    logins = [_KEYS] if os.environ.keys() & _KEYS else _LOGINS
    if not any(given.issuperset(names) for names in logins):
        raise InputError(
            f"{url} needs the variables {' and '.join(_KEYS)}, with no spaces, "
            f"on host {socket.gethostname()}"
        )
    for name in _ENDPOINTS:
        if name in os.environ and not _ENDPOINT.fullmatch(os.environ[name]):
            raise InputError(f"{name} must be http://HOST:PORT or https://HOST, with no login")
    try:
        return S3Store.from_url(
            url,
            client_options={
                "allow_http": True,
                "connect_timeout": "3s",
                "read_timeout": f"{round(1000 * silence)}ms",
                "timeout": "24h",
            },
            retry_config={"max_retries": 0},
        )
    except (BaseError, ValueError) as error:
        raise InputError(f"{url} can't be used: {_reason(error)}") from None


def _reason(error: Exception) -> str:
    """A server's own words may repeat the key, so they are left out."""
    return str(error).partition("\n")[0].partition("<")[0][:300].rstrip(": ")
