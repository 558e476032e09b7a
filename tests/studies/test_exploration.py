import sys

import numpy as np
import pytest
import xarray

from autotelic import config, open_run
from autotelic.errors import RunError
from autotelic.learners.goals.spaces.frozen import FrozenEncoder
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
    replace_file = history.replace_file

    def fail_once(*_):
        monkeypatch.setattr(history, "replace_file", replace_file)
        raise OSError("No space left on device")

    def progress(commit):
        if commit.count == 100:
            monkeypatch.setattr(history, "replace_file", fail_once)

    with pytest.raises(RunError, match="All 100 rows are saved"):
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


@pytest.mark.parametrize("space", ["random", "pretrained"])
def test_what_shards_take_over_in_large_rounds_changes_nothing(
    tmp_path, unbroken, monkeypatch, space
):
    keys = *SMALL, "budget=150", "round=50", "lenia.frames=10", f"explorer.space={space}"
    keys += f"explorer.pretrain.source={unbroken}", "explorer.pretrain.rounds=1"
    plain = run_here(tmp_path / "plain", *keys)
    monkeypatch.setattr("autotelic.studies.exploration.learner._LARGE_ROUND", 50)
    encode, encoded = FrozenEncoder.__call__, []
    monkeypatch.setattr(FrozenEncoder, "__call__", lambda *x: encoded.append(x[2]) or encode(*x))
    for budget in (110, 150):
        run_here(tmp_path / "lent", *keys, "block=25", f"budget={budget}")
    assert encoded[-2:] == [50, 75]
    assert open_run(tmp_path / "lent")["params/body"].chunks[0] == 25
    assert_same_history(tmp_path / "lent", plain)
