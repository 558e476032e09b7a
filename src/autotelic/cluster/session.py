"""A private Ray on this machine, or a connection to the user's own.

Ray reads its environment as it is imported, so nothing may import it before `connected` does.
"""

import logging
import os
import secrets
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from autotelic.errors import InputError, RunError

WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "NUMBA_NUM_THREADS": "1",
    # glibc otherwise gives each large tensor back to the system, and faults the next one in.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}
# A socket's path has at most 103 bytes on macOS and 107 on Linux, and Ray adds about 70.
_LONGEST_TEMP = 16
_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process, which may start Ray again.


def usable_cpus() -> int:
    """The CPUs that this process may use, which under a scheduler are not the whole machine."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_address(address: str) -> None:
    """Refuse at once an address that is not a Ray head; Ray would retry for minutes."""
    if address == "auto":
        return
    try:
        parts = urlsplit(f"//{address}")
        if not parts.port or parts.path or parts.username:
            raise ValueError
        with socket.create_connection((parts.hostname, parts.port), timeout=1) as connection:
            # A head speaks gRPC, so it answers HTTP/2's greeting with a frame of settings.
            if os.environ.get("RAY_USE_TLS", "0").lower() not in ("1", "true"):
                connection.sendall(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
                if connection.recv(4, socket.MSG_WAITALL)[3:] != b"\x04":
                    raise ConnectionError("something else does (a head's usual port is 6379)")
    except ValueError:
        raise InputError("--address must be HOST:PORT of a Ray head, or auto") from None
    except OSError as error:
        raise InputError(f"no Ray answers at --address {address}: {error}") from None


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Join the Ray at `address`, or start one that listens on loopback and contacts nobody."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_DISABLE_FAILURE_SIGNAL_HANDLER"] = "1"  # It prints a stack trace at SIGTERM.
    with _joined(address) if address else _local():
        yield


def _init(address: str, **options: Any) -> None:
    import ray

    with patch("ray._private.utils.set_sigterm_handler"):  # Ours stops at a commit.
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)
        except Exception as error:  # That is all that Ray raises when its start times out.
            doing = "start Ray" if address == "local" else f"join the Ray at {address}"
            raise RunError(f"could not {doing}: {error}") from None


@contextmanager
def _joined(address: str) -> Iterator[None]:
    import ray

    _init(address, runtime_env={"env_vars": WORKER_ENVIRONMENT})
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _local() -> Iterator[None]:
    os.environ |= WORKER_ENVIRONMENT | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps every listener on loopback, on Linux too.
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,  # Or Ray would write one to the home folder.
    }
    import ray
    from ray._private.node import Node

    base = tempfile.gettempdir()
    base = base if len(os.fsencode(base)) <= _LONGEST_TEMP else "/tmp"
    with tempfile.TemporaryDirectory(prefix="ray-", dir=base, ignore_cleanup_errors=True) as temp:
        try:
            # The API server asks cloud metadata addresses who it is, and no option stops that.
            # If Ray renames the method this raises, so an unguarded Ray is never started.
            with patch.object(Node, "start_api_server"):
                _init(
                    "local",
                    num_cpus=usable_cpus(),
                    include_dashboard=False,
                    object_store_memory=2**28,
                    _node_ip_address="127.0.0.1",
                    _temp_dir=temp,
                )
            yield
        finally:
            ray.shutdown()
