"""Real servers, for tests that are programs of their own in a network that has only loopback."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from autotelic.storage.exchange import Exchange
from autotelic.storage.s3 import Unreachable
from tests.support import ROOT, loopback_only, wait_for

KEYS = {"AWS_ACCESS_KEY_ID": "site", "AWS_SECRET_ACCESS_KEY": "s3cret-of-the-store"}
SERVER = (
    "weed server -dir=weed -ip=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=100 "
    "-s3 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0 -s3.config=s3.json "
    "-filer.localSocket=filer.sock -s3.localSocket=s3.sock"
)


def play_alone(module, folder, *arguments, needs=()):
    """Run such a program in a folder, and return what it prints."""
    for program in needs:
        if not shutil.which(program):
            pytest.skip(f"needs {program} on the PATH: .ci/run installs it")
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "PYTHONPATH": str(ROOT)}
    command = loopback_only(sys.executable, "-m", module, *arguments)
    return subprocess.check_output(command, cwd=folder, env=environment | {"OMP_NUM_THREADS": "1"})


def own_tmp(*shared):
    """Return the start of a command whose /tmp is empty, but for these folders and the code."""
    kept = [path for path in (ROOT, Path(sys.prefix), *shared) if path.is_relative_to("/tmp")]
    kept = dict(enumerate(map(shlex.quote, map(str, kept)), 3))
    steps = [f"exec {n}<{path}" for n, path in kept.items()] + ["mount -t tmpfs none /tmp"]
    for n, path in kept.items():
        steps += [f"mkdir -p {path}", f"mount -c --rbind /proc/self/fd/{n} {path}", f"exec {n}<&-"]
    return "unshare", "-m", "sh", "-ec", "; ".join([*steps, 'exec "$@"']), "sh"


def start(stack, name, *command, **options):
    with open(f"{name}.log", "w") as log:
        process = psutil.Popen(command, stdout=log, stderr=log, **options)

    @stack.callback
    def kill():
        with suppress(psutil.NoSuchProcess):
            for member in [*process.children(recursive=True), process]:
                member.kill()

    return process


def start_store(stack, *tracer):
    login = dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))
    user = {"name": "site", "credentials": [login], "actions": ["Admin"]}
    Path("s3.json").write_text(json.dumps({"identities": [user]}))
    Path("weed").mkdir()
    os.environ |= KEYS | {"AWS_ENDPOINT_URL": "http://127.0.0.1:8333"}
    # It calls itself through sockets with fixed names in /tmp, so two at once would mix.
    return start(stack, "weed", *own_tmp(Path.cwd()), *tracer, *SERVER.split())


def make_bucket():
    """The first write by an administrator makes it."""

    def made():
        with suppress(Unreachable):
            Exchange("s3://models").put("ready", bytes(10_000))
            return True
        return False

    wait_for(made)
