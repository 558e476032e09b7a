import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from autotelic.learners.goals.index import Index


@given(seed=st.integers(0, 999), dimensions=st.integers(1, 8), coarse=st.booleans())
def test_it_finds_the_earliest_nearest_row(seed, dimensions, coarse):
    rng = np.random.default_rng(seed)
    points, goals = rng.normal(size=(600, dimensions)), 2 * rng.normal(size=(50, dimensions))
    if coarse:  # Many repeats and ties.
        points, goals = points.round(), (2 * goals).round() / 2
    index = Index()
    for batch in np.split(points, np.sort(rng.integers(0, 600, 5))):
        index.add(batch)
    expected = ((goals[:, None] - points) ** 2).sum(axis=2).argmin(axis=1)
    np.testing.assert_array_equal(index.nearest(goals), expected)
