import multiprocessing
import os
import shutil
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest

from autotelic import open_run
from autotelic.errors import ActorLost, InputError, RunError
from autotelic.report.mirror import Mirror
from autotelic.storage import checkpoints
from autotelic.storage.folder import RunFolder
from autotelic.storage.tracking import Tracking
from autotelic.studies.exploration.learner import Learner
from tests.support import SMALL, assert_same_history, run_here, tracked


@pytest.fixture(scope="module")
def halfway(tmp_path_factory):
    return run_here(tmp_path_factory.mktemp("halfway") / "run", *SMALL, "budget=140")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("damage", [flip_a_bit, Path.unlink])
def test_a_damaged_checkpoint_costs_no_row_and_changes_none(
    tmp_path, halfway, unbroken, damage, capsys
):
    path = shutil.copytree(halfway, tmp_path / "run")
    damage(max((path / "checkpoints").iterdir()))
    assert_same_history(run_here(path, *SMALL, "budget=200"), unbroken, 200)
    assert "Going on from the checkpoint before" in capsys.readouterr().err


def test_a_checkpoint_keeps_arrays_of_any_layout(tmp_path):
    grid = np.arange(24).reshape(4, 6)
    state = {
        "turned": grid.T,
        "sparse": grid[::2, ::-1],
        "spread": np.broadcast_to(grid[0], (3, 6)),
    }
    checkpoints.write(tmp_path / "file", state)
    np.testing.assert_equal(checkpoints.read(tmp_path / "file"), state)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (flip_a_bit, "is torn"),
        (lambda path: path.write_bytes(path.read_bytes()[:20]), "is torn"),
        (lambda path: path.write_bytes(b""), "is torn"),
        (Path.unlink, "is missing"),
    ],
)
def test_a_damaged_chunk_is_an_error_that_names_it(tmp_path, halfway, damage, said):
    path = shutil.copytree(halfway, tmp_path / "run")
    for chunk in ("history.zarr/params/R/c/0", "metrics.zarr/c/0/0"):
        damage(path / chunk)
    with pytest.raises(InputError, match=f"params/R.* {said}"):
        open_run(path)["params/R"][7]
    with pytest.raises(InputError, match=f"metrics.zarr {said}"):
        open_run(path).curves()
    with pytest.raises(InputError, match=f"params/R.* {said}"):
        run_here(path, *SMALL)
    assert open_run(path).count == 140


def test_a_lost_chunk_of_a_memorys_pictures_is_not_taken_for_rows_that_have_none(tmp_path):
    run_here(tmp_path, "budget=20", recipe="memory")
    assert open_run(tmp_path)["picture"][:].any()
    (tmp_path / "history.zarr/picture/c/0/0/0").unlink()
    with pytest.raises(InputError, match="picture/c/0/0/0 is missing"):
        open_run(tmp_path)["picture"][:]


def test_a_forked_child_can_read_a_run(halfway):
    labels = open_run(halfway)["label"]
    assert len(labels[:]) == 140
    child = multiprocessing.get_context("fork").Process(target=lambda: labels[:], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_chunk_that_goes_missing_under_a_writer_is_not_made_anew(tmp_path, halfway):
    path = shutil.copytree(halfway, tmp_path / "run")
    with pytest.raises(InputError, match="parent/c/0 is missing"):
        run_here(path, *SMALL, progress=lambda _: (path / "history.zarr/parent/c/0").unlink())


def test_a_learner_that_dies_returns_unless_it_always_does(
    tmp_path, halfway, unbroken, monkeypatch
):
    path, save, deaths = shutil.copytree(halfway, tmp_path / "run"), Learner.save, [160, 160, 180]

    def die_or_save(learner, checkpoint):
        if deaths and int(checkpoint.stem) == deaths[0]:
            raise ActorLost(f"Ray lost the learner at {deaths.pop(0)}")
        save(learner, checkpoint)

    monkeypatch.setattr(Learner, "save", die_or_save)
    assert_same_history(run_here(path, *SMALL, "budget=180"), unbroken, 180)
    deaths += [200] * 3
    with pytest.raises(RunError, match="lost the learner at 200"):
        run_here(path, *SMALL)
    assert (open_run(path).status, open_run(path).count) == ("failed", 180)
    Mirror(Tracking(tmp_path)).update(path)
    (run,) = tracked(tmp_path)[1]
    assert run.info.status == "FAILED"
    assert "lost the learner at 200" in run.data.tags["autotelic.error"]


def test_a_disk_that_is_nearly_full_stops_the_run_at_a_commit(tmp_path, monkeypatch):
    free, usage = [10**9, 10**9, 10**6], namedtuple("usage", "free")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage(free.pop(0)))
    with pytest.raises(RunError, match=r"nearly full.* All 40 rows are saved"):
        run_here(tmp_path, *SMALL)
    assert open_run(tmp_path).count == 40


def test_all_that_a_commit_names_is_synced_before_it_is_made(tmp_path, monkeypatch):
    folder, synced, commits = RunFolder(tmp_path), {}, []
    fsync, replace = os.fsync, Path.replace

    def note(descriptor):
        status = os.fstat(descriptor)
        synced[status.st_ino] = status.st_mtime_ns
        fsync(descriptor)

    def check(source, target):
        if target == folder.history / "zarr.json":
            stores = folder.history, folder.metrics, folder.checkpoints
            paths = {path for store in stores for path in store.rglob("*")}
            commits.append(
                {p for p in paths if synced.get(p.stat().st_ino) != p.stat().st_mtime_ns}
            )
        return replace(source, target)

    monkeypatch.setattr(os, "fsync", note)
    monkeypatch.setattr(Path, "replace", check)
    run_here(tmp_path, *SMALL, "budget=40")
    assert commits == [set()] * 4
