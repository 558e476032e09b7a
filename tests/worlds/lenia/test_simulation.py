import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from llvmlite import binding

from autotelic.errors import InputError
from autotelic.worlds.lenia import batched, simulate, tuned
from autotelic.worlds.lenia.rule import CORES, GROWTHS, Rule

CORE_FORMULAS = {
    "polynomial": lambda q: (4 * q * (1 - q)) ** 4,
    "exponential": lambda q: np.exp(4 - 1 / (q * (1 - q))) if q else 0,
    "step": lambda q: float(1 / 4 <= q <= 3 / 4),
    "staircase": lambda q: 0.5 if q < 1 / 4 else float(q <= 3 / 4),
}
GROWTH_FORMULAS = {
    "polynomial": lambda u, m, s: 2 * np.maximum(0, 1 - (u - m) ** 2 / (9 * s**2)) ** 4 - 1,
    "gaussian": lambda u, m, s: 2 * np.exp(-((u - m) ** 2) / (2 * s**2)) - 1,
    "step": lambda u, m, s: np.where(abs(u - m) <= s, 1, -1),
}


def update_by_definition(state, R, T, m, s, b, core, growth):
    potential, weight = np.zeros(state.shape), 0
    for dy in range(-int(R), int(R) + 1):
        for dx in range(-int(R), int(R) + 1):
            if (r := np.hypot(dy, dx) / R) < 1:
                k = b[int(len(b) * r)] * CORE_FORMULAS[core](len(b) * r % 1)
                potential, weight = potential + k * np.roll(state, (dy, dx), (0, 1)), weight + k
    return np.clip(state + GROWTH_FORMULAS[growth](potential / weight, m, s) / T, 0, 1)


@pytest.mark.parametrize("shape", [(64, 64), (32, 192), (128, 64), (30, 45), (67, 129)])
@pytest.mark.parametrize("growth", GROWTHS)
@pytest.mark.parametrize("core", CORES)
def test_every_core_and_growth_follows_its_formula(core, growth, shape):
    state = np.random.default_rng(0).random(shape)
    rule = {"R": 9.5, "T": 4, "m": 0.49, "s": 0.02, "b": [0.5, 1], "core": core, "growth": growth}
    error = abs(simulate(state, steps=1, **rule) - update_by_definition(state, **rule))
    # A potential within rounding of the step's edge may fall on either side.
    assert (error > 1e-5).sum() <= (growth == "step")


@pytest.mark.parametrize("R", [1.5, 7, 30])
@pytest.mark.parametrize("height", [1, 2, 9, 28, 50, 97, 105])
def test_any_grid_and_radius_agree_with_torch(height, R):
    rule = Rule(R, 5, 0.5, 0.1, (1, 0.5), "staircase")
    for width in (1, 6, 33, 63, 64, 100):
        state = np.random.default_rng(width).random((height, width), "f4")
        ours = tuned.roll_out(state, rule, 3)
        (theirs,) = batched.roll_out(state[None], [rule], 3, "cpu")
        for part in ("last", "previous", "rows", "columns"):
            np.testing.assert_allclose(getattr(ours, part), getattr(theirs, part), 1e-4, 1e-4)


@given(
    seed=st.integers(0, 99),
    R=st.integers(2, 15),
    growth=st.sampled_from(["polynomial", "gaussian"]),
    m=st.floats(0.1, 0.5),
    updates=st.integers(0, 30),
    shape=st.sampled_from([(128, 256), (100, 250), (131, 77)]),
)
def test_skipping_empty_space_changes_nothing(seed, R, growth, m, updates, shape):
    rng = np.random.default_rng(seed)
    state = np.zeros(shape, "f4")
    state[: rng.integers(1, 50), : rng.integers(1, 50)] = 2 * m
    state = np.roll(state, rng.integers(0, 256, 2), (0, 1))
    rule = Rule(R, 10, m, m / 2, (1,), growth=growth)
    cropped = tuned.roll_out(state, rule, updates)
    for other in (
        tuned.roll_out(state, rule, updates, crop=False),
        batched.roll_out(state[None], [rule], updates, "cpu")[0],
    ):
        for part in ("last", "previous", "rows", "columns"):
            np.testing.assert_allclose(getattr(cropped, part), getattr(other, part), 1e-3, 1e-3)


