"""How a run speeds up with shards, and what sets the limit."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, chdir, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import psutil

from autotelic import config, open_run
from autotelic.actors.stopping import Stop
from autotelic.cluster import session
from autotelic.cluster.launch import Launcher
from autotelic.storage.writer import RunWriter
from benchmarks import sleeper
from benchmarks.measure import AUTOTELIC, cores, say, watch

_LARGE = "round=5000", "block=100", "budget=15000"
_SEARCHES = {
    "the default": ("budget=2000",),
    "preset=pgl, in large rounds": ("preset=pgl", *_LARGE),
}


def _rate(*arguments: str, skipped: int = 1) -> float:
    """Return a run's rows a second, commits included, after its first few commits."""
    with TemporaryDirectory() as temp:
        watch(Path(temp), AUTOTELIC, "run", *arguments, "--out", "run")
        curves = open_run(Path(temp, "run")).curves(skipped - 1)
    return np.ptp(curves.steps) / np.ptp(curves.times)


def two_cores(seed: int) -> None:
    keys, rates = ("preset=random", "round=1000", "block=20", "budget=5000", f"seed={seed}"), []
    for count in (1, 2):
        with cores(count):
            rates.append(_rate("lenia", *keys, skipped=2))
        say(f"rollouts on {count}", rates[-1], "/s")
    say("speed-up", rates[1] / rates[0], least=1.8)


def many_shards(seed: int) -> None:
    keys = "shards=64", "round=640", "block=5", "budget=10240", f"seed={seed}"
    with cores(2):  # The first rounds go by while the shards start.
        rate = _rate(f"world={sleeper.__file__}:sleeper", *keys, skipped=8)
    say("64 shards, of the ideal rate", 100 * rate * sleeper.SECONDS / 64, "%", least=85)


def limits(seed: int) -> None:
    for name, keys in _SEARCHES.items():
        print(f"  {name}")
        costs = _costs(config.load("lenia", [*keys, f"seed={seed}"]))
        shard = costs.pop("a shard")
        say("  an experiment in a shard", 1e6 * shard, "µs")
        for part, cost in costs.items():
            say(f"  {part}", 1e6 * cost, "µs")
            least = 250 if "preset=pgl" in keys else None
            say("    the limit at", shard / cost, "shards", least=least)


def _costs(settings: config.Config) -> dict[str, float]:
    """Return each part's seconds for an experiment, over the last third of a real run.

    Shards stand idle during calls to the learner and during a commit, so those are timed by the
    clock. A shard's time is its CPU's, and so is the coordinator's, less its waiting.
    """
    spent, marks = Counter[str](), []

    def timing(owner: object, name: str, part: str | None) -> AbstractContextManager[object]:
        function = getattr(owner, name)

        def timed(*arguments: object) -> object:
            began, busy = time.perf_counter(), time.thread_time()
            result = function(*arguments)
            spent[part] += time.perf_counter() - began
            spent["the coordinator"] -= time.thread_time() - busy
            return result

        return patch.object(owner, name, timed)

    def mark(count: int, _: object) -> None:
        if 3 * count >= 2 * settings.budget:
            now, began = Counter(spent), time.thread_time()
            now["the coordinator"] += began
            for child in psutil.Process().children(recursive=True):
                if " ".join(child.cmdline()).startswith("ray::Shard"):
                    now["a shard"] += sum(child.cpu_times()[:2])
            marks.append((count, now))
            spent["the coordinator"] -= time.thread_time() - began

    @contextmanager
    def connected(address: None) -> Iterator[None]:
        """Nothing may import Ray before it is started."""
        with connect(address), ExitStack() as stack:
            from autotelic.actors import crew, pool

            stack.enter_context(timing(crew.Actor, "call", "the learner"))
            stack.enter_context(timing(RunWriter, "commit", "the commit"))
            stack.enter_context(timing(pool, "_done", None))
            stack.enter_context(timing(pool, "live_nodes", None))
            yield

    connect = session.connected
    with TemporaryDirectory() as temp, chdir(temp), patch.object(session, "connected", connected):
        Launcher(None, Stop(), lambda *_: nullcontext(mark)).run(settings, None)
    (first, before), (last, after) = marks[0], marks[-1]
    return {part: (after[part] - before[part]) / (last - first) for part in after if part}
