"""Fill numba's cache, so that a first run does not wait for the compiler."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from autotelic import Explorer, Hypernetwork
from autotelic.worlds.arm import Arm
from autotelic.worlds.automata.elementary import Elementary
from autotelic.worlds.automata.life import Life
from autotelic.worlds.lenia import Lenia


def play(world, **settings) -> Explorer:
    explorer = Explorer(world, random_start=10, device="cpu", **settings)
    for _ in range(3):
        params = explorer.ask(10)
        explorer.tell(params, world.run(params))
    return explorer


def lenia_and_interests() -> None:
    play(Lenia(device="cpu"), interest="niches", traits=True)
    for world in (Elementary(), Life()):
        play(world, space="hand")
    for interest in ("grid", "tree"):
        play(Arm(), interest=interest, inverse="nearest")


def inverses() -> None:
    for inverse in ("linear", "weighted"):
        explorer = play(Arm(), inverse=inverse)
        explorer.predict(explorer.reach([[0.5, 0.5]]))


def memory() -> None:
    for settings, count in (({}, 6000), ({"edges": "fixed", "order": 3}, 1)):
        learner = Hypernetwork(**settings)
        learner.learn("a picture", picture=np.eye(60, 80, dtype=bool))
        learner.describe(np.eye(60, 80, dtype=bool))
        for number in range(count):  # Enough text for kinds of word.
            learner.learn(f"this is sentence {number} of a good many like it")
        learner.complete("this ? ?", top=2)


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for job in [pool.submit(work) for work in (inverses, lenia_and_interests, memory)]:
            job.result()
