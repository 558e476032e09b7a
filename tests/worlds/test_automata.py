import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotelic.errors import InputError
from autotelic.worlds.automata import elementary, life
from autotelic.worlds.automata.settings import LifeSettings, parse_rule, rule_name

WIDTHS = st.sampled_from([1, 2, 7, 63, 64, 65, 128, 150])
GLIDER = np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], ((1, 6), (60, 7)))


@pytest.mark.parametrize("width", [1, 3, 63, 64, 65, 128, 150])
def test_all_256_rules_follow_their_tables(width):
    for rule in range(256):
        rows = [np.random.default_rng(rule).integers(0, 2, width)]
        for _ in range(5):
            rows.append(
                rule >> (4 * np.roll(rows[-1], 1) + 2 * rows[-1] + np.roll(rows[-1], -1)) & 1
            )
        np.testing.assert_array_equal(elementary.simulate(rows[0], rule, 5), rows)
        np.testing.assert_array_equal(elementary.simulate(rows[0], rule, 5, history=False), rows[5])


def test_rule_110_from_one_cell():
    rows = elementary.simulate(np.arange(80) == 68, 110, 9)
    # Read as binary numbers, its rows are sequence A006978 of the OEIS.
    numbers = [int("".join(map(str, row[:69])), 2) for row in rows]
    assert numbers == [1, 3, 7, 13, 31, 49, 115, 215, 509, 775]


@given(rule=st.integers(0, 2**18 - 1), width=WIDTHS, height=st.integers(1, 20))
def test_any_birth_and_survival_rule_follows_its_counts(rule, width, height):
    state = first = np.random.default_rng(rule).integers(0, 2, (height, width))
    for _ in range(3):
        around = sum(np.roll(state, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)) - state
        state = rule >> (around + 9 * state) & 1
    assert parse_rule(rule_name(rule)) == rule
    np.testing.assert_array_equal(life.simulate(first, rule_name(rule), 3), state)


@pytest.mark.parametrize("cells", [1, 5, 70])
def test_the_glider_moves_a_cell_each_way_in_four_steps(cells):
    expected = np.roll(GLIDER, (cells, cells), (0, 1))
    np.testing.assert_array_equal(life.simulate(GLIDER, "b3/s23", 4 * cells), expected)


def test_rle():
    assert (
        life.to_rle(GLIDER[1:4, 60:63], "B3/S23")
        == "x = 3, y = 3, rule = B3/S23:T3,3\nbo$2bo$3o!\n"
    )
    cells = np.random.default_rng(0).random((40, 50)) < 0.3
    _, *lines = life.to_rle(cells, "B3/S23").splitlines()
    assert max(map(len, lines)) <= 70
    text = re.sub(r"(\d+)(\D)", lambda run: int(run[1]) * run[2], "".join(lines))
    read = [[tag == "o" for tag in row.ljust(50)] for row in text.rstrip("!").split("$")]
    np.testing.assert_array_equal(read, cells)


@pytest.mark.parametrize("rule", ["B9/S2", "23/3", "life", ""])
def test_an_unknown_rule_is_named(rule):
    with pytest.raises(InputError, match=f"like B3/S23.*{rule!r}"):
        LifeSettings(rule=rule)


def test_a_search_keeps_to_a_given_rule():
    world, rng = life.Life(LifeSettings(rule="B36/S23")), np.random.default_rng(0)
    assert rule_name(world.mutate(world.sample(rng), None, rng)["rule"]) == "B36/S23"
