import csv

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from autotelic import open_memory
from autotelic.cli import app
from autotelic.errors import InputError
from tests.support import HEAVY, LIST_IMPORTS, assert_same_history, imported, run_here

STAR = "a large striped star on the left"


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    return run_here(tmp_path_factory.mktemp("memory") / "shapes", recipe="memory")


def ask(*arguments, typed=None):
    result = CliRunner().invoke(
        app, ["memory", *map(str, arguments)], typed, catch_exceptions=False
    )
    assert result.exit_code == 0
    return result.stdout.splitlines()


def test_queries_are_read_as_people_type_them(shapes):
    queries = "\ufeffa large striped star ? the left\ra large striped star ? ? left\r\n"
    typed = f"{queries}A large striped star ___ the left?".encode() + b" \xe9\n"
    assert ask("complete", shapes, typed=typed) == [STAR] * 3


@pytest.mark.parametrize(
    ("typed", "message"),
    [("a ?\n".encode("utf-16"), "not UTF-8"), (b"a " * 60_000, "limit of 100,000 characters")],
    ids=["UTF-16", "endless"],
)
def test_what_is_no_list_of_queries_is_refused(shapes, typed, message):
    with pytest.raises(InputError, match=message):
        ask("classify", shapes, typed=typed)


def test_actors_learn_what_one_process_does(program, shapes):
    out, _ = program("run", "memory", "shards=2", "--out", "run")
    assert "Finished 120 items" in out
    assert_same_history(program.folder / "run", shapes)
    np.testing.assert_equal(
        open_memory(program.folder / "run").arrays(), open_memory(shapes).arrays()
    )
    out, log = program(
        "memory", "complete", "run", "A large striped star ? the left?", **LIST_IMPORTS
    )
    assert out == f"{STAR}\n"
    assert not imported(log) & HEAVY


def test_answers_are_utf8_in_any_locale(program, shapes):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    query = STAR.replace(" on ", " ? ")
    assert f"{STAR} $ ×1" in program("memory", "complete", shapes, query, "--explain", **plain)[0]


def test_an_empty_folder_is_refused_before_anything_is_made(program):
    (program.folder / "empty").mkdir()
    _, err = program("run", "memory", "memory.source=empty", "--out", "run", expect=2)
    assert "empty has nothing to learn" in err
    assert not (program.folder / "run").exists()


def test_each_line_of_input_gets_one_line_of_output(shapes):
    assert ask("classify", shapes, typed=f"{STAR}\n\nzzz\n- A circle!\n") == [
        "stars",
        "",
        "",
        "circles",
    ]
    lines = ask("complete", shapes, "a large striped ? on the left", "--top", 4, "--explain")
    assert [line.split("\t")[0] for line in lines if "\t" in line] == ["0.250"] * 4
    assert any(f"^ {STAR} $ ×1" in line for line in lines)


def test_an_imagined_picture_is_described(shapes, tmp_path):
    lines = ask("imagine", shapes, STAR, "--top", 2, "--out", tmp_path / "a.png")
    assert lines[0] == f"1.000\t{STAR}\t\t{tmp_path / 'a.png'}"
    Image.open(tmp_path / "a.png").resize((320, 240)).save(tmp_path / "a.jpg")
    files = tmp_path / "a.jpg", tmp_path / "a-2.png"
    assert ask("describe", shapes, *files) == [line.split("\t")[1] for line in lines]
    assert ask("describe", shapes, files[0], "--hide", "top") == [STAR]


def test_the_games_keep_score(shapes):
    assert len(ask("game", shapes, "--rounds", 2, "--scenes", 20)) == 5
    lines = ask("play", shapes, "--seed", 0, typed="/imagine star\n")
    assert any("█" in line for line in lines)
    assert lines[-1] == "You got 0 of 0. Hints used: 0."


def test_the_experiments_write_their_plots(shapes, tmp_path):
    ask("experiments", shapes, "--queries", 10, "--out", tmp_path)
    with (tmp_path / "results.csv").open() as file:
        points = {
            (x["plot"], x["curve"], x["x"]): float(x["percent"]) for x in csv.DictReader(file)
        }
    assert len(list(tmp_path.glob("*.png"))) == len({plot for plot, *_ in points}) == 7
    noisy = "Picture to text, 20% of pixels flipped"
    assert (points[noisy, "mixed", "340"], points[noisy, "perfect", "340"]) == (100, 0)
