"""Machines for a real Ray, each with its own /tmp, in a network that has only loopback."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.servers import own_tmp, start
from tests.support import AUTOTELIC, ROOT, loopback_only, wait_for

TOKEN = "s3cret-of-the-cluster"
NODE = "--num-cpus=1", "--object-store-memory=100000000"
RAY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    # A head otherwise takes 20 s to believe that a node is dead.
    "RAY_health_check_initial_delay_ms": "0",
    "RAY_health_check_period_ms": "300",
    "RAY_worker_niceness": "0",  # Ray's own 15 starves them on a busy machine.
}


def play_apart(module, folder, *arguments):
    """Run a program that sees no process but its own, all of which end with it."""
    # A stock head asks cloud metadata addresses who it is unless it finds this file.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    environment = RAY | {
        "PATH": f"{Path(AUTOTELIC).parent}:{os.environ['PATH']}:/usr/sbin",
        "HOME": str(folder),
        "PYTHONPATH": f"{ROOT / 'src'}:{ROOT}",
        "PYTHONUNBUFFERED": "1",
        "OMP_NUM_THREADS": "1",
        "RAY_AUTH_TOKEN": TOKEN,
    }
    apart = "unshare", "--pid", "--fork", "--kill-child", "--mount-proc"
    reaping = "sh", "-c", '"$@"; exit', "sh"
    program = sys.executable, "-m", module, *arguments
    command = loopback_only(*apart, *own_tmp(folder), *reaping, *program)
    subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, check=True)


class Node:
    """A `ray start --block`, which can be killed and started again.

    With a folder that it `sees`, that is all it has of this machine's /tmp.
    """

    def __init__(self, stack, name, address, *options, sees=None):
        self.name, self.process = name, None
        self._stack = stack
        subprocess.run(["ip", "addr", "replace", f"{address}/32", "dev", "lo"], check=True)
        ray = "ray", "start", "--block", *NODE, f"--node-ip-address={address}", *options
        self._command = *(own_tmp(sees) if sees else ()), "env", "-C", "/", f"HOST={name}", *ray

    def start(self):
        self.process = start(self._stack, self.name, *self._command, start_new_session=True)
        return self

    def wait(self):
        log = Path(f"{self.name}.log")
        wait_for(lambda: "runtime started" in log.read_text() or self.process.poll(), 180)
        assert self.process.poll() is None, log.read_text()
        return self

    def kill(self):
        kill(self.process, *self.process.children(recursive=True))
        self.process.wait()

    def actors(self, *kinds):
        return actors(self.process.children(recursive=True), *kinds)


def actors(processes, *kinds):
    """Return those of these processes that are actors of such kinds, such as `Shard`."""
    found = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if " ".join(process.cmdline()).startswith(tuple(f"ray::{k}Actor" for k in kinds)):
                found.append(process)
    return found


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
