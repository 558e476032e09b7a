"""Each way onto a cluster, and what can befall a run there. A test runs this apart.

The head is a machine of its own. It and the worker share one folder with this one, and a bucket.
"""

import json
import os
import random
import shutil
import signal
import sys
import time
from contextlib import ExitStack, chdir, suppress
from importlib import metadata
from pathlib import Path

import numpy as np
import psutil
import requests

from autotelic import open_run
from autotelic.storage.places import place
from benchmarks.kills import Ordeal, start_nodes
from tests.cluster import launcher
from tests.cluster.hosts import TOKEN, Node, kill
from tests.cluster.launcher import CLUSTER, HEAD, HERE, JOBS, ray
from tests.servers import KEYS, make_bucket, start_store
from tests.support import (
    ROOT,
    SMALL,
    Program,
    arrays,
    assert_same_history,
    rows_in,
    run_here,
    tracked,
    wait_for,
)

SHARED, HOME, PROJECT = (Path(name).absolute() for name in ("shared", "head", "project"))
PAUSE, URL = SHARED / "pause", "s3://models/runs/sent"
FILES = {
    "throws.py": f"""
import os, pathlib, time
import autotelic

@autotelic.world([(1, 10), (0.1, 1.5)])
def throw(params, rng):
    from physics.flight import landing

    if host := os.environ.get("HOST"):
        pathlib.Path("{SHARED}", "ran on " + host).touch()
        time.sleep(0.03)
        while os.path.exists("{PAUSE}"):
            time.sleep(0.1)
    return landing(*params) + rng.normal(0, 0.01, 2)
""",
    "physics/__init__.py": "",
    "physics/flight.py": """
import numpy as np

def landing(speed, angle):
    gravity = float(open("gravity.txt").read())
    return np.array([speed**2 * np.sin(2 * angle), (speed * np.sin(angle)) ** 2 / 2]) / gravity
""",
    "gravity.txt": "9.81",
    "my $goals; it's.csv": "5,1\n2,2\n",
}
STUDY = "world=throws:throw", "budget=300", "commit_every=20", "call.timeout=999"
STUDY += "test.goals=my $goals; it's.csv", "explorer.interest=uniform", "explorer.inverse=nearest"


def write_project(folder):
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def jobs():
    return requests.get(f"{JOBS}/api/jobs/", headers={"Authorization": f"Bearer {TOKEN}"}).json()


def advance(run, until=lambda: True):
    """Let the world answer until the next commit."""
    count = rows_in(run)
    PAUSE.unlink(missing_ok=True)
    wait_for(lambda: time.sleep(0.2) or (rows_in(run) > count and until()), 240)
    PAUSE.touch()


def ray_submit(unbroken):
    keys = "lenia", *(f"'{key}'" for key in SMALL), "shards=2"
    ray("submit", CLUSTER, ROOT / "scripts/submit.py", "--", *keys, "--out", SHARED / "ssh")
    assert_same_history(SHARED / "ssh", unbroken)
    assert [job["type"] for job in jobs()] == ["DRIVER"]
    assert (HOME / "asked").read_text().split() == ["start"]


def submit_while_a_node_comes_and_goes(worker):
    run, options = place(URL), ("--address", JOBS, "--include", "gravity.txt", "--out", URL)
    with Program(write_project(PROJECT)) as program:
        wrong = program("submit", "--resume", URL, *options[:2], RAY_AUTH_TOKEN="hunter2", expect=2)
        assert wrong == ("", f"autotelic: the Ray at {JOBS} refuses this RAY_AUTH_TOKEN\n")
        following = program.start("submit", *STUDY, *options, RAY_ADDRESS="http://127.0.0.1:9")
        advance(run)
        worker.start()
        wait_for((SHARED / "ran on worker").exists, 240)
        advance(run)
        worker.kill()
        advance(run)
        following.send_signal(signal.SIGINT)
        out, err = program.finish(following, 128 + signal.SIGINT)
    assert f"Stopped and saved at {rows_in(run)} " in err
    assert f"To carry on: autotelic submit --resume {URL} --address {JOBS}" in out
    assert not any("py_modules" in job["runtime_env"] for job in jobs())
    shutil.rmtree(PROJECT)
    return out + err


