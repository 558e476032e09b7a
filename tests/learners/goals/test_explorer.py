import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from autotelic import Explorer, config
from autotelic.errors import InputError
from autotelic.worlds.lenia import Lenia
from tests.support import SMALL, arrays

CONFIG = config.load("lenia", SMALL)
WORLD = Lenia(CONFIG.lenia, "cpu")


def new(**options):
    return Explorer(WORLD, CONFIG.explorer, device="cpu", **{"seed": CONFIG.seed} | options)


def explore(explorer, rounds):
    told = []
    for _ in range(rounds):
        params = explorer.ask(20)
        told.append((params, WORLD.run(params)))
        explorer.tell(*told[-1])
    return [np.concatenate(part) for part in zip(*told, strict=True)]


@pytest.mark.parametrize("executor", [None, ThreadPoolExecutor(1)])
def test_ask_and_tell_give_what_a_run_stores(unbroken, executor):
    _, outcomes = explore(new(executor=executor), 12)
    np.testing.assert_array_equal(outcomes["observation"], arrays(unbroken)["observation"])


def test_after_the_random_start_it_mutates_the_row_nearest_to_a_goal():
    explorer = new(interest="uniform", traits=False)
    params, _ = explore(explorer, 2)
    proposal = explorer.propose(60)
    assert (proposal.parent[:10] == -1).all()
    assert np.isnan(proposal.goal[:10]).all()
    goals, parents = proposal.goal[10:].astype(float), proposal.parent[10:]
    assert 0.9 < abs(goals).max() / CONFIG.explorer.box <= 1
    distances = ((goals[:, None] - explorer.codes) ** 2).sum(axis=2)
    np.testing.assert_array_equal(parents, distances.argmin(axis=1))
    assert 0 < abs(explorer.ask(60)["m"][10:] - params["m"][parents]).mean() < 0.1


def test_seeds_differ():
    assert (new(seed=1).ask(5)["m"] != new(seed=2).ask(5)["m"]).all()


def test_wrong_calls_are_refused_and_lose_nothing():
    explorer = new()
    with pytest.raises(RuntimeError, match="without ask"):
        explorer.tell([], [])
    params = explorer.ask(4)
    with pytest.raises(RuntimeError, match="twice"):
        explorer.ask(4)
    outcomes = WORLD.run(params)
    with pytest.raises(InputError, match=r"outcomes must have shape \(4,\), not \(3,\)"):
        explorer.tell(params, outcomes[:3])
    explorer.tell(params, outcomes)
    assert len(explorer) == 4


def test_it_needs_no_ray_zarr_mlflow_or_pydantic():
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['ray', 'zarr', 'mlflow', 'pydantic']));"
        "from autotelic import Explorer; from autotelic.worlds.lenia import Lenia;"
        "world = Lenia(); explorer = Explorer(world); params = explorer.ask(2);"
        "explorer.tell(params, world.run(params)); print(len(explorer))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2\n"


def test_screening_finds_more_animals_among_random_draws():
    shares = []
    for screen in (1, 16):
        labels = explore(new(space="hand", fresh=1.0, screen=screen), 35)[1]["label"]
        shares.append((labels[400:] == 1).mean())
    assert shares[1] > 1.3 * shares[0]
