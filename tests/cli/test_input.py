import pytest

from tests.support import HEAVY, LIST_IMPORTS, imported


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run lenia budgt=5 --out new", "Did you mean budget?"),
        ("run lenia budget=-5 --out new", "budget must be between"),
        ("run lena --out new", "unknown recipe lena"),
        ("run broken.toml --out new", "broken.toml is not valid TOML"),
        ("run missing.toml --out new", "missing.toml can't be read"),
        ("run lenia --out broken.toml", "--out broken.toml can't be made"),
        ("run lenia --out new --address 127.0.0.1", "HOST:PORT"),
        ("run lenia block=100000 --out new", "block must be at most"),
        ("run lenia explorer.inverse=linear --out new", "explorer.inverse=linear needs"),
        ("run arm explorer.space=online --out new", "explorer.space=online needs pictures"),
        ("run arm arm.preset=long --out new", "arm.preset can't be 'long'"),
        ("run arm test.goals=broken.toml --out new", "has no line of 2 numbers"),
        ("run world=nowhere:thing --out new", "No module named 'nowhere'"),
        ("run world=nowhere --out new", "MODULE:NAME"),
        ("compare arm explorer.interest=tree,bush --out new", "can't be 'bush'"),
        ("compare arm explorer.space=outcome,hand --out new", "needs pictures"),
        ("show ~nobody-at-all", "is not a run"),
        ("run life life.rule=B9/S23 --out new", "life.rule must be like B3/S23"),
        (
            "run elementary elementary.rule=256 --out new",
            "elementary.rule must be between 0 and 255",
        ),
        ("run lenia lenia.creatures=broken.toml --out new", "broken.toml is not valid JSON"),
        ("run lenia explorer.like.picture=broken.toml --out new", "can't be read as a picture"),
        ("run lenia explorer.like.rows=5 --out new", "names row 5, and the run has 0 rows"),
        ("run lenia preset=pgl explorer.pretrain.source=. --out new", "holds no pictures"),
        ("show new", "new is not a run"),
        ("resume .", "is not a run: it has no history.zarr"),
        ("report broken.toml", "is not a run"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(program, arguments, message):
    (program.folder / "broken.toml").write_text('recipe = "lenia\n')
    (program.folder / "config.toml").write_text("of_another_program = true")
    before = snapshot(program.folder)
    out, err = program(*arguments.split(), expect=2)
    assert message in err
    assert (out, err.count("\n")) == ("", 1)
    assert snapshot(program.folder) == before


def test_a_run_is_never_overwritten(program, unbroken):
    before = snapshot(unbroken)
    assert "already holds" in program("run", "lenia", "--out", unbroken, expect=2)[1]
    assert snapshot(unbroken) == before


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("--help", {"numpy", "pydantic", "zarr"}),
        ("show", {"numba", "matplotlib"}),
        ("report", set()),
    ],
)
def test_light_commands_import_nothing_heavy(program, unbroken, command, unwanted):
    assert not imported(program(command, unbroken, **LIST_IMPORTS)[1]) & (unwanted | HEAVY)
