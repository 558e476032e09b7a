"""Runs of ten times the usual length, and more."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from autotelic import open_run
from benchmarks.measure import AUTOTELIC, cores, say, watch

_DISK = 400  # Megabytes, which is about a third of what the frames would take.
# The usual networks, with a quarter of the training and lives to match.
_BRISK = "population.cycle=640", "model.life.epochs=70", "agent.life.epochs=70"


def long_discovery(seed: int) -> None:
    used = {}
    for budget in (5000, 50_000):
        with TemporaryDirectory() as temp, cores(2):
            keys = f"budget={budget}", f"seed={seed}"
            used[budget] = usage = watch(Path(temp), AUTOTELIC, "run", "lenia", *keys)
        say(f"{budget:,} experiments, each", 1000 * usage.seconds / budget, "ms")
        say("  of CPU", 1000 * usage.seconds * usage.busy_cores / budget, "ms")
        say("  peak memory", usage.memory, "GB", most=4)
    say("cost of each, long over short", used[50_000].seconds / used[5000].seconds / 10, most=1.3)


def long_watch(seed: int) -> None:
    # Ray needs a short path for its own files.
    with TemporaryDirectory(prefix="", dir="/tmp") as temp, cores(2):
        run, disk, logs = Path(temp, "run"), [0], [0]

        def sample() -> None:
            disk.append(_bytes(run))
            logs.append(sum(map(_bytes, Path(temp).glob("ray-*/session_2*/logs"))))

        keys = "budget=100000", f"disk={_DISK}", f"seed={seed}", *_BRISK
        command = "env", f"TMPDIR={temp}", AUTOTELIC, "run", "camera", *keys, "--out", run
        usage = watch(Path(temp), *command, sample=sample)
        generations = open_run(run).commit.metrics["population/generation"] + 1
    # The last twentieth is left out, since it holds the making of the atlas.
    peaks = [part.max() for part in np.array_split(usage.memories, 20)[10:-1]]
    say("100,000 frames", usage.seconds, "s")
    say("generations", generations, least=3)
    say("peak memory", usage.memory, "GB")
    print("  by twentieths, from half way:", *(f"{peak:.2f}" for peak in peaks))
    say("its range over the second half", 100 * np.ptp(peaks) / min(peaks), "%", most=10)
    say("the most on disk", max(disk) / 1e6, "MB", most=_DISK)
    say("Ray's logs, half way", logs[len(logs) // 2] / 1e6, "MB")
    say("  at most", max(logs) / 1e6, "MB")


def _bytes(folder: Path) -> int:
    listing = subprocess.run(["du", "-sk", folder], capture_output=True, text=True).stdout
    return 1024 * int(listing.split()[0]) if listing else 0
