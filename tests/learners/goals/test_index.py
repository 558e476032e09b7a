import numba
import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from autotelic.learners.goals.index import Index, search


@given(seed=st.integers(0, 999), dimensions=st.integers(1, 8), coarse=st.booleans())
def test_it_finds_the_earliest_nearest_row(seed, dimensions, coarse):
    rng = np.random.default_rng(seed)
    points, goals = rng.normal(size=(600, dimensions)), 2 * rng.normal(size=(50, dimensions))
    if coarse:  # Many repeats and ties.
        points, goals = points.round(), (2 * goals).round() / 2
    index = Index(dimensions)
    for batch in np.split(points, np.sort(rng.integers(0, 600, 5))):
        index.add(batch)
    expected = ((goals[:, None] - points) ** 2).sum(axis=2).argmin(axis=1)
    np.testing.assert_array_equal(index.nearest(goals), expected)


@numba.njit
def neighbours(tree, goal, count, limit):
    rows, squares = np.empty(count, np.int64), np.empty(count)
    return rows[: search(tree, goal, rows, squares, limit)]


@given(seed=st.integers(0, 999), count=st.integers(1, 400), limit=st.sampled_from([0.5, np.inf]))
def test_it_finds_the_nearest_few_and_never_a_failed_row(seed, count, limit):
    rng = np.random.default_rng(seed)
    points, goal = rng.normal(size=(300, 3)), rng.normal(size=3)
    points[::7] = np.nan
    index = Index(3)
    index.add(points)
    distances = np.linalg.norm(points - goal, axis=1)
    expected = [row for row in np.argsort(distances)[:count] if distances[row] <= limit]
    assert neighbours(index.tree, goal, count, limit).tolist() == expected
