import json
import re
import signal

import numpy as np
import pytest
import xarray

from autotelic import config, open_run
from autotelic.errors import InputError
from autotelic.learners.curiosity.modelling import Modelling
from autotelic.report.atlas import write_any_report
from autotelic.storage import journal
from autotelic.studies.catalogue import study_for
from tests.support import TINY, arrays, assert_same_history, rows_in, run_here, tracked, wait_for


def watch(path, *keys):
    return run_here(path, *TINY, *keys, recipe="camera")


def lineage(path):
    lines = journal.read(path / "lineage.jsonl")
    return [{key: line[key] for key in line if key not in ("began", "seconds")} for line in lines]


def assert_same_run(path, expected):
    assert_same_history(path, expected)
    assert lineage(path) == lineage(expected)
    assert (path / "alerts.jsonl").read_text() == (expected / "alerts.jsonl").read_text()
    for name in ("events/seen", "frames/false_alarms", "alerts/count"):
        assert open_run(path).commit.metrics[name] == open_run(expected).commit.metrics[name]


def test_all_four_steps_are_drawn_and_models_age_into_generations(watched):
    lines, dreamers, parents = lineage(watched), set(), {}
    for step in ("train_model", "dream", "train_agent", "drive"):
        assert {line["model"][-2:] for line in lines if line["step"] == step} == {"00", "01"}
    for line in lines:
        assert re.fullmatch(r"(wm|ag)_\d\d_0[01]", line["model"])
        parent = line.get("parent"), line.get("parent_restart")
        if line["step"] == "dream":
            dreamers.add((line["model"], line["restart"]))
        elif line["step"] == "train_agent":
            assert parent in dreamers
            parents[line["model"]] = parent
        elif line["step"] == "drive":
            assert parent == parents[line["model"]]
    retired = {line["model"] for line in lines if line["step"] == "retire" and line["epochs"] == 6}
    assert retired == {path.stem for path in (watched / "retired").iterdir()}
    assert {name[:2] for name in retired} == {"wm", "ag"}
    assert any(line["model"].startswith("wm_01") for line in lines)


def test_plain_xarray_opens_a_camera(watched):
    camera = xarray.open_zarr(watched / "history.zarr", group="cameras/camera", chunks=None)
    assert camera.frame.shape == (400, 32, 32, 3)
    assert set(camera.why.values) == {0, 1, 2, 3}


def test_stops_at_any_frame_change_nothing(tmp_path, watched):
    for budget in (1, 80, 133, 134, 280, 400):
        assert open_run(watch(tmp_path, f"budget={budget}")).count == budget
    assert_same_run(tmp_path, watched)


def test_actors_and_a_kill_change_nothing_and_mlflow_has_it_all(program, watched):
    path = program.folder / "run"
    process = program.start("run", "camera", *TINY, "--out", path)
    wait_for(lambda: rows_in(path) >= 200)
    process.send_signal(signal.SIGKILL)
    process.communicate()
    program("resume", path)
    assert_same_run(path, watched)
    shown = json.loads(program("show", path, "--json")[0])
    assert {"events/seen", "events/reported", "frames/on_distractor"} <= shown["metrics"].keys()
    client, runs = tracked(program.folder)
    (run,) = [one for one in runs if "mlflow.parentRunId" not in one.data.tags]

    def logged(folder):
        return {file.path.split("/")[-1] for file in client.list_artifacts(run.info.run_id, folder)}

    assert logged("retired") == {file.name for file in (path / "retired").iterdir()}
    assert {"attention.png", "poses.png", "poses-3d.png"} <= logged("diagnostics/camera")
    assert {"embeddings.png", "loss-world-models.png"} <= logged("diagnostics/Population")
    assert "Where it looked" in (path / "report" / "index.html").read_text()


def test_after_a_damaged_checkpoint_the_clock_goes_on(tmp_path):
    watch(tmp_path, "budget=130")
    max((tmp_path / "checkpoints").glob("*.safetensors")).write_bytes(b"")
    times = arrays(watch(tmp_path, "budget=170"))["cameras/camera/time"]
    np.testing.assert_array_equal(times, 2 * np.arange(170))


def test_a_collapsed_model_retires_and_never_judges(tmp_path, monkeypatch):
    sound = Modelling.embeddings
    monkeypatch.setattr(Modelling, "embeddings", lambda *a: sound(*a) | {"spread": np.zeros(1)})
    watch(tmp_path, "budget=130")
    assert {line["cause"] for line in lineage(tmp_path) if line["step"] == "retire"} == {"collapse"}
    assert np.isnan(arrays(tmp_path)["cameras/camera/score"]).all()


