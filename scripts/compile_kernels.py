"""Fill numba's cache, so that a first run does not wait for the compiler."""

from concurrent.futures import ProcessPoolExecutor

from autotelic import Explorer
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


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        for job in [pool.submit(inverses), pool.submit(lenia_and_interests)]:
            job.result()
