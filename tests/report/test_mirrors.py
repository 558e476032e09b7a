"""What goes to MLflow, with a stand-in for it."""

import shutil
from contextlib import suppress
from types import SimpleNamespace
from unittest.mock import MagicMock, Mock

import pytest

from autotelic import open_run
from autotelic.cli.federating import _mirroring
from autotelic.errors import InputError
from autotelic.report import browse, federation, mirror
from autotelic.report.camera.mirror import CameraMirror
from autotelic.storage import lock
from autotelic.storage.folder import RunFolder


@pytest.fixture
def view(monkeypatch, tmp_path):
    """Stands for every MLflow run."""
    view = Mock(**{"recall.return_value": None})
    tracking = Mock(**{"view_of.return_value": view, "folders.return_value": {}})
    for name in ("storage.tracking", "report.federation"):
        monkeypatch.setattr(f"autotelic.{name}.Tracking", lambda home: tracking)
    monkeypatch.setattr(mirror, "snapshot", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    return view


@pytest.fixture
def folder(tmp_path, unbroken):
    unwanted = shutil.ignore_patterns("report")
    return RunFolder(shutil.copytree(unbroken, tmp_path / "run", ignore=unwanted))


def test_a_live_run_is_mirrored_if_it_is_named(view, folder):
    with lock.writing(folder.lock):
        browse._catch_up([])
        assert not view.log_points.called
        browse._catch_up([folder.path])
    assert view.log_points.called
    assert not folder.report.exists()


@pytest.mark.parametrize("part", ["checkpoint", "report"])
def test_a_link_out_of_a_run_is_named_and_not_uploaded(view, folder, tmp_path, part):
    folder.report.parent.mkdir()
    folder.report.write_text("an atlas")
    file = folder.report if part == "report" else open_run(folder.path).checkpoint
    file.symlink_to(file.rename(tmp_path / "private"))
    with pytest.raises(InputError, match="not a file of its own"):
        browse._catch_up([folder.path])
    assert not view.log_weights.called
    assert view.log_bytes.called == (part != "report")


@pytest.mark.parametrize("name", ["retired/wm.safetensors", "lineage.jsonl"])
def test_a_cameras_link_is_not_uploaded(view, tmp_path, name):
    run = MagicMock(folder=RunFolder(tmp_path / "run"), attributes={"cameras": []})
    run.folder.retired.mkdir(parents=True)
    (private := tmp_path / "private").touch()
    (run.folder.path / name).symlink_to(private)
    with pytest.raises(InputError, match="not a file of its own"):
        CameraMirror(view).update(run, "running")
    assert not view.log_file.called


def point(count):
    return {"count": count, "time": 0.0, "metrics": {f"m{count % 2}": count}}


def test_a_federations_newest_points_wait_for_mlflow(view, monkeypatch):
    monkeypatch.setattr(federation, "_KEPT", 3)
    merges = federation.FederationMirror("store")
    view.log_points.side_effect = [OSError, None]
    for count in range(5):
        merges.log(None, point(count))
        merges.flush()
    assert view.log_points.call_count == 1
    monkeypatch.setattr(federation, "_REST", 0)
    merges.flush()
    (curves,) = view.log_points.call_args.args
    assert (curves.steps.tolist(), curves.values["m0"][::2].tolist()) == ([2, 3, 4], [2, 4])


@pytest.mark.parametrize("status", ["finished", "stopped", "failed"])
def test_a_federations_runs_end_as_its_coordinator_did(view, status):
    stop = SimpleNamespace(signal=15 * (status == "stopped"))
    with suppress(KeyError), _mirroring("store", stop) as merges:
        merges.log(None, point(1))
        if status == "failed":
            raise KeyError
    view.set_status.assert_called_with(status)
