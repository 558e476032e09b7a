"""How long a person waits for each command."""

import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from autotelic import open_run
from autotelic.worlds.arm import Arm
from benchmarks.measure import AUTOTELIC, ROOT, cores, fastest, say, watch


def commands(seed: int) -> None:
    with TemporaryDirectory() as temp, cores(2):

        def seconds(*arguments: object, status: int = 0) -> float:
            command = [AUTOTELIC, *map(str, arguments)]

            def call() -> None:
                assert subprocess.run(command, cwd=temp, capture_output=True).returncode == status

            return fastest(call, 2)

        say("scripts/run", watch(Path(temp), ROOT / "scripts" / "run").seconds, "s", most=60)
        (run,) = Path(temp, "runs").iterdir()
        say("--help", seconds("--help"), "s", most=0.3)
        say("an unknown key", seconds("run", "lenia", "budgt=1", status=2), "s", most=2)
        say("--out that holds a run", seconds("run", "lenia", "--out", run, status=2), "s", most=2)
        say("show", seconds("show", run), "s", most=1.5)
        say("report", seconds("report", run), "s")
        start_up = seconds("run", "arm", "budget=1", f"seed={seed}")
        say("run arm budget=1", start_up, "s")
        for arm in ("low_dimensional", "high_dim_high_s_range"):
            whole = seconds("run", "arm", "budget=10000", f"arm.preset={arm}", f"seed={seed}")
            say(f"10,000 steps of {arm}, beyond that", whole - start_up, "s", most=3)
        np.savetxt(Path(temp, "goals.csv"), Arm("high_dimensional").test_goals(), delimiter=",")
        say(
            "reach, 200 goals",
            seconds("reach", max(Path(temp, "runs").glob("arm-*")), "goals.csv"),
            "s",
            most=1.5,
        )


def first_rows(seed: int) -> None:
    """The first row has been made, and its checkpoint written, by the time of its metrics."""
    for recipe in ("lenia", "elementary", "life", "arm", "camera", "memory"):
        with TemporaryDirectory() as temp, cores(2):
            began, keys = time.time(), ("budget=1", f"seed={seed}", "--out", "run")
            watch(Path(temp), AUTOTELIC, "run", recipe, *keys)
            done = open_run(Path(temp, "run")).curves().times[0]
        say(f"{recipe}: its first row is done after", done - began, "s", most=8)
