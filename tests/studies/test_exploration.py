import sys

import numpy as np
import pytest
import xarray

from autotelic import config, open_run
from autotelic.storage import history
from autotelic.worlds.lenia import Lenia
from tests.support import SMALL, arrays, assert_same_history, run_here


def test_the_history_has_the_promised_arrays(unbroken):
    stored = arrays(unbroken)
    rules = {f"params/{name}" for name in ("R", "T", "m", "s", "b", "rings")}
    assert rules | {"goal", "parent", "label"} < stored.keys()
    assert {len(array) for array in stored.values()} == {240}
    assert (stored["observation"].shape, stored["observation"].dtype) == ((240, 64, 64), np.uint8)
    parents = stored["parent"]
    assert (parents[:50] == -1).all()
    assert ((parents[50:] >= 0) & (parents[50:] < np.arange(50, 240))).all()
    assert xarray.open_zarr(unbroken / "history.zarr").sizes["row"] == 240
    assert xarray.open_zarr(unbroken / "history.zarr", group="params")["b"].dims == ("row", "ring")


def test_every_row_replays_exactly(unbroken):
    run, world = open_run(unbroken), Lenia(config.load(str(unbroken / "config.toml")).lenia, "cpu")
    outcomes = world.run(run.records("params", world.schema.params))
    np.testing.assert_array_equal(outcomes["observation"], run["observation"][:])
    np.testing.assert_array_equal(outcomes["label"], run["label"][:])
    assert run.commit.metrics["found/animal"] == (outcomes["label"] == 1).sum() > 0


def test_extending_a_run_from_any_row_equals_an_unbroken_run(tmp_path, unbroken):
    for budget in (1, 7, 40, 61, 100, 133, 139, 211, 240):
        run_here(tmp_path, *SMALL, f"budget={budget}")
        assert_same_history(tmp_path, unbroken, budget)
    checkpoints = sorted(path.name for path in (tmp_path / "checkpoints").iterdir())
    assert checkpoints == ["000000000220.safetensors", "000000000240.safetensors"]
    last = f"checkpoints/{checkpoints[-1]}"
    assert (tmp_path / last).read_bytes() == (unbroken / last).read_bytes()


def test_a_commit_that_fails_half_way_leaves_the_one_before(tmp_path, unbroken, monkeypatch):
    consolidate = history._consolidate

    def fail_once(_):
        monkeypatch.setattr(history, "_consolidate", consolidate)
        raise OSError("No space left on device")

    def progress(commit):
        if commit.count == 100:
            monkeypatch.setattr(history, "_consolidate", fail_once)

    with pytest.raises(OSError, match="No space"):
        run_here(tmp_path, *SMALL, progress=progress)
    assert open_run(tmp_path).status == "failed"
    assert_same_history(tmp_path, unbroken, 100)
    assert_same_history(run_here(tmp_path, *SMALL), unbroken)
    assert open_run(tmp_path).curves().steps.tolist() == list(range(20, 241, 20))


def test_a_process_that_is_told_to_exit_leaves_a_stopped_run(tmp_path):
    with pytest.raises(SystemExit):
        run_here(tmp_path, *SMALL, progress=lambda commit: sys.exit(1))
    assert (open_run(tmp_path).status, open_run(tmp_path).count) == ("stopped", 20)


def test_a_grid_for_the_torch_path(tmp_path):
    run = open_run(run_here(tmp_path, *SMALL, "lenia.size=20", "lenia.R=2,20", "budget=90"))
    assert run["observation"].shape == (90, 20, 20)
    assert len(set(run["label"][:])) > 1
