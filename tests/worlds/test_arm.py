import numpy as np
import pytest
from scipy.spatial import KDTree

from autotelic.errors import InputError
from autotelic.worlds.arm import Arm
from tests.support import reference_data


def test_it_matches_explautos_kinematics():
    table = np.loadtxt(reference_data("arm/kinematics.csv"), delimiter=",", skiprows=1)
    hands = Arm("high_dimensional", noise=0).run(table[:, :50])
    np.testing.assert_allclose(hands, table[:, 50:], atol=1e-12)


def test_links_shrink_by_the_ratio_and_angles_add_up():
    arm = Arm("low_dimensional")
    turn = np.exp(1j * np.pi / 3)  # The limit, to which 9 is clipped.
    expected = np.cumsum([0, 9 / 13 * turn, 3 / 13 * turn, 1 / 13 * turn**2])
    np.testing.assert_allclose(arm.postures([[9, 0, 9]])[0] @ [1, 1j], expected)


def test_noise_belongs_to_the_seed_and_the_row():
    straight = np.zeros((20_000, 3))
    noise = Arm(seed=1).run(straight) - [1, 0]
    np.testing.assert_allclose(np.cov(noise.T), 0.02**2 * np.eye(2), atol=1.5e-5)
    assert abs(np.corrcoef(noise[1:, 0], noise[:-1, 0])[0, 1]) < 0.03
    arm = Arm(seed=1)
    np.testing.assert_array_equal(arm.run(straight[:2], 7) - [1, 0], noise[7:9])
    np.testing.assert_array_equal(arm.run(straight[:1]) - [1, 0], noise[9:10])
    assert (Arm(seed=2).run(straight[:5]) - [1, 0] != noise[:5]).all()


def test_its_test_goals_spread_like_the_verified_ones():
    verified = np.loadtxt(reference_data("arm/goals.csv"), delimiter=",", skiprows=1)
    ours = Arm("high_dimensional").test_goals(5000)
    assert KDTree(ours).query(verified)[0].max() < 0.06
    np.testing.assert_allclose(ours.std(axis=0), verified.std(axis=0), atol=0.04)


def test_wrong_arguments_are_named():
    with pytest.raises(InputError, match=r"shape \(n, 3\), not \(3,\)"):
        Arm().run([0, 0, 0])
    with pytest.raises(InputError, match="preset must be one of low_dimensional"):
        Arm("long")
