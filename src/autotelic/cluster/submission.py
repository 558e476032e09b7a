"""A command of ours as a job, through Ray's Jobs API."""

import asyncio
import json
import logging
import os
import re
import shlex
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from autotelic.cluster import arrival, inputs
from autotelic.errors import InputError, RunError

_PROGRAM = "autotelic_job.py"
_ADDRESSES = "RAY_API_SERVER_ADDRESS", "RAY_ADDRESS"  # Ray's client prefers them to its argument.
_ANSWER, _POLL = 3, 0.2  # Seconds.
# Ray's own 3 s are enough for the commit, and these let MLflow catch up too.
_ENVIRONMENT = {"RAY_JOB_STOP_WAIT_TIME_S": "30"}


def jobs_address(given: str | None) -> str:
    """Return the URL of the Jobs API that `--address`, or else Ray's variables, name."""
    known = (os.environ.get(name, "") for name in _ADDRESSES)
    address = given or next((url for url in known if url.startswith(("http://", "https://"))), "")
    with suppress(ValueError):
        url = urlsplit(address if "://" in address else f"http://{address}")
        plain = "@" not in address and not url.query and not url.fragment and url.port != 0
        if plain and url.scheme in ("http", "https") and (url.port or "://" in address):
            return url.geturl().rstrip("/")
    raise InputError(
        "--address must be the URL of a Ray dashboard, such as http://127.0.0.1:8265, with no "
        "login: a token goes in RAY_AUTH_TOKEN"
    )


class Jobs:
    """The Jobs API at an address.

    Raises:
        InputError: It is not there, or it refuses the token.
    """

    def __init__(self, address: str) -> None:
        self.address = address
        if not re.fullmatch(r"\s*[!-~]*\s*", os.environ.get("RAY_AUTH_TOKEN", "")):
            raise InputError("RAY_AUTH_TOKEN must be ASCII, with no spaces within it")
        # A cluster that has no token refuses a client that sends one.
        os.environ["RAY_AUTH_MODE"] = "token" if _wants_token(address) else "disabled"
        for name in _ADDRESSES:
            os.environ.pop(name, None)
        from ray.exceptions import AuthenticationError
        from ray.job_submission import JobSubmissionClient

        logging.getLogger("ray").handlers.clear()
        logging.getLogger("ray").addHandler(logging.NullHandler())
        with self._asking():
            try:
                self._client = JobSubmissionClient(address)
            except AuthenticationError:
                fault = "refuses this" if os.environ.get("RAY_AUTH_TOKEN") else "needs its token in"
                raise InputError(f"the Ray at {address} {fault} RAY_AUTH_TOKEN") from None

    def start(self, arguments: Sequence[str], files: inputs.Files, *, package: bool) -> str:
        """Start `autotelic ARGUMENTS` among these files, and return the job's id.

        With `package`, this Autotelic is sent, and takes the place of any that the cluster has.
        """
        own = metadata.distribution("autotelic")
        wanted = {"version": own.version, "requirements": own.requires, "sent": package}
        with tempfile.TemporaryDirectory() as temp:
            (note := Path(temp, arrival.WANTED)).write_text(json.dumps(wanted))
            files = {**files, _PROGRAM: Path(arrival.__file__), note.name: note}
            (folder := Path(temp, "job.zip")).write_bytes(inputs.archive(files))
            environment: dict[str, Any] = {"working_dir": str(folder), "env_vars": _ENVIRONMENT}
            if package:
                environment["py_modules"] = [str(Path(__file__).parents[1])]
                environment["excludes"] = ["*.pyc"]  # Compiled kernels go too.
            command = shlex.join(["exec", "python3", _PROGRAM, "--find-python", *arguments])
            with self._asking():
                return self._client.submit_job(entrypoint=command, runtime_env=environment)

    def follow(self, job: str, show: Callable[[str], None], enough: Callable[[], bool]) -> None:
        """Show a job's log as it comes, until the job ends or there is `enough`."""

        async def read() -> None:
            async for text in self._client.tail_job_logs(job):
                show(text)

        async def watch() -> None:
            reading = asyncio.create_task(read())
            while not enough():
                if (await asyncio.wait([reading], timeout=_POLL))[0]:
                    reading.result()
                    break

        with self._asking():
            asyncio.run(watch())

    def stop(self, job: str) -> None:
        """Ask a job to stop at a commit."""
        with self._asking():
            self._client.stop_job(job)

    def result(self, job: str) -> int | None:
        """Return a job's exit code as a shell would, or None while it goes on."""
        with self._asking():
            found = self._client.get_job_info(job)
        if found.status != "FAILED":
            return {"SUCCEEDED": 0, "STOPPED": 143}.get(found.status.value)
        if not (code := found.driver_exit_code):
            raise RunError(f"Ray could not run the job {job}: {found.message}")
        return int(code if code > 0 else 128 - code)

    @contextmanager
    def _asking(self) -> Iterator[None]:
        from aiohttp import ClientError

        try:
            yield
        except (OSError, ClientError) as error:  # Their text can hold a request's headers.
            raise RunError(f"lost the Ray at {self.address} ({type(error).__name__})") from None
        except RuntimeError as error:
            last = str(error).strip(".\n").splitlines()[-1]
            raise RunError(f"the Ray at {self.address} failed: {last}") from None


def _wants_token(address: str) -> bool:
    """Ask without Ray's client, which takes long to import and would wait for ever."""
    try:
        answer = requests.get(f"{address}/api/version", timeout=_ANSWER)
        if answer.status_code == 401 or "ray_version" in answer.text:
            return answer.status_code == 401
        reason = f"something else does, with status {answer.status_code}"
    except requests.Timeout:
        reason = f"nothing came in {_ANSWER} s"
    except requests.exceptions.SSLError:
        reason = "TLS failed, or its certificate is not trusted"
    except (requests.RequestException, ValueError):
        reason = "the connection failed"
    raise InputError(
        f"no Ray dashboard answers at --address {address}: {reason}. Its usual port is 8265, "
        "on the head's own loopback"
    )
