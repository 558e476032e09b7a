"""Three sites, each in a network namespace, whose one wire leads to SeaweedFS in this one.

A test runs this in a network that has only loopback. It prints what it counted, as JSON.
"""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from autotelic.storage import journal
from autotelic.storage.exchange import Exchange
from tests.servers import make_bucket, start, start_store
from tests.support import AUTOTELIC, TINY, rows_in, wait_for

URL, NAMES = "s3://models/valley", ("east", "south", "west")
SITE = """
import pathlib, sys, time
from autotelic.storage import s3
from tests.servers import make_bucket, start, start_store
from tests.support import run_here
s3._SILENCE = 4
path, *keys = sys.argv[1:]
run_here(pathlib.Path(path), *keys, recipe="camera", progress=lambda _: time.sleep(0.3))
"""
SETTINGS = *TINY, "budget=forever", "frame=64", "population.size=1", "population.cycle=20"
SETTINGS += "policy=patrol", "detector=model", "model.life.epochs=9999", "federation.poll=1"


def ip(command):
    return subprocess.check_output(["ip", *command.split()])


def start_site(stack, name, *command):
    """Run a command in a namespace of its own, at the far end of the wire `name`."""
    net = f"10.0.{NAMES.index(name)}"
    wiring = f'read _; ip addr add {net}.2/24 dev wire; ip link set wire up; exec "$@"'
    environment = os.environ | {"AWS_ENDPOINT_URL": f"http://{net}.1:8333"}
    inside = "unshare", "-n", "sh", "-c", wiring, "sh"
    site = start(stack, name, *inside, *command, stdin=subprocess.PIPE, env=environment)
    wait_for(lambda: os.readlink(f"/proc/{site.pid}/ns/net") != os.readlink("/proc/self/ns/net"))
    ip(f"link add {name} up type veth peer name wire netns {site.pid}")
    ip(f"addr add {net}.1/24 dev {name}")
    site.stdin.close()
    return site


def carried(name):
    """Return the bytes that a site's wire has carried from it, and to it."""
    counts = json.loads(ip(f"-json -stats link show {name}"))[0]["stats64"]
    return counts["rx"]["bytes"], counts["tx"]["bytes"]


def count(name, step):
    return sum(line["step"] == step for line in journal.read(Path(name, "lineage.jsonl")))


def wait_for_more(measure, more=1):
    wanted = measure() + more
    wait_for(lambda: measure() >= wanted, 180)


def log(name):
    return Path(f"{name}.log").read_text()


def play(stack):
    trace = "strace -f --seccomp-bpf -s0 -e trace=connect,sendto,sendmsg,sendmmsg -o weed.trace"
    start_store(stack, *trace.split())
    start(stack, "coordinator", AUTOTELIC, "federate", URL)
    for seed, name in enumerate(NAMES):
        keys = *SETTINGS, f"seed={seed}", f"federation.url={URL}"
        start_site(stack, name, sys.executable, "-c", SITE, name, *keys)
    make_bucket()
    wait_for(lambda: any(line.count("%") == 3 for line in log("coordinator").splitlines()), 300)

    said = len(log("west"))
    ip("link set west down")
    wait_for(lambda: "Watching alone" in log("west")[said:])
    wait_for_more(lambda: count("west", "train_model"), 2)
    merges, wire = count("west", "merge"), carried("west")
    wait_for_more(lambda: len(list(journal.read(Path("west/alerts.jsonl")))))
    for name in ("east", "south"):
        wait_for_more(lambda name=name: count(name, "merge"))
    assert (count("west", "merge"), carried("west")) == (merges, wire)

    ip("link set west up")
    wait_for(lambda: "The federation is back" in log("west")[said:])
    wait_for(lambda: count("west", "merge") > merges)
    wait_for(lambda: int(re.findall(r"west-\w+ (\d+)%", log("coordinator"))[-1]) > 15)

    store = Exchange(URL)
    paths = [*store.versions("sites"), *store.versions("merged")]
    sent = {name: (carried(name)[0], rows_in(Path(name))) for name in NAMES}
    # A model leaves a moment before its line is written.
    wait_for(lambda: all(rows_in(Path(name)) > sent[name][1] for name in NAMES))
    counted = {name: [*sent[name], count(name, "train_model")] for name in NAMES}
    print(json.dumps([{path: len(store.get(path)) for path in paths}, counted]))


if __name__ == "__main__":
    with ExitStack() as stack:
        play(stack)
