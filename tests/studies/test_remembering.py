import os
import shutil

import numpy as np
import pytest
import xarray
import zarr
from PIL import Image

from autotelic import open_memory, open_run
from autotelic.errors import ActorLost, InputError
from autotelic.report.memory.page import write_report
from autotelic.storage.commit import Extent
from autotelic.storage.folder import RunFolder
from autotelic.storage.writer import RunWriter
from autotelic.studies.remembering import study
from autotelic.studies.remembering.conversation import Conversation
from autotelic.studies.remembering.workers import Keeper
from autotelic.studies.watching.rows import columns, row_type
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


@pytest.mark.parametrize("keys", ["", "memory.megabytes=0.03 memory.tuning=2"])
def test_a_learner_that_dies_changes_nothing(tmp_path, source, monkeypatch, keys):
    keys = f"memory.source={source}", *keys.split()
    whole, save, saves = remember(tmp_path / "whole", *keys), Keeper.save, []

    def save_and_die(keeper, checkpoint):
        save(keeper, checkpoint)
        saves.append(int(checkpoint.stem))
        if saves[-1] > saves[0] and saves.count(saves[-1]) == 1:
            raise ActorLost("Ray lost the learner")

    monkeypatch.setattr(study, "_ROUND", 100)
    monkeypatch.setattr(Keeper, "save", save_and_die)
    assert_same_memory(remember(tmp_path / "broken", *keys), whole)
    assert saves[0] < saves[-1] == saves[-2] == 405


@pytest.mark.parametrize(("torn", "megabytes"), [("*/text/c/0", 9), ("**/zarr.json", 0.03)])
def test_a_damaged_memory_is_learned_again(tmp_path, source, torn, megabytes, capsys):
    Image.new("L", (80, 60)).save(source / "0.png")
    keys = f"memory.source={source}", f"memory.megabytes={megabytes}", "memory.tuning=2"
    run = remember(tmp_path / "run", *keys)
    whole = shutil.copytree(run, tmp_path / "whole")
    for file in (run / "memory.zarr").glob(torn):
        file.write_bytes(file.read_bytes()[:20])
    assert_same_memory(remember(run, *keys), whole)
    assert "Learning the run's rows again" in capsys.readouterr().err


def test_a_lost_round_leaves_no_pictures_in_later_rows(tmp_path, source, monkeypatch):
    (tmp_path / "plain.txt").write_text("a line\n" * 400)
    plain = f"memory.source={tmp_path / 'plain.txt'}"
    run = remember(tmp_path / "run", plain, "budget=10")
    with monkeypatch.context() as patch:
        patch.setattr(RunWriter, "commit", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            remember(run, f"memory.source={source}")
    assert not open_run(remember(run, plain))["picture"][:].any()


def test_every_file_of_a_memory_is_synced(tmp_path, monkeypatch):
    synced, sync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: [synced.add(os.fstat(file).st_ino), sync(file)])
    stored = list((remember(tmp_path / "run", "budget=3") / "memory.zarr").rglob("*"))
    assert len(stored) > 20
    assert {path.stat().st_ino for path in stored} <= synced


def test_a_picture_is_known_by_its_content_and_not_by_its_path(tmp_path):
    for number, part in enumerate(("train", "test")):
        (folder := tmp_path / "all" / part / "cats").mkdir(parents=True)
        Image.fromarray(picture_of(number)).save(folder / "1.png")
        (folder / "1.txt").write_text("a cat")
    sources = (tmp_path / "all" / part for part in ("train", "test", ""))
    counts = [open_run(remember(tmp_path / "run", f"memory.source={x}")).count for x in sources]
    assert counts == [1, 2, 2]


def test_a_run_is_known_by_its_id_and_not_by_its_name(tmp_path):
    for seed in "01":
        run_here(tmp_path / seed / "arm", "budget=5", f"seed={seed}", recipe="arm")
    shutil.copytree(tmp_path / "0" / "arm", tmp_path / "renamed")
    sources = (tmp_path / name for name in ("0/arm", "1/arm", "renamed"))
    counts = [open_run(remember(tmp_path / "run", f"memory.source={x}")).count for x in sources]
    assert counts == [5, 10, 10]


def test_the_frames_that_cameras_still_hold_are_captioned(tmp_path):
    rows = np.zeros(1100, row_type(8))
    rows["frame"], rows["pan"][1050:1060], rows["tilt"][1090:] = 100, 90, 30
    rows["keep"][[7, 1007, 1008]], rows["frame"][1007] = True, 10
    rows["alarms"][[1007, 1055]], rows["alerts"][1055], rows["frame"][1055] = 1, 1, 200
    (folder := RunFolder(tmp_path / "watch")).path.mkdir()
    folder.config.write_text('recipe = "camera"')
    cameras = ["gate", "lost"]
    RunWriter(folder, columns(cameras, 8), {"cameras": cameras}).commit(
        len(rows),
        {f"cameras/gate/{name}": rows[name] for name in rows.dtype.names},
        {"alerts/count": 1},
        {"cameras/gate": Extent(rows=1100, thinned=1050, expired=1000, settled=0)},
    )
    memory = open_memory(remember(tmp_path / "run", f"memory.source={folder.path}"))
    learned = dict(zip(memory.run["origin"][:], memory.run["text"][:], strict=True))
    assert [int(origin.split()[1]) for origin in learned] == [1007, 1008, *range(1050, 1100)]
    assert learned["row 1007 of gate in watch"] == "dark low left alarm from gate"
    assert learned["row 1099 of gate in watch"] == "dim high left view from gate"
    (alert,) = memory.imagine("alert")
    assert alert.text == "bright low right alert from gate"
    assert (alert.picture == 200).all()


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
    with pytest.raises(InputError, match="text/c/0 is missing"):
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
