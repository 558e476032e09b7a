import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from autotelic.worlds.lenia.classifier import ANIMAL, DEAD, NON_ANIMAL, classify


def by_definition(frame, R):
    cells = np.argwhere(frame >= np.float32(0.1))
    apart = abs(cells[:, None] - cells)
    inside = (apart**2).sum(axis=2) <= R * R
    linked = (np.minimum(apart, frame.shape - apart) ** 2).sum(axis=2) <= R * R
    flat, wrapped = (connected_components(links)[1] for links in (inside, linked))
    infinite = set(wrapped[(linked & ~inside & (flat[:, None] == flat)).any(axis=1)])
    masses = np.bincount(wrapped, frame[tuple(cells.T)])
    finite = [mass for group, mass in enumerate(masses) if group not in infinite]
    return ANIMAL if max(finite, default=0) >= 0.8 * frame.sum() else NON_ANIMAL


@settings(max_examples=300)
@given(seed=st.integers(0, 10**6), R=st.integers(1, 6))
def test_runs_give_what_linking_every_pair_of_cells_gives(seed, R):
    rng = np.random.default_rng(seed)
    frame = np.zeros((20, 26), "f4")
    walk = np.cumsum(rng.integers(-R, R + 1, (rng.integers(2, 70), 2)), axis=0) % frame.shape
    frame[tuple(walk.T)] = rng.uniform(0.1, 1, len(walk))
    assert classify(frame, frame, R) == by_definition(frame, R)


@pytest.mark.parametrize(("value", "label"), [(0, DEAD), (1, DEAD), (0.5, 2), (0.01, 2)])
def test_uniform_frames(value, label):
    frame = np.full((32, 32), value, "f4")
    assert classify(frame, frame, 3) == label


def test_a_blob_over_a_corner_is_an_animal_and_a_band_is_not():
    blob, band = np.zeros((2, 32, 32), "f4")
    blob[:6, :6], band[:6] = 1, 1
    blob = np.roll(blob, (-3, -3), (0, 1))
    assert classify(blob, blob, 2) == ANIMAL
    assert classify(band, band, 2) == NON_ANIMAL
    assert classify(blob, np.roll(blob, 16, 0), 2) == NON_ANIMAL
