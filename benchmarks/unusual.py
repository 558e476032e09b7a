"""Inputs that nothing was tuned to, beside a peer or a tenth of their size, in CPU time."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

from autotelic import Explorer, Hypernetwork, System
from autotelic.worlds.arm import Arm
from autotelic.worlds.automata import elementary, life
from autotelic.worlds.lenia import simulate
from autotelic.worlds.lenia.rule import Rule
from benchmarks.lenia import cax
from benchmarks.measure import cores, fastest, say

_SHAPES = (100, 100), (128, 128), (250, 250), (257, 257), (512, 512), (90, 333), (1080, 120)
_RADII = 13, 30, 100
_UPDATES = 40
_cheapest = partial(fastest, clock=time.process_time)


def unusual(seed: int) -> None:
    with cores(1):
        _grids(seed)
        _tenfold(seed)


def _grids(seed: int) -> None:
    """Dense states that keep changing. Our set-up is timed, and CAX's is not."""
    rng = np.random.default_rng(seed)
    for shape in _SHAPES:
        initial = 0.6 * rng.random(shape, "f4")
        for R in _RADII:
            rule = {"R": R, "T": 100, "m": 0.3, "s": 0.05, "b": (1, 0.5)}
            ours = partial(simulate, initial, steps=_UPDATES, device="cpu", **rule)
            theirs = cax(initial, Rule(**rule), _UPDATES)
            assert (ours() != ours(steps=_UPDATES - 1)).any()
            if shape[0] == shape[1]:
                np.testing.assert_allclose(ours(), theirs()[..., 0], atol=1e-3)
            slow = _cheapest(theirs, 2)
            name = f"{shape[0]}x{shape[1]}, R = {R}: CAX's {1e6 * slow / _UPDATES:,.0f} µs"
            say(f"{name} over ours", slow / _cheapest(ours, 2), "x", least=1)


def _tenfold(seed: int) -> None:
    """Ten times the job may take twenty times as long, since it fits fewer caches."""
    rng = np.random.default_rng(seed)

    def lenia(times: int) -> Callable[[], object]:
        initial = rng.random((250, 250 * times), "f4")
        kinds = {"core": "exponential", "growth": "polynomial", "device": "cpu"}
        return partial(simulate, initial, R=30, T=100, m=0.5, s=0.1, steps=20, **kinds)

    def babbling(times: int, parameters: int = 20, axes: int = 5) -> Callable[[], None]:
        mixing = rng.normal(size=(parameters, axes)) / parameters**0.5

        def babble() -> None:
            explorer = Explorer(System([(-1, 1)] * parameters, outcome_shape=(axes,)), seed=seed)
            for _ in range(20 * times):
                params = explorer.ask(50)
                explorer.tell(params, np.sin(params @ mixing))

        return babble

    def recalling(times: int) -> Callable[[], object]:
        memory, (unseen, *sentences) = Hypernetwork(), rng.zipf(1.3, (200, 20 * times)) % 2000
        for sentence in sentences:
            memory.learn(" ".join(f"w{word}" for word in sentence))
        words = ["?" if i % 10 == 5 else f"w{word}" for i, word in enumerate(unseen)]
        return partial(memory.complete, " ".join(words))

    jobs: dict[str, Callable[[int], Callable[[], object]]] = {
        "Lenia, 250x2,500 cells": lenia,
        "Life, 1,000x10,000 cells": lambda times: partial(
            life.simulate, rng.random((1000, 1000 * times), "f4") < 0.4, steps=100
        ),
        "Rule 30, 100,000 cells": lambda times: partial(
            elementary.simulate, rng.random(10_000 * times) < 0.5, 30, 10_000, history=False
        ),
        "7 joints, 100,000 postures": lambda times: partial(
            Arm("mid_dimensional").run, rng.uniform(-1, 1, (10_000 * times, 7))
        ),
        "an explorer, 10,000 steps": babbling,
        "an explorer, 200 parameters": lambda times: babbling(1, parameters=20 * times),
        "an explorer, 50 outcomes": lambda times: babbling(1, axes=5 * times),
        "completing 200 words": recalling,
    }
    for name, job in jobs.items():
        small, large = (_cheapest(job(times), 1) for times in (1, 10))
        say(f"{name}: {1e3 * large:,.0f} ms, over a tenth", large / small, "x", most=20)
