"""A run beside a real MLflow server that is down, up, hung and back.

A test runs this in a network that has only loopback.
"""

import os
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import requests

from autotelic import open_run
from autotelic.report.follower import following
from autotelic.storage.folder import RunFolder
from tests.servers import start
from tests.support import run_here, tracked, wait_for

URI, RUN = "http://127.0.0.1:5055", Path("run").absolute()
os.environ |= {
    "MLFLOW_TRACKING_URI": URI,
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "2",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
}


def steps():
    with suppress(requests.RequestException):
        requests.get(f"{URI}/health", timeout=1)
        client, runs = tracked(Path.cwd())
        for run in runs:
            points = client.get_metric_history(run.info.run_id, "speed/rows_per_second")
            return sorted(point.step for point in points)
    return None


def learn(budget):
    run_here(RUN, f"budget={budget}", "round=20", "commit_every=20", recipe="arm")


def play(stack):
    learn(20)
    with following(RunFolder(RUN)):
        learn(60)
        wait_for(lambda: "MLflow is not up to date" in Path("said").read_text(), 180)
        options = "--port=5055", "--workers=1", "--backend-store-uri=sqlite:///server.db"
        server = start(stack, "mlflow", sys.executable, "-m", "mlflow", "server", *options)
        wait_for(lambda: time.sleep(0.5) or steps() == [20, 40, 60], 300)
        for process in (processes := server.children(recursive=True)):
            process.suspend()
        learn(100)
        time.sleep(4.5)  # One call times out.
        learn(140)
        for process in processes:
            process.resume()
    assert steps() == list(range(20, 141, 20)) == open_run(RUN).curves().steps.tolist()
    assert [run.info.status for run in tracked(Path.cwd())[1]] == ["FINISHED"]
    assert Path("said").read_text().count("MLflow is not up to date") == 1


if __name__ == "__main__":
    with ExitStack() as stack, open("said", "w") as said:
        os.dup2(said.fileno(), 2)
        play(stack)