def test_a_front_that_crosses_the_whole_grid_is_never_cut_off():
    state = np.zeros((256, 256), "f4")
    state[250:, :6] = 1
    rule = Rule(10, 1, 0.51, 0.505, (1,), "step", "step")
    for updates in (3, 9, 17, 40):
        expected = tuned.roll_out(state, rule, updates, crop=False).last
        np.testing.assert_array_equal(tuned.roll_out(state, rule, updates).last, expected)
    assert expected.min() == 1


@pytest.mark.parametrize("size", [64, 50])
def test_empty_space_can_come_alive(size):
    final = simulate(np.zeros((size, size)), R=5, T=10, m=0, s=0.3, steps=1)
    np.testing.assert_allclose(final, 0.1, atol=1e-6)


@pytest.mark.parametrize("growth", ["polynomial", "gaussian"])
@pytest.mark.parametrize("size", [64, 50])
def test_a_kernel_with_no_weight_kills_everything(size, growth):
    state = np.full((size, size), 0.5)
    assert not simulate(state, R=5, T=10, m=0.5, s=0.1, b=[0], growth=growth, steps=1).any()


def test_a_kernel_too_wide_for_the_tuned_path_gives_the_same():
    state, rule = np.random.default_rng(4).random((9, 600), "f4"), Rule(280, 5, 0.5, 0.1, (1,))
    assert not tuned.serves(state.shape, rule)
    final = simulate(state, R=280, T=5, m=0.5, s=0.1, steps=3)
    np.testing.assert_allclose(final, tuned.roll_out(state, rule, 3).last, atol=1e-4)


def test_a_batch_keeps_its_rules_apart():
    states = np.random.default_rng(1).random((3, 40, 40), "f4")
    rules = [Rule(3 + i, 5 + i, 0.3 + i / 10, 0.1, (1, 0.5)[: 1 + i % 2]) for i in range(3)]
    for i, together in enumerate(batched.roll_out(states, rules, 12, "cpu")):
        (alone,) = batched.roll_out(states[i : i + 1], [rules[i]], 12, "cpu")
        np.testing.assert_allclose(together.last, alone.last, atol=1e-4)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8"])
def test_any_float_array_is_taken_and_left_alone(dtype):
    state = np.random.default_rng(2).random((64, 128)).astype("f2").astype(dtype).T
    state.flags.writeable = False
    rule = {"R": 4, "T": 5, "m": 0.4, "s": 0.1}
    np.testing.assert_array_equal(simulate(state, steps=0, **rule), state)
    expected = simulate(state.tolist(), steps=3, **rule)
    np.testing.assert_array_equal(simulate(state, steps=3, **rule), expected)


@pytest.mark.parametrize(
    "wrong",
    [
        {"initial": np.zeros(5)},
        {"initial": np.full((8, 8), np.nan)},
        *({"R": 0}, {"T": -1}, {"s": 0}, {"m": np.nan}, {"b": []}, {"b": [-1]}),
        *({"steps": -1}, {"steps": 1.5}, {"core": "bell"}, {"growth": 2}, {"device": "tpu"}),
    ],
)
def test_bad_arguments_are_named(wrong):
    arguments = {"initial": np.zeros((8, 8)), "R": 2, "T": 1, "m": 0.1, "s": 0.1} | wrong
    with pytest.raises(InputError, match=f"^{next(iter(wrong))} "):
        simulate(**arguments)


HAS_AVX2 = binding.get_host_cpu_features().get("avx2")


@pytest.mark.parametrize("features", ["", "+avx,+avx2,+fma"] if HAS_AVX2 else [""])
def test_narrower_processors_agree(tmp_path, features):
    state = np.random.default_rng(3).random((60, 100))
    np.save(tmp_path / "state.npy", state)
    code = (
        "import numpy as np; from autotelic.worlds.lenia import simulate;"
        "np.save('out.npy', simulate(np.load('state.npy'), R=11, T=5, m=.5, s=.05, steps=3))"
    )
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features, "NUMBA_CACHE_DIR": "."}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=os.environ | target, check=True)
    expected = simulate(state, R=11, T=5, m=0.5, s=0.05, steps=3)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=1e-5)
