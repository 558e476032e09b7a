from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotelic.learners.goals.index import Index
from autotelic.learners.goals.interest import interest_model
from autotelic.learners.goals.interest.base import competence
from autotelic.learners.goals.settings import (
    CompetenceSettings,
    Cut,
    ExplorerSettings,
    GridSettings,
    Progress,
    Sampling,
    TreeSettings,
)

BOX = np.array([[0.0, 0.0], [1.0, 1.0]])


def model(name, points, errors, **settings):
    interest = interest_model(name)(ExplorerSettings(**settings), BOX, BOX, 0)
    interest.update(points, points, errors)
    return interest


def learning_on_the_left(count):
    """Errors fall with time where x < 1/2, and stay high elsewhere."""
    points = np.random.default_rng(0).random((count, 2))
    return points, np.where(points[:, 0] < 0.5, np.linspace(0.6, 0, count), 0.65)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("grid", {"grid": GridSettings(cells=4, random=0)}),
        ("grid", {"grid": GridSettings(cells=4, random=0, progress="covariance")}),
        *(("tree", {"tree": TreeSettings(cut="middle", progress=p)}) for p in get_args(Progress)),
        *(
            ("tree", {"tree": TreeSettings(cut="middle", sampling=s)})
            for s in get_args(Sampling)[1:]
        ),
    ],
)
def test_choices_go_where_progress_is(name, settings):
    chosen = model(name, *learning_on_the_left(400), **settings).choose(Index(2), 0, 1000)
    assert (chosen[:, 0] < 0.5).mean() > 0.9


def test_the_covariance_ignores_getting_worse():
    points, errors = np.full((20, 2), 0.1), np.linspace(0.1, 0.5, 20)
    for progress, interested in (("difference", True), ("covariance", False)):
        grid = model("grid", points, errors, grid=GridSettings(cells=4, progress=progress))
        assert grid.progress.any() == interested


@pytest.mark.parametrize("measure", get_args(Progress))
def test_progress_follows_its_formula(measure):
    errors = np.random.default_rng(0).random(70)
    tree = model(
        "tree", np.full((70, 2), 0.5), errors, tree=TreeSettings(progress=measure, window=21)
    )
    scores = np.exp(-errors[-21:])
    expected = {
        "abs_deriv_cov": np.cov(np.arange(21), scores)[0, 1],
        "abs_deriv": (scores[-1] - scores[0]) / 20,
        "abs_deriv_smooth": scores[10:].mean() - scores[:10].mean(),
    }
    assert tree.leaves()[1] == pytest.approx([abs(expected[measure])])


@pytest.mark.parametrize("cut", get_args(Cut))
def test_the_first_cut_follows_its_rule(cut):
    points, errors = learning_on_the_left(101)
    boxes, _ = model("tree", points, errors, tree=TreeSettings(cut=cut)).leaves()
    x, scores = points[:100, 0], np.exp(-errors[:100])

    def fitness(place):
        parts = [scores[x <= place], scores[x > place]]
        newest = [part[-50:] for part in parts]
        a, b = (
            abs(p[len(p) // 2 :].mean() - p[: len(p) // 2].mean()) if len(p) > 1 else 0
            for p in newest
        )
        return len(parts[0]) * len(parts[1]) * (abs(a - b) if cut.endswith("diff") else a * b)

    best = max((np.sort(x)[1:] + np.sort(x)[:-1]) / 2, key=fitness)
    place = boxes[0, 1, 0]
    assert x.min() < place < x.max()
    if cut != "random":
        assert place == pytest.approx({"median": np.median(x), "middle": 0.5}.get(cut, best))


@given(
    seed=st.integers(0, 99),
    tree=st.builds(
        TreeSettings,
        leaf=st.just(8),
        window=st.just(5),
        depth=st.integers(0, 12),
        cut=st.sampled_from(get_args(Cut)),
        sampling=st.sampled_from(get_args(Sampling)),
        relative=st.booleans(),
        volume=st.booleans(),
        multiscale=st.booleans(),
    ),
    coarse=st.booleans(),
)
def test_any_tree_tiles_the_box_and_chooses_within_it(seed, tree, coarse):
    rng = np.random.default_rng(seed)
    points = rng.random((300, 2)).round(0 if coarse else 9)
    grown = model("tree", points, rng.random(300), tree=tree)
    assert np.ptp(grown.leaves()[0], axis=1).prod(axis=1).sum() == pytest.approx(1)
    chosen = grown.choose(Index(2), 0, 50)
    assert ((chosen >= 0) & (chosen <= 1)).all()


def test_softmax_draws_regions_in_the_right_proportions():
    rng = np.random.default_rng(0)
    tree = model("tree", rng.random((600, 2)), rng.random(600))
    boxes, progress = tree.leaves()
    value = progress * np.ptp(boxes, axis=1).prod(axis=1)
    weights = np.exp(value / (0.2 * value.max()))
    chosen = tree.choose(Index(2), 0, 20_000)[:, None]
    shares = ((chosen >= boxes[:, 0]) & (chosen < boxes[:, 1])).all(axis=2).mean(axis=0)
    np.testing.assert_allclose(shares, weights / weights.sum(), atol=0.015)


def test_the_mixture_follows_the_newest_choices():
    points = 0.8 + 0.02 * np.random.default_rng(0).normal(size=(60, 2))
    points[:20] = 0.1
    chosen = model("gmm", points, np.linspace(1, 0, 60)).choose(Index(2), 0, 200)
    assert abs(np.median(chosen, axis=0) - 0.8).max() < 0.05


def test_novelty_aims_at_a_hole():
    points = np.random.default_rng(0).random((4000, 2))
    known = Index(2)
    known.add(points[abs(points[:, 0] - 0.5) > 0.03])
    chosen = interest_model("novelty")(ExplorerSettings(), BOX, BOX, 0).choose(known, 0, 2000)
    assert (abs(chosen[:, 0] - 0.5) < 0.03).mean() > 1.5 * 0.06


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("exponential", np.exp([-0.2, -1, -2])), ("distance", [-0.1, -0.5, -1]), ("exact", [1, 0, 0])],
)
def test_competence(measure, expected):
    settings = CompetenceSettings(measure, low=0.1, power=2)
    np.testing.assert_allclose(competence(np.array([0, 0.5, 3]), settings, 1), expected)