def test_the_originals_design_runs_at_a_small_size(tmp_path):
    assert study_for(config.load("camera", ["preset=sage"])).end == 8000
    small = "agent.width=32", "agent.layers=1", "model.patch=16", "budget=260"
    run = arrays(run_here(tmp_path, "preset=sage", *TINY, *small, recipe="camera"))
    pan, why = run["cameras/camera/pan"], run["cameras/camera/why"]
    driven = np.flatnonzero((why[1:] < 2) & (why[:-1] < 2))
    assert len(driven) > 40
    assert np.abs(np.diff(pan))[driven].max() <= 10.001


def test_several_cameras_feed_one_population(tmp_path):
    cameras = "cameras.north.pan=[0,30]", "cameras.Süd Ost.events=none"
    whole = watch(tmp_path / "whole", "budget=205", *cameras)
    for budget in (77, 205):
        watch(tmp_path / "parts", f"budget={budget}", *cameras)
    assert_same_history(tmp_path / "parts", whole)
    rows = arrays(whole)
    assert (len(rows["cameras/north/pan"]), len(rows["cameras/Süd Ost/pan"])) == (103, 102)
    assert rows["cameras/north/pan"].min() >= 0 > rows["cameras/Süd Ost/pan"].min()
    assert all(
        np.isfinite(rows[f"cameras/{name}/score"][-20:]).any() for name in ("north", "Süd Ost")
    )
    with pytest.raises(InputError, match="cameras are north, Süd Ost"):
        watch(whole, cameras[0])


@pytest.mark.parametrize(
    "keys", [["budget=1"], ["budget=3", "cameras.a.wind=true", "cameras.b.fov=20"]]
)
def test_the_shortest_run_has_a_report(tmp_path, keys):
    assert "Where it looked" in write_any_report(watch(tmp_path, *keys)).read_text()


def test_a_disk_budget_thins_dull_frames_and_then_expires_them(tmp_path):
    keys = "policy=patrol", "camera.pan=[-180,180]", "threshold=5", "budget=3200"
    whole = arrays(watch(tmp_path / "whole", *keys))["cameras/camera/frame"]
    run = open_run(watch(tmp_path / "small", *keys, "disk=18"))
    extent, camera = run.commit.extents["cameras/camera"], run["cameras/camera"]
    assert sum(file.stat().st_blocks for file in run.folder.path.rglob("*")) * 512 < 18e6
    assert extent["thinned"] > 1000
    frames, keep = camera["frame"][:], camera["keep"][:] | (np.arange(3200) >= extent["thinned"])
    assert keep[camera["alarms"][:] > 0].all()
    assert 0 < keep[: extent["thinned"]].mean() < 0.1
    np.testing.assert_array_equal(frames, whole * keep[:, None, None, None])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autotelic.storage.segments._ROW_BYTES", 2000)
        run = open_run(watch(tmp_path / "small", *keys, "disk=18", "budget=4000"))
    expired = run.commit.extents["cameras/camera"]["expired"]
    assert expired >= 1000
    assert np.isnan(run["cameras/camera/time"][:]).tolist() == [True] * expired + [False] * (
        4000 - expired
    )
    assert not (run.folder.history / "cameras/camera/frame/c/0").exists()
    run.verify()
    (run.folder.history / "cameras/camera/time/c/3").unlink()
    with pytest.raises(InputError, match="is missing"):
        run.verify()


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("policy=nosy", "policy can't be 'nosy'"),
        ("budget=always", "forever"),
        ("disk=5", "disk=5 MB is too little"),
        ("camera.tilt=[50,60]", "camera.tilt is .* leaves nothing"),
        ("camera.fov=5", "the limit is 600"),
        ("cameras.a.tilt=[9,1]", "cameras.a.tilt must go from low to high"),
        ("cameras.a.tlit=1", "Did you mean cameras.a.tilt"),
        ("cameras.a/b.wind=true", "can't have the name"),
        ("cameras=3", "unknown setting cameras"),
        ("agent.life.epochs=30", "agent.life.epochs must be at least 60"),
        ("policy=patrol camera.fov=7 disk=40", "too little"),
        ("model.width=50", "model.width must be a multiple of 32"),
        ("alerts.webhook=ftp://localhost", "must be a URL"),
        ("alerts.webhook=http://me:s3cret@localhost/", "AUTOTELIC_WEBHOOK"),
        ("camera.source=onvif://me:s3cret,x@localhost:80", "AUTOTELIC_CAMERA_PASSWORD"),
        ("onvif://me:s3cret@localhost:80", "is not a setting"),
        ("federation.url=s3://me:s3cret@bucket", "s3://BUCKET/PREFIX"),
        ("federation.url=x policy=patrol", "needs world models"),
    ],
)
def test_bad_settings_are_refused_by_name_with_no_password(keys, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        study_for(config.load("camera", keys.split()))
    assert "s3cret" not in str(refusal.value)