def resume_without_the_files(worker, local, *, send_package):
    run, own = place(URL), metadata.distribution("autotelic")
    (newer := Path("newer/autotelic-9.dist-info")).mkdir(parents=True)
    (newer / "METADATA").write_text(own.read_text("METADATA").replace(own.version, "9", 1))
    worker.start().wait()
    with Program(Path.cwd()) as program:
        path = f"{newer.parent}:" * send_package + os.environ["PYTHONPATH"]
        following = program.start("submit", "--resume", URL, "--address", JOBS, PYTHONPATH=path)
        advance(run)
        (learner,) = worker.actors("Learner")  # That node has the GPU.
        assert ("py_modules_files" in learner.environ()["PYTHONPATH"]) == send_package
        PAUSE.unlink()
        out, err = program.finish(following)
    worker.kill()
    assert (f"The cluster has Autotelic {own.version}." in err) == send_package
    stored = open_run(run)
    for name, values in arrays(local).items():
        np.testing.assert_array_equal(stored[name][:], values, name)
    assert stored.commit.metrics["test/error"] == open_run(local).commit.metrics["test/error"]
    return out + err


def plain_job_that_is_stopped(run):
    submit = "job", "submit", "--address", JOBS, "--no-wait", "--submission-id=plain"
    submit += "--runtime-env", ROOT / "examples/clusters/job.yaml"
    command = "autotelic", "run", *STUDY, "budget=100000", "--out", run
    ray(*submit, "--", *command, cwd=write_project(PROJECT))
    advance(run)
    ray("job", "stop", "--address", JOBS, "plain")
    assert (open_run(run).commit.status, open_run(run).killed) == ("stopped", False)
    shutil.rmtree(PROJECT)


def detached_job_that_loses_its_head(run):
    with Program(Path.cwd()) as program:
        name = program("submit", "--resume", run, "--address", JOBS, "--detach")[0].strip()
    advance(run)
    assert [job["submission_id"] for job in jobs() if job["status"] == "RUNNING"] == [name]
    for process in psutil.process_iter():
        with suppress(OSError):
            if os.readlink(f"/proc/{process.pid}/ns/net") != os.readlink("/proc/self/ns/net"):
                kill(process)
    wait_for(lambda: open_run(run).killed)
    PAUSE.unlink()


def play(stack, unbroken, send_package):
    SHARED.mkdir()
    with chdir(original := write_project(Path("original").absolute())):
        local = run_here(original / "run", *STUDY[1:], recipe=STUDY[0])
    launcher.boot(stack, HOME, SHARED)
    launcher.up(stack, HOME)
    ray_submit(unbroken)

    worker = Node(stack, "worker", HERE, f"--address={HEAD}:6379", "--num-gpus=1", sees=SHARED)
    with ExitStack() as store:
        start_store(store)
        make_bucket()
        told = submit_while_a_node_comes_and_goes(worker)
        told += resume_without_the_files(worker, local, send_package=send_package)
        told += json.dumps(jobs())
        told += str(
            [file.read_bytes() for file in place(URL).rglob("*") if "zarr" not in str(file)]
        )
    assert not any(secret in told for secret in (TOKEN, KEYS["AWS_SECRET_ACCESS_KEY"]))

    plain_job_that_is_stopped(run := SHARED / "jobs/plain")
    detached_job_that_loses_its_head(run)
    with Program(Path.cwd()) as program:
        assert "none runs on this machine" in program("resume", run, "--address=auto", expect=2)[1]

    ordeal, rng = Ordeal(stack, *start_nodes(stack, SHARED), run, STUDY), random.Random(0)
    ordeal.drive()
    for victim in "shard", "learner", "node":
        assert ordeal.strike(victim, rng, rushed=False)
    with chdir(original):
        assert not ordeal.differences()
    assert [found.info.status for found in tracked(run.parent)[1]] == ["KILLED"]


if __name__ == "__main__":
    with ExitStack() as stack:
        play(stack, Path(sys.argv[1]), "--send-package" in sys.argv)
