"""Timing, pinning to cores, and printing a figure beside its target."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[1]
DATA = Path(os.environ.get("AUTOTELIC_DATA", ROOT.parent / "shared" / "data"))
AUTOTELIC = Path(sys.executable).with_name("autotelic")
_CORES = sorted(os.sched_getaffinity(0))


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Keep every thread of this process, and what it starts, on this many cores."""

    def pin(allowed: list[int]) -> None:
        for thread in psutil.Process().threads():
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread.id, allowed)

    pin(_CORES[:count])
    try:
        yield
    finally:
        pin(_CORES)


def fastest(
    work: Callable[[], object], repeats: int, clock: Callable[[], float] = time.perf_counter
) -> float:
    """Return the least seconds that `work` takes, after one call to compile and warm it."""
    work()
    times = []
    for _ in range(repeats):
        began = clock()
        work()
        times.append(clock() - began)
    return min(times)


def say(
    name: str, value: float, unit: str = "", least: float | None = None, most: float | None = None
) -> None:
    """Print a figure, and whether it meets its target."""
    target = ""
    if least is not None:
        target = f"target at least {least:,.5g}: {'met' if value >= least else 'MISSED'}"
    if most is not None:
        target = f"target at most {most:,.4g}: {'met' if value <= most else 'MISSED'}"
    shown = f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"
    print(f"  {name:<52}{shown:>10} {unit:<7}{target}".rstrip(), flush=True)


@dataclass(frozen=True)
class Usage:
    """What a command and all of its descendants used. Memory sums resident sets, in GB."""

    seconds: float
    memories: list[float]
    busy_cores: float

    @property
    def memory(self) -> float:
        return max(self.memories)


def watch(folder: Path, *command: object, sample: Callable[[], None] = lambda: None) -> Usage:
    """Run a command to its end, and call `sample` every few seconds."""
    began, memories, spent = time.perf_counter(), [], {}
    process = psutil.Popen(
        list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    while process.poll() is None:
        resident = 0
        with suppress(psutil.NoSuchProcess):
            for member in [process, *process.children(recursive=True)]:
                resident += member.memory_info().rss
                spent[member.pid] = sum(member.cpu_times()[:2])
        memories.append(resident / 1e9)
        if len(memories) % 25 == 0:
            sample()
        time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    seconds = time.perf_counter() - began
    return Usage(seconds, memories, sum(spent.values()) / seconds)
