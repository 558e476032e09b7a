"""Each Ray here runs in a network that has only loopback."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from autotelic.cluster import session
from autotelic.errors import InputError
from tests.support import AUTOTELIC, SMALL, loopback_only

LOOPBACK = {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
BROWSE = """
import subprocess, sys, time, urllib.request
server = subprocess.Popen([sys.argv[1], "ui", "--port", "5077"])
try:
    for _ in range(300):
        try:
            api = "http://127.0.0.1:5077/api/2.0/mlflow/experiments/get-by-name"
            print(urllib.request.urlopen(api + "?experiment_name=lenia").read().decode())
            break
        except OSError:
            time.sleep(0.2)
finally:
    server.terminate()
    server.wait()
"""


def traced(folder, *command):
    """Run with an empty home and environment. Returns the output, and each call's address."""
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    home, log = folder / "home", folder / "trace"
    home.mkdir(exist_ok=True)
    calls = "trace=connect,bind,sendto,sendmsg,sendmmsg"
    strace = ["strace", "-f", "--seccomp-bpf", "-s0", "-e", calls, "-o", log]
    command = loopback_only(*strace, "env", "-i", f"HOME={home}", *command)
    out = subprocess.check_output(command, cwd=folder, text=True, timeout=240)
    assert not (home / ".ray").exists()
    pattern = r'(\w+)\(.*?sin6?_port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"'
    return out, set(re.findall(pattern, log.read_text()))


def test_a_local_run_and_its_ui_stay_on_loopback(tmp_path):
    for command, expected in [
        ([AUTOTELIC, "run", "lenia", *SMALL, "budget=100"], "Finished 100"),
        ([sys.executable, "-c", BROWSE, AUTOTELIC], '"name": "lenia"'),
    ]:
        out, addresses = traced(tmp_path, *command)
        assert expected in out
        assert {"bind", "connect"} <= {call for call, _, _ in addresses}
        assert not [entry for entry in addresses if entry[2] not in LOOPBACK or entry[1] == "53"]


def test_one_allowed_cpu_and_a_long_temporary_folder(tmp_path):
    long = tmp_path / ("scratch" * 20)
    long.mkdir()
    code = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
from autotelic.cluster.session import connected
with connected(None):
    import ray
    print(ray.get(ray.remote(lambda: ray.cluster_resources()["CPU"]).remote()))
    print(ray._private.worker._global_node.temp_dir)
"""
    command, environment = loopback_only(sys.executable, "-c", code), {"TMPDIR": str(long)}
    cpus, temp = subprocess.check_output(command, env=os.environ | environment, text=True).split()
    assert cpus == "1.0"
    assert len(temp) < 30
    assert not Path(temp).exists()


def test_only_the_folders_of_killed_runs_are_swept_away(monkeypatch):
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="") as base:
        monkeypatch.setattr(tempfile, "tempdir", base)
        for name in "ray-killed/autotelic.lock", "ray-other/session":
            Path(base, name).parent.mkdir()
            Path(base, name).touch()
        with session._scratch() as first, session._scratch() as second:
            assert set(os.listdir(base)) == {"ray-other", Path(first).name, Path(second).name}


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_with_no_ray_behind_it_is_refused(listening):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        if listening:
            unused.listen()
        with pytest.raises(InputError, match="no Ray answers"):
            session.check_address(f"127.0.0.1:{unused.getsockname()[1]}")
