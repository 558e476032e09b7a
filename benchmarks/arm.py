"""Babbling on the arms: error beside Explauto's methods, and speed beside pyribs."""

import csv
import time
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context

import numpy as np

from autotelic import Explorer, config
from autotelic.worlds.arm import Arm
from benchmarks.measure import DATA, cores, fastest, say

LONG_ARMS = ("high_dimensional", "high_dim_high_s_range")
EXPLAUTO = {
    "motor": "motor_babbling+nearest_neighbor",
    "random": "goal_random+nearest_neighbor",
    "grid": "goal_discretized_progress+nearest_neighbor",
    "tree": "goal_tree+nearest_neighbor",
    "weighted": "goal_random+WNN",
}


@cache
def _goals(arm: str) -> np.ndarray:
    if arm in LONG_ARMS and (DATA / "arm" / "goals.csv").exists():
        return np.loadtxt(DATA / "arm" / "goals.csv", delimiter=",", skiprows=1)
    return Arm(arm).test_goals()


def _explorer(arm: Arm, preset: str, seed: int) -> Explorer:
    return Explorer(arm, config.load("arm", [f"preset={preset}"]).explorer, seed=seed)


def _play(explorer: Explorer, arm: Arm, steps: int, batch: int = 1) -> None:
    for _ in range(steps // batch):
        params = explorer.ask(batch)
        explorer.tell(params, arm.run(params))


def _curve(name: str, preset: str, at: list[int], seed: int) -> list[float]:
    arm, goals, found = Arm(name, seed=seed), _goals(name), []
    explorer = _explorer(arm, preset, seed)
    for steps in at:
        _play(explorer, arm, steps - len(explorer))
        found.append(np.linalg.norm(arm.truth(explorer.reach(goals)) - goals, axis=1).mean())
    return found


def _curves(pool, name: str, preset: str, at: list[int], seed: int) -> np.ndarray:
    """Return the error, with the noise off in the test, for 10 seeds by each step in `at`."""
    seeds = range(10 * seed, 10 * seed + 10)
    return np.array(list(pool.map(partial(_curve, name, preset, at), seeds)))


def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(2, get_context("spawn"))


def baselines(seed: int) -> None:
    if not (DATA / "arm" / "baselines.csv").exists():
        print("  This needs Explauto's results, in the folder that AUTOTELIC_DATA names.")
        return
    with (DATA / "arm" / "baselines.csv").open() as file:
        table = [row for row in csv.DictReader(file) if row["test_goals"] == "200"]
    gaps = []
    with _pool() as pool:
        for name in LONG_ARMS:
            for preset, method in EXPLAUTO.items():
                rows = [row for row in table if (row["config"], row["method"]) == (name, method)]
                if not rows:
                    continue
                ours = _curves(pool, name, preset, [int(row["steps"]) for row in rows], seed)
                theirs, sd, seeds = (
                    np.array([float(row[key]) for row in rows])
                    for key in ("error_noiseless", "error_noiseless_sd", "seeds")
                )
                noise = np.sqrt(ours.var(axis=0, ddof=1) / len(ours) + sd**2 / seeds)
                gaps += list(abs(ours.mean(axis=0) - theirs) / noise)
                pairs = "  ".join(
                    f"{a:.3f}/{b:.3f}" for a, b in zip(ours.mean(0), theirs, strict=True)
                )
                print(f"  {name:<23}{preset:<9}ours/Explauto's  {pairs}", flush=True)
    say(
        f"gap in standard errors: root mean square of {len(gaps)}",
        np.sqrt(np.mean(np.square(gaps))),
    )
    say("largest", max(gaps))


def errors(seed: int) -> None:
    with _pool() as pool:
        for name in LONG_ARMS:
            mean = _curves(pool, name, "default", [1000, 10_000, 100_000], seed).mean(axis=0)
            for steps, error, most in zip((1, 10, 100), mean, (0.040, 0.014, mean[1]), strict=True):
                say(f"{name}, {steps},000 steps", error, most=most)
        for name in ("low_dimensional", "mid_dimensional"):
            at = [100, 1000, 10_000]
            means = {p: _curves(pool, name, p, at, seed).mean(axis=0) for p in EXPLAUTO}
            ours = _curves(pool, name, "default", at, seed).mean(axis=0)
            for i, steps in enumerate(at):
                best = min(means, key=lambda preset, i=i: means[preset][i])
                say(f"{name}, {steps:,} steps, against {best}", ours[i], most=means[best][i])


def _map_elites(arm: Arm, steps: int, seed: int) -> None:
    from ribs.archives import GridArchive
    from ribs.emitters import GaussianEmitter
    from ribs.schedulers import Scheduler

    joints, limit = len(arm.bounds), arm.bounds[0, 1]
    ranges = arm.schema.outcome_bounds.tolist()
    archive = GridArchive(solution_dim=joints, dims=(100, 100), ranges=ranges, seed=seed)
    emitter = GaussianEmitter(
        archive,
        sigma=0.2 * limit,
        x0=np.zeros(joints),
        bounds=arm.bounds.tolist(),
        batch_size=50,
        seed=seed,
    )
    scheduler, objective = Scheduler(archive, [emitter]), np.zeros(50)
    for _ in range(steps // 50):
        scheduler.tell(objective, arm.run(scheduler.ask()))


def steps(seed: int) -> None:
    """Each rate includes the arm, and covers the first 10,000 steps."""
    with cores(1):
        for name in LONG_ARMS:
            arm = Arm(name, seed=seed)

            def rate(preset: str, batch: int, arm: Arm = arm) -> float:
                settings = config.load("arm", [f"preset={preset}"]).explorer
                return 1e4 / fastest(
                    lambda: _play(Explorer(arm, settings, seed=seed), arm, 10_000, batch), 5
                )

            print(f"  {name}")
            for preset in ("random", "default"):
                say(f"preset={preset}, one at a time", rate(preset, 1), "/s", least=30_000)
            for preset in ("grid", "tree"):
                say(f"preset={preset}, one at a time", rate(preset, 1), "/s")
            theirs, ours = (
                1e4 / fastest(partial(_map_elites, arm, 10_000, seed), 5),
                rate("random", 50),
            )
            say("pyribs' MAP-Elites, batches of 50", theirs, "/s")
            say("preset=random, batches of 50", ours, "/s")
            say("speed-up", ours / theirs, "x", least=2)
        for preset in ("random", "default", "tree"):
            explorer, costs = _explorer(arm, preset, seed), []
            for start in (7500, 997_500):
                _play(explorer, arm, start - len(explorer))
                began = time.perf_counter()
                _play(explorer, arm, 5000)
                costs.append(time.perf_counter() - began)
            say(
                f"preset={preset}, a step at 1,000,000 over 10,000",
                costs[1] / costs[0],
                "x",
                most=3,
            )
