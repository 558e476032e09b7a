"""Agreement with the simulator, features, classifier and CPPN of the paper's authors."""

import numpy as np
import pytest

from autotelic.worlds.lenia import batched, cppn, features, simulate, tuned
from autotelic.worlds.lenia.classifier import classify
from autotelic.worlds.lenia.rule import Rule
from tests.support import reference_data

PATHS = {
    "tuned": tuned.roll_out,
    "torch": lambda state, rule, updates: batched.roll_out(state[None], [rule], updates, "cpu")[0],
}


@pytest.fixture(scope="module")
def golden():
    return reference_data("lenia/golden.npz")


@pytest.fixture(scope="module")
def draws():
    return reference_data("lenia/draws.npz")


def rule_of(data, i):
    return Rule(*(data[name][i] for name in "RTms"), tuple(data["b"][i][: data["rings"][i]]))


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("case", range(12))
def test_states_stay_within_float32_drift(golden, path, case):
    initial, rule = golden["initial"][case].astype("f4"), rule_of(golden, case)
    for column, updates in enumerate((1, 10, 200)):
        drift, expected = golden["drift32"][case, column], golden[f"after_{updates}"][case]
        if drift < 1e-3:  # Past that, the case is chaotic and the authors' own float32 diverges.
            # The recorded drift is one sample of rounding noise, and ours is another.
            allowed = 2 * drift + np.finfo(expected.dtype).eps / 2
            assert abs(PATHS[path](initial, rule, updates).last - expected).max() <= allowed


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("updates", "suffix"), [(199, "_199"), (200, "")])
def test_features_and_labels(golden, path, updates, suffix):
    for case in range(12):
        rule = rule_of(golden, case)
        rollout = PATHS[path](golden["initial"][case].astype("f4"), rule, updates)
        assert classify(rollout.last, rollout.previous, rule.R) == golden[f"label{suffix}"][case]
        if golden["drift32"][case, 2] < 0.01:
            expected = golden[f"stats{suffix}"][case]
            np.testing.assert_allclose(features.measure(rollout), expected, atol=5e-4)


def test_simulate_defaults_to_the_papers_rule(golden):
    final = simulate(golden["initial"][11], R=13, T=10, m=0.15, s=0.015, b=[1], steps=200)
    np.testing.assert_allclose(final, golden["after_200"][11], atol=1e-3)


def test_labels_of_random_draws(draws):
    agreed = 0
    for i, label in enumerate(draws["label"]):
        rule = rule_of(draws, i)
        rollout = tuned.roll_out((draws["initial"][i] / 255).astype("f4"), rule, 199)
        agreed += classify(rollout.last, rollout.previous, rule.R) == label
    assert agreed >= 147


def test_cppn_images(draws):
    for weights, gaussian, image in zip(
        draws["cppn_weights"], draws["cppn_gauss"], draws["initial"], strict=True
    ):
        genome = np.zeros(1, cppn.genome_fields(2))[0]
        genome["link"] = cppn.ENABLED
        genome["weight"] = weights[::-1][:, [0, 1, 2, 3, 5, 4]]  # Theirs has the output last.
        genome["activation"] = np.where(gaussian[::-1], cppn.GAUSSIAN, cppn.SIGMOID)
        assert abs(255 * cppn.render(genome, 256) - image).max() < 0.51
