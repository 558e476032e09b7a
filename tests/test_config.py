import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotelic import config
from autotelic.errors import InputError


def test_the_default_is_the_papers_scale():
    loaded = config.load("lenia")
    assert (loaded.budget, loaded.lenia.size, loaded.lenia.frames) == (5000, 256, 200)
    assert loaded.round <= 100


def test_keys_win_over_the_preset_in_any_order():
    loaded = config.load("lenia", ["round=7", "preset=hgs"])
    assert (loaded.round, loaded.explorer.space, loaded.lenia.patches) == (7, "hand", 0)


@pytest.mark.parametrize("recipe", ["lenia", "life", "elementary", "arm", "world=module:name"])
def test_stored_settings_load_as_they_were(tmp_path, recipe):
    loaded = config.load(recipe, ["seed=5", "shards=3", "budget=1e3"])
    (tmp_path / "config.toml").write_bytes(config.dump(loaded))
    assert config.load(str(tmp_path / "config.toml")) == loaded


def test_a_file_as_notepad_saves_it(tmp_path):
    text = '\ufeffrecipe = "lenia"\r\npreset = "quick"\r\n[lenia]\r\nR = [3, 9] # é\r\n'
    (tmp_path / "my run.toml").write_bytes(text.encode())
    expected = config.load("lenia", ["preset=quick", "lenia.R=3,9"])
    assert config.load(str(tmp_path / "my run.toml")) == expected


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("budgt=5", "unknown setting budgt. Did you mean budget?"),
        ("beta=5", "Did you mean explorer.vae.beta?"),
        ("budget", "'budget' is not a setting"),
        ("budget=0", "budget must be between 1 and"),
        ("budget=1.5", "budget can't be 1.5"),
        ("budget=true", "budget can't be true"),
        ("budget=", "budget can't be ''"),
        ("seed=-1", "seed must be between 0 and"),
        ("shards=0", "shards must be between 1 and"),
        ("shards=many", "shards can't be 'many'"),
        ("device=tpu", "'auto', 'cpu' or 'cuda'"),
        ("lenia.R=13", "lenia.R can't be 13: it should be a range"),
        ("lenia.R=9,3", "lenia.R must go from low to high"),
        ("lenia.size=100000", "lenia.size must be between 8 and 2,048, not 100000"),
        ("explorer.vae.beta=nan", "explorer.vae.beta must be between"),
        ("explorer.vae.size=40", "explorer.vae.size must be a multiple of 16"),
        ("lenia.R=2.5,4", "should be a valid integer"),
        ("lenia.creatures=caf\udce9.json", "is not UTF-8 text"),
        ("budget=5\nseed=1", "budget can't be"),
        pytest.param(f"seed={'9' * 5000}", "seed can't be", id="endless number"),
        ("preset=quik", "unknown preset quik. Choose from: quick, default"),
    ],
)
def test_bad_settings_are_named(assignment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        config.load("lenia", [assignment])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("recipe = “lenia”", "left double quotation mark"),
        ('recipe =\xa0"lenia"', "no-break space"),
        ("recipe = lenia", 'Put text in "quotes"'),
        ('lenia.creatures = "C:\\Users\\me.json"', "'single quotes'"),
    ],
)
def test_a_slip_in_a_file_is_named(tmp_path, line, cause):
    (tmp_path / "run.toml").write_text(f"seed = 1\n{line}\n", "utf-8")
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        config.load(str(tmp_path / "run.toml"))


@given(
    st.sampled_from(["2024", "1.50", "2024-01-01", "true", "1,2"])
    | st.text("1e.,[=é #", min_size=1)
)
def test_a_name_is_kept_as_typed_whatever_it_looks_like(name):
    loaded = config.load("camera", [f"federation.site={name}"])
    assert loaded.federation.site == name.strip()
    assert config.restore(config.flat(loaded)) == loaded


def test_resuming_reports_changes_and_guards_what_is_stored():
    before = config.flat(config.load("lenia"))
    assert config.changes(before, config.restore(before, ["budget=6000", "seed=0"])) == {
        "budget": 6000
    }
    with pytest.raises(InputError, match=r"lenia\.size is 256 in this run"):
        config.changes(before, config.restore(before, ["lenia.size=128"]))
