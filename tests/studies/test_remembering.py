import numpy as np
import pytest
import xarray
import zarr
from PIL import Image

from autotelic import open_memory, open_run
from autotelic.errors import InputError
from autotelic.report.memory.page import write_report
from autotelic.storage.writer import RunWriter
from autotelic.studies.remembering import study
from autotelic.studies.remembering.conversation import Conversation
from tests.support import assert_same_history, run_here
from tests.worlds.footage.studio import picture_of


def remember(path, *assignments):
    return run_here(path, *assignments, recipe="memory")


def assert_same_memory(path, expected):
    assert_same_history(path, expected)
    np.testing.assert_equal(open_memory(path).arrays(), open_memory(expected).arrays())


@pytest.fixture
def source(tmp_path):
    """Sentences from two files, with pictures dealt among them."""
    folder, rng = tmp_path / "source", np.random.default_rng(0)
    folder.mkdir()
    for name in ("a", "b"):
        lines = (" ".join(rng.choice(list("uvwxyz"), 4)) for _ in range(200))
        (folder / f"{name}.txt").write_text("\n".join(lines))
    for number in range(5):
        Image.fromarray(picture_of(number)).save(folder / f"{number}.png")
        (folder / f"{number}.txt").write_text(f"picture <b>{number}</b>")
    return folder


@pytest.mark.parametrize("keys", ["", "memory.megabytes=0.03 memory.tuning=2", "preset=slides"])
def test_stops_and_the_size_of_blocks_change_nothing(tmp_path, source, monkeypatch, keys):
    keys = f"memory.source={source}", *keys.split()
    whole = remember(tmp_path / "whole", *keys)
    monkeypatch.setattr(study, "_BLOCK", 100)
    monkeypatch.setattr(study, "_ROUND", 300)
    for budget in (1, 137, "all", "all"):
        remember(tmp_path / "broken", *keys, f"budget={budget}")
    assert_same_memory(tmp_path / "broken", whole)
    assert open_run(whole).count == 405
    assert len(list((tmp_path / "broken" / "memory.zarr").glob("0*"))) == 2


def test_a_memory_that_was_written_but_not_committed_does_not_count(tmp_path, source, monkeypatch):
    run = remember(tmp_path / "run", f"memory.source={source}", "budget=50")
    with monkeypatch.context() as patch:
        patch.setattr(RunWriter, "commit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            remember(run, f"memory.source={source}")
    assert len(open_memory(run).contents) == 50
    remember(run, f"memory.source={source}")
    assert_same_memory(run, remember(tmp_path / "whole", f"memory.source={source}"))


def test_resuming_adds_what_is_new_and_nothing_twice(tmp_path, source):
    run = remember(tmp_path / "run", f"memory.source={source / 'a.txt'}", "budget=200")
    with pytest.raises(InputError, match="budget=200 is spent"):
        remember(run, f"memory.source={source}", "budget=200")
    assert open_run(remember(run, f"memory.source={source}")).count == 405
    with (source / "a.txt").open("a") as file:
        file.write("\nOne line more.")
    assert open_run(remember(run, f"memory.source={source}"))["text"][405:] == ["One line more."]
    memory = open_memory(run)
    assert memory.classify("one more")[0].text == "a"
    (answer,) = memory.imagine("picture 3")
    assert answer.origin == "3.png"
    np.testing.assert_array_equal(answer.picture, picture_of(3))
    assert "picture &lt;b&gt;3" in write_report(open_run(run)).read_text()


def test_the_layout_is_plain_zarr_and_damage_is_named(tmp_path):
    (tmp_path / "me.txt").write_text("To be.\nBe!")
    run = remember(tmp_path / "run", f"memory.source={tmp_path / 'me.txt'}")
    stored = zarr.open(run / "memory.zarr", mode="r")["000000000002"]
    assert {name: array[:].tolist() for name, array in stored.arrays() if array.size} == {
        "vocabulary": ["", "be", "to"],
        "text": [0, 2, 1, 0, 1, 0],
        "suffixes": [3, 0, 2, 4, 1],
        "names": ["me"],
        "sources": [0, 0],
    }
    assert xarray.open_zarr(run / "history.zarr")["text"].values.tolist() == ["To be.", "Be!"]
    (run / "memory.zarr" / "000000000002" / "text" / "c" / "0").unlink()
    with pytest.raises(InputError, match="a chunk of text is missing"):
        open_memory(run)


def test_a_lenia_run_is_captioned_from_its_measurements(tmp_path, unbroken):
    memory, lenia = (
        open_memory(remember(tmp_path / "run", f"memory.source={unbroken}")),
        open_run(unbroken),
    )
    volumes = {}
    for size in ("small", "large"):
        rows = [int(x.origin.split()[1]) for x in memory.imagine(f"{size} pattern", top=5)]
        assert (lenia["label"][:][rows] == 2).all()
        volumes[size] = lenia["features/volume"][:][rows]
    assert volumes["small"].max() < volumes["large"].min()
    with pytest.raises(InputError, match="is not a memory"):
        open_memory(unbroken)


def test_a_person_asks_and_is_asked(tmp_path):
    (tmp_path / "me.txt").write_text("The red fox sleeps")
    memory = open_memory(remember(tmp_path / "run", f"memory.source={tmp_path / 'me.txt'}"))
    typed, said = (
        iter(["the ? fox ?", "/imagine fox", "", "no idea", "The red fox sleeps!", "/quit"]),
        [],
    )
    Conversation(memory, np.random.default_rng(0), lambda _: next(typed), said.append).hold()
    assert said[1:3] == ["the red fox sleeps  (me)", "Sorry: the memory holds no pictures"]
    assert [line.count("?") for line in said[4:6]] == [2, 1]
    assert said[-1] == "\nYou got 1 of 1. Hints used: 1."
