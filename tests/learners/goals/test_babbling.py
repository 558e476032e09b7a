"""How well each learner reaches, on the arms."""

import csv

import numpy as np
import pytest

from autotelic import Explorer, System, config
from autotelic.errors import InputError
from autotelic.worlds.arm import Arm
from tests.support import babble, reference_data

METHODS = {
    "motor_babbling+nearest_neighbor": "motor",
    "goal_random+nearest_neighbor": "random",
    "goal_discretized_progress+nearest_neighbor": "grid",
    "goal_tree+nearest_neighbor": "tree",
}


@pytest.fixture(scope="module")
def goals():
    return np.loadtxt(reference_data("arm/goals.csv"), delimiter=",", skiprows=1)


def errors(arm_preset, preset, steps, goals, seeds=10):
    settings, found = config.load("arm", [f"preset={preset}"]).explorer, []
    for seed in range(seeds):
        arm = Arm(arm_preset, seed=seed)
        params = babble(arm, steps, settings=settings, seed=seed).reach(goals)
        assert (abs(params) <= arm.bounds[:, 1] + 1e-12).all()
        found.append(np.linalg.norm(arm.truth(params) - goals, axis=1).mean())
    return np.array(found)


@pytest.mark.parametrize("method", METHODS)
def test_explautos_methods_give_its_results(goals, method):
    with reference_data("arm/baselines.csv").open() as file:
        rows = [
            r
            for r in csv.DictReader(file)
            if r["method"] == method and r["steps"] in ("300", "3000") and r["test_goals"] == "200"
        ]
    assert len(rows) == 4
    for row in rows:
        ours = errors(row["config"], METHODS[method], int(row["steps"]), goals, 6)
        noise = np.sqrt(ours.var(ddof=1) / 6 + float(row["error_noiseless_sd"]) ** 2 / 5)
        assert abs(ours.mean() - float(row["error_noiseless"])) < 3.5 * noise


@pytest.mark.parametrize("arm", ["high_dimensional", "high_dim_high_s_range"])
def test_the_default_has_half_their_error(goals, arm):
    assert errors(arm, "default", 1000, goals).mean() <= 0.040
    assert errors(arm, "default", 10_000, goals).mean() <= 0.014


@pytest.mark.parametrize("arm", ["low_dimensional", "mid_dimensional"])
def test_the_default_beats_them_on_short_arms(arm):
    goals = Arm(arm).test_goals()
    best = min(errors(arm, preset, 1000, goals, 4).mean() for preset in METHODS.values())
    assert errors(arm, "default", 1000, goals, 4).mean() < 0.9 * best


def test_the_default_needs_no_goal_box_and_no_particular_units():
    arm, units = Arm("mid_dimensional"), np.geomspace(1e-3, 1e3, 7)
    explorer = Explorer(System(arm.bounds * units[:, None], outcome_shape=(2,)))
    for _ in range(3000):
        params = explorer.ask()
        explorer.tell(params, 1e4 * arm.run(params / units) + 5e6)
    goals = arm.test_goals()
    hands = arm.truth(explorer.reach(1e4 * goals + 5e6) / units)
    assert np.linalg.norm(hands - goals, axis=1).mean() < 0.02


@pytest.mark.parametrize(
    ("inverse", "most"), [("nearest", 0.06), ("weighted", 0.04), ("linear", 0.02)]
)
def test_forward_prediction(inverse, most):
    arm = Arm()
    explorer = babble(arm, 3000, 100, babbling="motor", inverse=inverse)
    params = np.random.default_rng(0).uniform(-1, 1, (200, 3))
    assert np.linalg.norm(explorer.predict(params) - arm.truth(params), axis=1).mean() < most


def test_linear_is_nearly_exact_on_a_linear_system():
    matrix = np.random.default_rng(0).normal(size=(4, 4))
    explorer = Explorer(System([(-1, 1)] * 4, outcome_shape=(4,)), babbling="motor")
    params = explorer.ask(2000)
    explorer.tell(params, params @ matrix)
    inner = params[:50] / 2
    np.testing.assert_allclose(explorer.predict(inner), inner @ matrix, atol=1e-3)
    np.testing.assert_allclose(explorer.reach(inner @ matrix) @ matrix, inner @ matrix, atol=0.02)


def test_a_failed_experiment_is_never_an_answer():
    explorer = Explorer(System([(0, 1)], [(0, 1)]), inverse="nearest")
    with pytest.raises(InputError, match="explore first"):
        explorer.reach([[0.5]])
    for _ in range(40):
        params = explorer.ask(5)
        explorer.tell(params, np.where(params > 0.6, np.nan, params))
    assert 0.55 < explorer.reach([[1]])[0, 0] <= 0.6
    with pytest.raises(InputError, match=r"goals must have shape \(n, 1\), not \(1, 2\)"):
        explorer.reach([[1, 2]])
    with pytest.raises(InputError, match="goals must be finite, and row 1"):
        explorer.reach([[1], [np.nan]])


@pytest.mark.parametrize(
    "wrong", [{"random_start": "x"}, {"seed": -1}, {"tree": 3}, {"interest": "bush"}]
)
def test_wrong_settings_are_named(wrong):
    with pytest.raises(InputError, match=f"^{next(iter(wrong))} "):
        Explorer(Arm(), **wrong)
