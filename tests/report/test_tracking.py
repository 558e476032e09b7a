"""Runs as MLflow shows them."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from autotelic import open_run
from autotelic.report.browse import _catch_up
from autotelic.report.mirror import Mirror
from autotelic.storage import journal, lock
from autotelic.storage.folder import RunFolder
from autotelic.storage.tracking import Tracking
from autotelic.storage.writer import RunWriter
from tests.report.browsing import chromium
from tests.servers import play_alone
from tests.support import ROOT, SMALL, loopback_only, run_here, tracked


def test_browsing_ends_a_killed_run_and_fills_its_gap(tmp_path, monkeypatch):
    home = tmp_path / "50% of a? földer"
    home.mkdir()
    monkeypatch.chdir(home)
    folder = RunFolder(run_here(home / "run", *SMALL, "budget=40"))
    with lock.writing(folder.lock):
        RunWriter(folder, {}, {}).begin(open_run(folder.path).settings, {})
        Mirror(Tracking(home)).update(folder.path)
    run_here(folder.path, *SMALL, "budget=100")
    RunWriter(folder, {}, {}).begin(open_run(folder.path).settings, {})
    assert tracked(home)[1][0].info.status == "RUNNING"
    _catch_up([])
    _catch_up([folder.path])
    client, (run,) = tracked(home)
    assert run.info.status == "KILLED"
    points = client.get_metric_history(run.info.run_id, "share/animal")
    assert sorted(point.step for point in points) == [20, 40, 60, 80, 100]
    assert {path.name for path in tmp_path.iterdir()} == {home.name}
    assert (home / "mlflow.db").exists()
    client.delete_experiment(run.info.experiment_id)
    _catch_up([folder.path])
    assert [run.info.status for run in tracked(home)[1]] == ["KILLED"]
    folder.path.rename(home / "moved")
    _catch_up([])
    (run,) = tracked(home)[1]
    assert run.data.tags["autotelic.path"] == str(home / "moved")
    client.delete_run(run.info.run_id)
    _catch_up([])
    assert not tracked(home)[1]


def test_each_camera_and_model_is_a_child_run(tmp_path, cameras):
    for _ in range(2):
        Mirror(Tracking(tmp_path)).update(cameras)
    client, runs = tracked(tmp_path)
    named = {run.info.run_name: run for run in runs}
    parent = named.pop("run (curious, seed 2)")
    trained = [line for line in journal.read(cameras / "lineage.jsonl") if "losses" in line]
    models = {f"model {line['model']}" for line in trained}
    assert len(runs) == len(models) + 3
    assert named.keys() == {"camera north", "camera Süd Ost", *models}
    assert {run.data.tags["mlflow.parentRunId"] for run in named.values()} == {parent.info.run_id}
    assert {run.info.status for run in runs} == {"FINISHED"}
    points = client.get_metric_history(named["model wm_00_00"].info.run_id, "loss/epoch")
    losses = [loss for line in trained if line["model"] == "wm_00_00" for loss in line["losses"]]
    assert [point.value for point in sorted(points, key=lambda point: point.step)] == losses
    north = named["camera north"].info.run_id
    rates = [point.value for point in client.get_metric_history(north, "camera/alert_rate")]
    assert round(100 * sum(rates)) == open_run(cameras)["cameras/north/alerts"][:].sum()
    assert any("attention" in file.path for file in client.list_artifacts(north, "images"))


def test_ui_finds_this_folders_runs_and_shows_their_atlas(tmp_path, unbroken):
    shutil.copytree(unbroken, tmp_path / "runs" / "mine", ignore=shutil.ignore_patterns("report"))
    run_here(tmp_path / "arm", "budget=300", recipe="arm")
    script = [sys.executable, "-m", "tests.report.inside_mlflow", tmp_path, chromium()]
    seen = json.loads(subprocess.check_output(loopback_only(*script), cwd=ROOT, timeout=400))
    assert seen == {"faults": [], "seen": "240 of 240", "frame": "frame 2 of 40"}
    client, runs = tracked(tmp_path)
    arm, _ = sorted(runs, key=lambda run: run.info.run_name)
    assert arm.info.run_name == "arm (low_dimensional, novelty, seed 0)"
    pictures = [file.path for file in client.list_artifacts(arm.info.run_id, "images")]
    assert sum(path.endswith(".png") for path in pictures) == 2


def test_a_server_that_is_down_hangs_and_returns_gets_each_point_once(tmp_path):
    try:
        play_alone("tests.report.remote_mlflow", tmp_path)
    finally:
        print(*map(Path.read_text, tmp_path.glob("said")))
