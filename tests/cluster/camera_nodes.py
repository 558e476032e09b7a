"""Cameras on the nodes of a real Ray. A test runs this in a network that has only loopback."""

import os
import signal
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from autotelic import open_run
from tests.cluster import hosts
from tests.support import AUTOTELIC, TINY, rows_in, wait_for
from tests.worlds.camera.onvif.mock import LOGIN, PASSWORD, USER, MockCamera

RUN, ADDRESS = Path("run"), "10.0.0.1:6391"
SETTINGS = """
recipe = "camera"
commit_seconds = 1
[camera]
moves_per_minute = 120
tilt = [0, 0]
onvif.lag = 0
[cameras.near]
source = "{near}"
[cameras.north]
source = "{north}"
node = "camera:north"
onvif = {{ user_variable = "NORTH_USER", password_variable = "NORTH_PASSWORD" }}
[cameras.late]
source = "{late}"
node = "camera:late"
"""
NORTH = {"NORTH_USER": USER, "NORTH_PASSWORD": PASSWORD}


def kill(process):
    with suppress(psutil.NoSuchProcess):
        for member in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def start_node(stack, host, *options, **environment):
    subprocess.run(["ip", "addr", "replace", f"{host}/32", "dev", "lo"], check=True)
    options += (f"--node-ip-address={host}",)
    command = ["ray", "start", "--block", "--num-cpus=1", "--object-store-memory=100000000"]
    node = psutil.Popen(
        [*command, *options], env=os.environ | environment, stdout=subprocess.PIPE, text=True
    )
    stack.callback(kill, node)
    return node


def started(node):
    assert any("Ray runtime started" in line for line in node.stdout)
    return node


def frames(camera):
    extents = open_run(RUN).commit.extents if rows_in(RUN) else {}
    return extents.get(f"cameras/{camera}", {"rows": 0})["rows"]


def wait_for_more(camera, count):
    wanted = frames(camera) + count
    wait_for(lambda: frames(camera) >= wanted, 180)


def actors(node):
    """Return how many cameras and keepers it hosts."""
    processes = node.children(recursive=True)
    return [len(hosts.actors(processes, kind)) for kind in ("Camera", "Keeper")]


def play(stack):
    near, north, late = (stack.enter_context(MockCamera()) for _ in range(3))
    Path("site.toml").write_text(SETTINGS.format(near=near.url, north=north.url, late=late.url))
    temp = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
    options = "--head", "--port=6391", "--include-dashboard=false", f"--temp-dir={temp}"
    head, join = started(start_node(stack, "10.0.0.1", *options, **LOGIN)), f"--address={ADDRESS}"
    node = started(start_node(stack, "10.0.0.2", join, '--resources={"camera:north": 1}', **NORTH))

    keys = *TINY, "policy=patrol", "detector=model", "population.cycle=9999", "budget=forever"
    run = psutil.Popen([AUTOTELIC, "run", "site.toml", *keys, "--out", RUN, "--address", ADDRESS])
    stack.callback(kill, run)
    wait_for(lambda: frames("near") and frames("north"), 180)
    wait_for(lambda: actors(head) == [1, 2])
    assert actors(node) == [1, 0]
    assert not late.requests

    kill(node)
    wait_for_more("near", 4)
    both = '--resources={"camera:north": 1, "camera:late": 1}'
    started(start_node(stack, "10.0.0.2", join, both, **NORTH, **LOGIN))
    wait_for_more("north", 2)
    wait_for_more("late", 1)

    near.head.speed = 0.01  # Its next move takes half a minute or more.
    wait_for(lambda: near.head.legs[-1][3][0] == 0.01 and near.head.moving)
    committed = rows_in(RUN)
    run.send_signal(signal.SIGTERM)
    assert (status := run.wait()) == 128 + signal.SIGTERM, status
    assert not near.head.moving
    assert rows_in(RUN) >= committed


if __name__ == "__main__":
    with ExitStack() as stack:
        play(stack)
