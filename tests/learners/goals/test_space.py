import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from autotelic.learners.goals.settings import ExplorerSettings, VaeSettings
from autotelic.learners.goals.spaces.glimpse import Glimpse
from autotelic.learners.goals.spaces.online import OnlineSpace, period
from autotelic.learners.goals.spaces.training import draw_rows, retrain
from autotelic.learners.goals.spaces.vae import Vae

TINY = VaeSettings(size=16, layers=2, hidden=32, steps=3, batch=8)


def discs(count):
    radii = np.random.default_rng(0).uniform(1, 8, count)
    y, x = np.mgrid[:16, :16] - 7.5
    return (255 * (np.hypot(y, x) < radii[:, None, None])).astype("u1"), radii


@given(dy=st.integers(0, 63), dx=st.integers(0, 63))
def test_a_centred_glimpse_ignores_where_the_pattern_is(dy, dx):
    picture = np.zeros((1, 64, 64), "u1")
    picture[0, 24:40, 28:36] = 200
    expected = picture.reshape(1, 16, 4, 16, 4).mean(axis=(2, 4))
    np.testing.assert_array_equal(Glimpse(16, True)(np.roll(picture, (dy, dx), (1, 2))), expected)


@pytest.mark.parametrize("side", [8, 16, 50])
def test_a_glimpse_takes_any_size(side):
    assert (Glimpse(16, True)(np.full((2, side, side), 77, "u1")) == 77).all()


def test_training_finds_what_varies():
    pictures, radii = discs(300)
    rng = np.random.default_rng(0)
    vae = Vae(VaeSettings(size=16, layers=2, hidden=32, steps=300, batch=16, beta=1), rng, "cpu")
    before = vae.evaluate(pictures)
    assert retrain(vae, pictures, 0, rng)["vae/validation"] < before / 3
    assert max(abs(np.corrcoef(axis, radii)[0, 1]) for axis in vae.encode(pictures).T) > 0.9


def test_half_of_each_batch_is_from_the_newest_period():
    rows = draw_rows(np.arange(1000), 900, 64, np.random.default_rng(0))
    assert (rows >= 900).sum() == 32


def test_dead_patterns_are_not_trained_on():
    rng = np.random.default_rng(0)
    dead = np.repeat(np.array([0, 255], "u1"), 256).reshape(2, 16, 16)
    assert retrain(Vae(TINY, rng, "cpu"), dead, 0, rng) == {}


def test_codes_do_not_depend_on_how_rows_are_batched():
    pictures = np.random.default_rng(0).integers(0, 256, (75, 64, 64), "u1")
    vae = Vae(VaeSettings(), np.random.default_rng(0), "cpu")
    parts = [vae.encode(pictures[a:b], a) for a, b in [(0, 1), (1, 40), (40, 75)]]
    np.testing.assert_array_equal(np.concatenate(parts), vae.encode(pictures))


def test_the_callers_torch_state_is_left_alone():
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    OnlineSpace(ExplorerSettings("online", vae=TINY, retrain_every=5, lag=0), 0, "cpu", None).add(
        discs(9)[0]
    )
    assert torch.equal(state, torch.get_rng_state())
    assert torch.get_num_threads() == threads


@pytest.mark.parametrize(("lag", "expected"), [(0, [20, 40, 60]), (0.5, [30, 50]), (1, [40, 60])])
def test_a_new_model_comes_at_fixed_rows_and_moves_every_code(lag, expected):
    space = OnlineSpace(
        ExplorerSettings("online", vae=TINY, retrain_every=20, lag=lag), 0, "cpu", None
    )
    answers = [space.add(batch) for batch in np.split(discs(60)[0], 12)]
    swaps = [codes for codes in answers if len(codes) > 5]
    assert [len(codes) for codes in swaps] == expected
    assert len({tuple(codes[0]) for codes in [answers[0], *swaps]}) == len(expected) + 1


def test_re_encoding_stays_linear_in_a_long_run():
    settings, count, encoded = ExplorerSettings(), 0, {}
    while count < 500_000:
        count += period(settings, count)
        encoded[count] = sum(encoded) + count
    assert all(count in encoded for count in range(100, 5001, 100))
    assert encoded[count] / count < 52
