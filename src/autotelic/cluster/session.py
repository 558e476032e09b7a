"""A private Ray on this machine, or a connection to the user's own.

Ray reads its environment as it is imported, so nothing may import it before this module does.
"""

import fcntl
import logging
import os
import re
import secrets
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest.mock import DEFAULT, patch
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
_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # A call after its end would start a Ray that is not private.
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # It prints a stack trace at SIGTERM.
}
INPUTS_VARIABLE = "AUTOTELIC_INPUTS"  # Names a run in a bucket whose inputs each worker needs.
# A socket's path has at most 103 bytes on macOS and 107 on Linux, and Ray adds about 70.
_LONGEST_TEMP = 16
_IN_USE = "autotelic.lock"
_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process, which may start Ray again.


def usable_cpus() -> int:
    """The CPUs that this process may use, which under a scheduler are not the whole machine."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def chosen(given: str | None) -> str | None:
    """Return the Ray that `--address`, or else `RAY_ADDRESS`, names; None means a private one."""
    # A URL there is for Ray's job client, and no driver can join it.
    if re.fullmatch(r"https?://.*|local", os.environ.get("RAY_ADDRESS", "")):
        del os.environ["RAY_ADDRESS"]
    if (address := given or os.environ.get("RAY_ADDRESS") or "local") == "local":
        return None
    try:
        check_address(address)
    except InputError as error:
        if given:
            raise
        message = str(error).replace("--address", "RAY_ADDRESS")
        raise InputError(f"{message}. For a private Ray, add --address local") from None
    return address


def check_address(address: str) -> None:
    """Refuse at once an address that is not a Ray head; Ray would retry for minutes."""
    shown, address = address, _running_here() if address == "auto" else address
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
        raise InputError(f"no Ray answers at --address {shown}: {error}") from None


def _running_here() -> str:
    os.environ |= _QUIET
    from ray._private.services import get_ray_address_from_environment

    try:
        return str(get_ray_address_from_environment("auto", None))
    except ConnectionError:
        raise InputError("no Ray answers at --address auto: none runs on this machine") from None


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Join the Ray at `address`, or start one that listens on loopback and contacts nobody."""
    os.environ |= _QUIET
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

    os.environ["RAY_OVERRIDE_JOB_RUNTIME_ENV"] = "1"  # Or a job that sets the same variables fails.
    environment: dict[str, Any] = {"env_vars": dict(WORKER_ENVIRONMENT)}
    if run := os.environ.get(INPUTS_VARIABLE):
        environment["env_vars"][INPUTS_VARIABLE] = run
        environment["worker_process_setup_hook"] = "autotelic.cluster.inputs.fetch_for_worker"
    _init(address, runtime_env=environment)
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _scratch() -> Iterator[str]:
    """Make a folder for Ray, and delete those that killed runs left behind."""
    base = tempfile.gettempdir()
    base = base if len(os.fsencode(base)) <= _LONGEST_TEMP else "/tmp"
    for folder in Path(base).glob("ray-*"):
        with suppress(OSError):
            if folder.lstat().st_uid == os.getuid():
                with (folder / _IN_USE).open("r+") as lock:
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder, ignore_errors=True)
    with (
        tempfile.TemporaryDirectory(prefix="ray-", dir=base, ignore_cleanup_errors=True) as temp,
        Path(temp, "new").open("w") as lock,
    ):
        with suppress(OSError):  # Where there are no locks, it is never taken for abandoned.
            fcntl.flock(lock, fcntl.LOCK_EX)
            Path(lock.name).rename(Path(temp, _IN_USE))
        yield temp


@contextmanager
def _local() -> Iterator[None]:
    os.environ |= WORKER_ENVIRONMENT | {
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps every listener on loopback, on Linux too.
        "RAY_ROTATION_MAX_BYTES": str(2**24),  # Each log may otherwise grow to 3 GB.
        "RAY_ROTATION_BACKUP_COUNT": "1",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": _TOKEN,  # Or Ray would write one to the home folder.
    }
    import ray
    from ray._private.node import Node

    with _scratch() as temp:
        try:
            # The API server asks cloud metadata addresses who it is, and no option stops that.
            # If Ray renames the method this raises, so an unguarded Ray is never started.
            # The monitors would only scale a cluster and forward logs, at a second each to start.
            unwanted = "start_api_server", "start_monitor", "start_log_monitor"
            with patch.multiple(Node, **dict.fromkeys(unwanted, DEFAULT)):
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
