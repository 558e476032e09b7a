"""Kills at random moments, on a real Ray of a head and a worker node.

A seed fixes the victims and the pauses; what a run is doing just then is up to the machine.
"""

import random
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from autotelic import open_run
from benchmarks.measure import say
from tests.cluster.hosts import Node, kill, play_apart
from tests.servers import start
from tests.support import AUTOTELIC, SMALL, TINY, arrays, rows_in, run_here, wait_for

# Every actor of a camera run imports torch again after a loss, so it has the fewest.
KILLS = {
    "camera": {"driver": 4, "shard": 4, "learner": 4, "node": 4},
    "exploration": {"driver": 6, "shard": 24, "learner": 7, "node": 5},
    "memory": {"driver": 6, "shard": 24, "learner": 7, "node": 5},
}
_ACTORS = {"shard": ("Shard", "Camera"), "learner": ("Learner", "Keeper")}
_HEAD, _WORKER = "10.0.1.1", "10.0.1.2"
_PATIENCE = 240  # Seconds without a commit, after which a run is taken to hang.


def kills(seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        play_apart(__name__, Path(folder), str(seed))


def settings(study: str, folder: Path) -> tuple[str, ...]:
    """Return the recipe and keys of a study that commits about once a second."""
    if study == "exploration":
        return "lenia", *SMALL, "budget=1000000"
    if study == "camera":
        return "camera", *TINY, "budget=forever", "population.size=1", "camera.node=far"
    rng, lines = np.random.default_rng(0), ["file,caption"]
    (source := folder / "pictures").mkdir(exist_ok=True)
    for number in range(100):
        Image.fromarray(rng.random((12, 16)) < 0.5).save(source / f"{number}.png")
        lines += [f"{number}.png,{' '.join(f'w{n}' for n in x)}" for x in rng.zipf(2, (400, 6))]
    (source / "captions.csv").write_text("\n".join(dict.fromkeys(lines)))
    return "memory", f"memory.source={source}", "memory.width=16", "memory.height=12"


@dataclass
class Ordeal:
    """One run. It is resumed when its driver is killed, and may fail only for lack of a camera."""

    stack: ExitStack
    head: Node
    worker: Node
    path: Path
    keys: Sequence[str]
    seen: int = 0

    def drive(self) -> None:
        command = ("run", *self.keys, "--out", self.path)
        if (self.path / "config.toml").exists():
            command = ("resume", self.path)
        command = AUTOTELIC, *command, "--address=auto"
        self.driver = start(self.stack, "driver", *command, start_new_session=True)
        self._log = Path("driver.log").absolute()

    def until(self, condition: Callable[[], object]) -> bool:
        """Wait, and see that no committed row goes. Returns False if the run finished first."""

        def over() -> bool:
            time.sleep(0.1)
            ended, count = self.driver.poll(), rows_in(self.path)
            assert count >= self.seen, f"{self.seen} rows were committed, and {count} are left"
            if ended and "autotelic: no Ray node has" in self._log.read_text():
                self.worker.wait()  # It was slower to return than a run waits for its camera.
                self.drive()
            else:
                assert not ended, self._log.read_text()
            self.seen = count
            return bool((count and open_run(self.path).status == "finished") or condition())

        wait_for(over, _PATIENCE)
        return not (self.seen and open_run(self.path).status == "finished")

    def strike(self, victim: str, rng: random.Random, *, rushed: bool) -> bool:
        """Kill one after the next commit or, if `rushed`, while the run is still recovering."""
        count, living = self.seen, []

        def found() -> list:
            if victim == "driver":
                living[:] = [self.driver]
            elif victim == "node":
                living[:] = self.worker.actors(*_ACTORS["shard"], *_ACTORS["learner"])
            else:
                living[:] = self.head.actors(*_ACTORS[victim]) + self.worker.actors(
                    *_ACTORS[victim]
                )
            return living

        pause, pick = rng.uniform(0, 3 if rushed else 1), rng.random()
        if not self.until(lambda: rushed or (self.seen > count and found())):
            return False
        time.sleep(pause)
        if not self.until(found):
            return False
        if victim == "node":
            self.worker.kill()
            self.worker.start()
        else:
            kill(living[int(pick * len(living))])
        if victim == "driver":
            self.driver.wait()
            self.drive()
        return True

    def differences(self) -> list[str]:
        """End it once it has recovered. Returns the arrays that an unbroken run has otherwise."""
        count = self.seen
        if self.until(lambda: self.seen > count):
            self.driver.send_signal(signal.SIGTERM)
        self.driver.wait()
        recipe, *keys = *self.keys, f"budget={rows_in(self.path)}"
        actual = arrays(self.path)
        expected = arrays(run_here(self.path.with_suffix(".unbroken"), *keys, recipe=recipe))
        return [
            name
            for name in {*actual, *expected}
            if name not in actual.keys() & expected.keys()
            or not np.array_equal(actual[name], expected[name], expected[name].dtype.kind == "f")
        ]


def endure(
    stack: ExitStack,
    nodes: tuple[Node, Node],
    folder: Path,
    plan: Sequence[tuple[str, str]],
    rng: random.Random,
) -> list[str]:
    """Kill each (study, victim) of the plan, and return what then differs from unbroken runs."""
    wrong = []
    for study in sorted({study for study, _ in plan}):
        victims, keys = [victim for kind, victim in plan if kind == study], settings(study, folder)
        while victims:
            ordeal = Ordeal(
                stack, *nodes, folder / f"{study}-{len(victims)}-{time.time_ns()}", keys
            )
            ordeal.drive()
            rushed = False
            while victims and ordeal.strike(victims[0], rng, rushed=rushed):
                print(f"  {study}: {victims.pop(0)} killed at row {ordeal.seen:,}", file=sys.stderr)
                # Never twice running: a run gives up when it loses one round three times.
                rushed = rng.random() < 0.8 and not rushed
            wrong += [f"{study}: {name}" for name in ordeal.differences()]
            print(f"  {study}: compared; {len(wrong)} arrays differ so far", file=sys.stderr)
    return wrong


def start_nodes(stack: ExitStack, folder: Path) -> tuple[Node, Node]:
    """Start a head, and a worker that has the camera."""
    head = Node(stack, "head", _HEAD, "--head", "--include-dashboard=false")
    head.start().wait()
    options = f"--address={_HEAD}:6379", '--resources={"far": 1}'
    return head, Node(stack, "worker", _WORKER, *options, sees=folder).start().wait()


def _hundred(seed: int) -> None:
    rng, began = random.Random(seed), time.monotonic()
    plan = [(study, victim) for study in KILLS for victim in Counter(KILLS[study]).elements()]
    rng.shuffle(plan)
    with ExitStack() as stack:
        wrong = endure(stack, start_nodes(stack, Path.cwd()), Path.cwd(), plan, rng)
    for name, count in sorted(Counter(name for pair in plan for name in pair).items()):
        say(f"kills: {name}", count)
    say("kills, with no committed row lost", len(plan), least=100)
    say("arrays that differ from an unbroken run's", len(wrong), ", ".join(wrong), most=0)
    say("time", (time.monotonic() - began) / 60, "min")


if __name__ == "__main__":
    _hundred(int(sys.argv[1]))
