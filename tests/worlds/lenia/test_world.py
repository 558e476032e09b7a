import numpy as np
import pytest

from autotelic import config
from autotelic.errors import InputError
from autotelic.worlds.lenia import Lenia, cppn, simulate, starts

WORLD = Lenia(config.load("lenia", ["preset=ogl", "lenia.size=64", "lenia.frames=20"]).lenia, "cpu")
NOTHING = np.zeros(1, WORLD.schema.outcome)[0]


def draws(count):
    rng = np.random.default_rng(0)
    return np.array([WORLD.sample(rng) for _ in range(count)])


def test_draws_cover_the_papers_ranges():
    params = draws(1500)
    assert set(params["R"]) == set(range(2, 21))
    assert set(params["T"]) == set(range(1, 21))
    assert ((params["b"] > 0).sum(axis=1) == params["rings"]).all()
    assert set(params["rings"]) == {1, 2, 3}
    assert ((params["cppn"]["link"] == cppn.ENABLED).sum(axis=(1, 2)) == 7).all()
    assert not params["cppn"]["link"][:, 1, cppn.INPUTS].any()


def test_a_long_line_of_mutants_stays_valid_and_leaves_parents_alone():
    rng, line = np.random.default_rng(1), [draws(1)[0]]
    for _ in range(4000):
        before = line[-1].tobytes()
        line.append(WORLD.mutate(line[-1], NOTHING, rng))
        assert line[-2].tobytes() == before
    line = np.array(line)
    for name in "RTms":
        low, high = getattr(WORLD.settings, name)
        assert low <= line[name].min() < line[name].max() <= high
    assert (line["rings"] == line["rings"][0]).all()
    assert not line["b"][:, line["rings"][0] :].any()
    genomes = line["cppn"]
    absent = genomes["activation"] == cppn.ABSENT
    assert abs(genomes["weight"]).max() <= 3
    assert not absent[:, cppn.OUTPUT].any()
    assert not genomes["link"][absent].any()
    assert not genomes["link"][:, :, cppn.INPUTS :].transpose(0, 2, 1)[absent].any()
    assert len(set(absent.sum(axis=1))) > 2


def test_mutations_come_at_the_papers_rates():
    rng, parent = np.random.default_rng(2), draws(1)[0]
    parent["m"] = 0.5
    children = np.array([WORLD.mutate(parent, NOTHING, rng) for _ in range(6000)])
    nodes = (children["cppn"]["activation"] > 0).sum(axis=1)
    assert (nodes == 3).mean() == pytest.approx(0.02, abs=0.006)
    assert (nodes == 1).mean() == pytest.approx(0.02, abs=0.006)
    flipped = children["cppn"]["activation"][:, 0] != parent["cppn"]["activation"][0]
    assert flipped.mean() == pytest.approx(0.05, abs=0.01)
    assert children["m"].std() == pytest.approx(0.05, rel=0.1)


def test_a_row_is_rendered_and_previewed_alike_in_any_company():
    world, rng = Lenia(), np.random.default_rng(3)
    rows = np.array([world.sample(rng) for _ in range(24)])
    drawn = rows[rows["start"] == starts.CPPN]
    for _ in range(40):
        drawn["cppn"] = [WORLD.mutate(row, NOTHING, rng)["cppn"] for row in drawn]
    rows = np.concatenate([rows, drawn])
    assert len(set((rows["cppn"]["activation"] > 0).sum(axis=1))) > 3
    for i, preview in enumerate(world.preview(rows)):
        np.testing.assert_allclose(world.preview(rows[i : i + 1])[0], preview, 1e-12)
    for row, state in zip(drawn, cppn.render(drawn["cppn"], 64), strict=True):
        np.testing.assert_allclose(WORLD.initial(row), state, atol=1e-5)


def test_an_outcome_is_the_last_of_its_frames_whatever_the_batch():
    params = draws(6)
    outcomes = WORLD.run(params)
    for row, outcome in zip(params, outcomes, strict=True):
        rule = {name: row[name] for name in "RTms"}
        final = simulate(WORLD.initial(row), b=row["b"][: row["rings"]], steps=19, **rule)
        np.testing.assert_array_equal(outcome["observation"], np.round(255 * final))
    assert WORLD.run(params[3:4]).tobytes() == outcomes[3:4].tobytes()


def test_foreign_params_are_refused():
    with pytest.raises(InputError, match=r"float64 with shape \(2, 5\)"):
        WORLD.run(np.zeros((2, 5)))
