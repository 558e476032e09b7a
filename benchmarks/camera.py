"""The curious camera against its baselines, over six photographs."""

import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean

import numpy as np

from autotelic import config, open_run
from autotelic.actors.alone import run_alone
from autotelic.cluster.session import WORKER_ENVIRONMENT
from autotelic.storage.folder import RunFolder
from autotelic.studies.catalogue import study_for
from benchmarks.measure import AUTOTELIC, DATA, cores, fastest, say, watch

PHOTOGRAPHS = sorted((DATA / "panoramas").glob("*.jpg"))
_COLUMNS = {
    "events/seen": "seen {:.1%}",
    "events/reported": "reported {:.1%}",
    "events/alerted": "alerted {:.1%}",
    "events/delay": "delay {:.1f}",
    "frames/false_alarms": "false {:.3%}",
    "frames/on_distractor": "distractor {:.1%}",
}


def run_in(path: Path, *keys: str) -> dict[str, float]:
    """Start or carry on a run in this process, and return its metrics."""
    study, folder = study_for(config.load("camera", keys)), RunFolder(path)
    with study.errands(folder):
        run_alone(study, folder)
    return open_run(path).commit.metrics


def pool() -> ProcessPoolExecutor:
    """Return processes that are set up as Ray's workers are."""
    os.environ.update(WORKER_ENVIRONMENT)
    return ProcessPoolExecutor(mp_context=get_context("spawn"))


def _run(keys: tuple[str, ...]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        return run_in(Path(folder), *keys)


@cache
def row(seed: int, *keys: str) -> dict[str, float]:
    """Print and return the mean of each measure, and the longest gap of all."""
    with pool() as workers:
        jobs = [(f"camera.source={path}", f"seed={seed}", *keys) for path in PHOTOGRAPHS]
        runs = list(workers.map(_run, jobs))
    means = {name: fmean(run[name] for run in runs) for name in _COLUMNS}
    means["gap"] = max(run["frames/longest_gap"] for run in runs)
    cells = ", ".join(form.format(means[name]) for name, form in _COLUMNS.items())
    each = " ".join(
        f"{100 * run['events/seen']:.0f}/{100 * run['events/reported']:.0f}" for run in runs
    )
    print(
        f"  {' '.join(keys) or 'default'}: {cells}, gap {means['gap']:.0f}; {each}",
        flush=True,
    )
    return means


def patrols(seed: int) -> None:
    curious, patrol = row(seed), row(seed, "policy=patrol")
    for measure in ("seen", "reported"):
        ratio = curious[f"events/{measure}"] / patrol[f"events/{measure}"]
        say(f"events {measure}, against a patrol", ratio, "x", least=2)
    say("false alarms in 1,000 frames", 1000 * curious["frames/false_alarms"], most=1)
    say("frames on the distractor", 100 * curious["frames/on_distractor"], "%", most=5)
    say("longest gap", curious["gap"], "frames", most=150)
    curious, patrol = (row(seed, "camera.events=even", *keys) for keys in ([], ["policy=patrol"]))
    say(
        "even events seen, against a patrol",
        curious["events/seen"] / patrol["events/seen"],
        "x",
        least=0.9,
    )


def controls(seed: int) -> None:
    for key in ("policy=random", "policy=scheduler", "preset=gradient"):
        row(seed, key)
    row(seed, "policy=scheduler", "camera.events=even")


def populations(seed: int) -> None:
    for size in (1, 4):
        row(seed, f"population.size={size}")


def wind(seed: int) -> None:
    """The scheduler gets the best of the thresholds that are no noisier, and of the next one up."""
    windy = "camera.wind=true"
    curious, best = row(seed, windy), 0.0
    for threshold in (40, 28, 20, 14, 10, 7, 5):
        scheduler = row(seed, windy, "policy=scheduler", f"threshold={threshold}")
        best = max(best, scheduler["events/reported"])
        if scheduler["frames/false_alarms"] > curious["frames/false_alarms"]:
            break
    say("reported, against the scheduler", curious["events/reported"] / best, "x", least=1)
    # An untrained head raises no alarm at all, so the second of these leaves it to the pixels.
    for keys in ([], ["detector=pixel", f"threshold={threshold}"]):
        ratio = (
            row(seed, windy, "preset=untrained", *keys)["events/reported"]
            / curious["events/reported"]
        )
        say(" ".join(["untrained networks' share of that", *keys[:1]]), ratio, most=0.99)


def frozen_encoder(seed: int) -> None:
    for keys in ([], ["model.rate=0"]):
        row(seed, "camera.wind=true", *keys)


def watching(seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder, cores(2):
        keys = f"camera.source={PHOTOGRAPHS[2]}", f"seed={seed}"
        usage = watch(Path(folder), AUTOTELIC, "run", "camera", *keys, "--out", "run")
        say("a default run on two cores", usage.seconds, "s", most=300)
        say("its peak memory", usage.memory, "GB")
        with cores(1), pool() as workers:
            workers.submit(_steps, Path(folder, "run")).result()


def _steps(path: Path) -> None:
    from autotelic.learners.curiosity.modelling import Modelling
    from autotelic.learners.curiosity.state import part
    from autotelic.learners.curiosity.usual import Example
    from autotelic.storage import checkpoints
    from autotelic.studies.watching.watcher import Briefing, Watcher

    run, random = open_run(path), np.random.default_rng(0)
    settings, files = config.restore(run.settings), run.folder.population
    model, agent = (
        part(checkpoints.read(max(files.glob(f"{kind}_*"))), "model") for kind in ("wm", "ag")
    )
    driver = {f"agent.{key}": agent[key] for key in agent} | model
    watcher = Watcher(settings, "camera")
    watcher.watch(1, Briefing({}, model, driver))
    seconds = fastest(lambda: [watcher.watch(1, Briefing()) for _ in range(200)], 3)
    say("a frame: rendering, scoring and deciding", 5 * seconds, "ms", most=50)
    examples = Example(**checkpoints.read(max(files.glob("examples-*"))))
    trainee = Modelling(settings.model, random, "cpu")
    seconds = fastest(lambda: trainee.epoch(examples, 10, random), 5)
    say(
        "training, for each frame and its usual view",
        1000 * seconds / len(examples.facts),
        "ms",
        most=20,
    )
