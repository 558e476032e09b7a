"""Runs with cameras on the network."""

import signal
import threading
from contextlib import ExitStack
from types import SimpleNamespace
from urllib.parse import quote

import cv2
import numpy as np
import pytest

from autotelic import open_run
from autotelic.actors.alone import Here
from autotelic.errors import ActorLost, InputError
from autotelic.learners.curiosity.lookout import Why
from autotelic.storage import checkpoints, journal
from autotelic.studies.watching import posts
from tests.support import TINY, arrays, rows_in, run_here, tracked, wait_for
from tests.worlds.camera.onvif import mock, peers
from tests.worlds.camera.onvif.mechanism import pattern

BRISK = "camera.moves_per_minute=6000", "camera.onvif.lag=0", "camera.tilt=[0,0]"
PATROL = *TINY, *BRISK, "policy=patrol", "commit_seconds=0"
SECRET, CHANGE = (255, 0, 255), (255, 255, 255)


def paint(scene, colour, left, right, bottom, top):
    scale = scene.shape[1] / 360
    rows = slice(round((90 - top) * scale), round((90 - bottom) * scale))
    scene[rows, round((left + 180) * scale) : round((right + 180) * scale)] = colour


def secret_in(pictures):
    red, green, blue = np.moveaxis(pictures.astype(int), -1, 0)
    return (np.minimum(red, blue) - green > 60).any()


@pytest.fixture
def cameras(monkeypatch):
    """Starts a mock for each name, and returns their settings and the mocks."""
    for name, value in mock.LOGIN.items():
        monkeypatch.setenv(name, value)
    with ExitStack() as stack:

        def start(*names):
            servers = {name: stack.enter_context(mock.MockCamera()) for name in names}
            keys = [f"cameras.{name}.source={server.url}" for name, server in servers.items()]
            return keys, *servers.values()

        yield start


def frames_of(commit, camera):
    return commit.extents.get(f"cameras/{camera}", {"rows": 0})["rows"]


def follow(path, keys, story):
    """Run until a generator ends. It is sent each commit."""

    def progress(commit):
        try:
            story.send(commit)
        except StopIteration:
            raise KeyboardInterrupt from None

    next(story)
    with pytest.raises(KeyboardInterrupt):
        run_here(path, *keys, recipe="camera", progress=progress)


def until_more(camera, frames):
    commit = yield
    wanted = frames_of(commit, camera) + frames
    while frames_of(commit, camera) < wanted:
        commit = yield
    return commit


def test_the_whole_loop_over_rtsp_stops_at_a_signal_and_resumes(program, tmp_path, monkeypatch):
    scene, port = pattern()[..., :1].repeat(3, 2) // 3, peers.free_port()
    paint(scene, SECRET, 40, 50, -8, 8)
    path, views = tmp_path / "run", ("camera.pan=[-28,28]", "camera.onvif.lag=0.1")
    private = "camera.privacy=[[40,50,-8,8]]", "camera.onvif.calibrated=true"

    def steps():
        return {line["step"] for line in journal.read(path / "lineage.jsonl")}

    def alerts():
        return list(journal.read(path / "alerts.jsonl"))

    with (
        peers.Ipycam(scene, rtsp_port=port) as camera,
        peers.rtsp_stream(tmp_path, camera.picture, port),
    ):
        source = f"camera.source={camera.url}", "camera.onvif.snapshots=false"
        learning = "population.cycle=10", "population.size=1", "model.life.epochs=99", "threshold=0"
        keys = *TINY, *BRISK, *views, *private, *source, *learning, "budget=forever"
        process = program.start("run", "camera", *keys, "--out", path, **peers.LOGIN)
        wait_for(lambda: "drive" in steps() or process.poll() is not None, 300)
        assert process.poll() is None, process.communicate()
        wait_for(lambda: Why.POLICY in open_run(path)["cameras/camera/why"][:])
        paint(scene, CHANGE, -36, -24, -6, 6)
        (alert, *_) = wait_for(
            lambda: [found for found in alerts() if -38 < found["direction"]["pan"] < -22]
        )
        wait_for((path / alert["second_look"]).exists)
        process.send_signal(signal.SIGTERM)
        output = "".join(program.finish(process, 128 + signal.SIGTERM))
        stopped = open_run(path)
        assert stopped.commit.status == "stopped"
        assert stopped.count > alert["row"]

        for name, value in peers.LOGIN.items():
            monkeypatch.setenv(name, value)
        run_here(path, f"budget={stopped.count + 3}", recipe=str(path / "config.toml"))

    rows = {name.split("/")[-1]: array for name, array in arrays(path).items()}
    assert len(rows["time"]) == stopped.count + 3
    assert (np.diff(rows["time"]) > 0).all()
    assert np.isfinite(rows["score"][-3:]).any()
    assert Why.SECOND_LOOK in rows["why"]
    assert rows["alerts"][alert["row"]]
    assert rows["frame"][alert["row"], 16, 14, 0] > 200
    assert {run.info.status for run in tracked(tmp_path)[1]} == {"KILLED"}

    assert secret_in(scene)
    assert (rows["frame"][rows["pan"] > 20] == 0).all(-1).any((1, 2)).all()
    stored = [rows["frame"], *(cv2.imread(file) for file in path.glob("alerts/*.jpg"))]
    for file in path.glob("checkpoints/**/*.safetensors"):
        state = checkpoints.read(file)
        stored += [state[name][..., :3] for name in state if name.endswith("pixels")]
    assert not any(map(secret_in, stored))
    written = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    for spelling in (peers.PASSWORD, quote(peers.PASSWORD, safe="")):
        assert not any(spelling.encode() in content for content in [output.encode(), *written])


def test_a_camera_that_is_off_reboots_or_garbles_costs_only_its_own_frames(
    tmp_path, cameras, capsys, monkeypatch
):
    monkeypatch.setattr(posts, "_LONGEST_WAIT", 0.1)
    keys, _, flaky = cameras("steady", "flaky")
    flaky.switch_off()

    def story():
        assert frames_of((yield from until_more("steady", 2)), "flaky") == 0
        flaky.switch_on()
        for breaking, mending in [
            (flaky.switch_off, flaky.switch_on),
            (
                lambda: setattr(flaky, "spoil", lambda jpeg: jpeg[:900]),
                lambda: setattr(flaky, "spoil", None),
            ),
        ]:
            before = frames_of((yield from until_more("flaky", 1)), "flaky")
            breaking()
            assert frames_of((yield from until_more("steady", 2)), "flaky") == before
            mending()
        yield from until_more("flaky", 1)

    follow(tmp_path, [*PATROL, *keys], story())
    said = capsys.readouterr().err
    assert said.count("Camera flaky is back") == 3
    assert "does not answer" in said
    assert "broken picture" in said
    assert "steady" not in said
    assert (arrays(tmp_path)["cameras/flaky/frame"].std((1, 2, 3)) > 10).all()


def test_a_refused_login_is_left_alone_for_minutes(tmp_path, cameras, capsys, monkeypatch):
    monkeypatch.setattr(posts, "_LONGEST_WAIT", 0)
    keys, _, locked = cameras("steady", "locked")
    failed = []

    def story():
        yield from until_more("locked", 1)
        locked.signed = failed.append
        while not failed:
            yield
        yield from until_more("steady", 3)
        assert len(failed) <= 3

    follow(tmp_path, [*PATROL, *keys], story())
    said = capsys.readouterr().err
    assert "Camera locked gives no frames" in said
    assert said.count("Trying again in 10 minutes") == 1


def test_a_lone_camera_with_a_wrong_password_ends_the_run(tmp_path, cameras, monkeypatch):
    keys, camera = cameras("only")
    with monkeypatch.context() as patch:
        patch.setenv("AUTOTELIC_CAMERA_PASSWORD", "mistyped")
        with pytest.raises(InputError, match=r"refused the user name or password.*resume") as error:
            run_here(tmp_path, *PATROL, *keys, recipe="camera")
    assert "mistyped" not in str(error.value)
    assert "AbsoluteMove" not in camera.calls
    assert rows_in(run_here(tmp_path, *PATROL, *keys, "budget=2", recipe="camera")) == 2


def test_a_state_that_is_slow_to_come_still_feeds_the_population(tmp_path, cameras, monkeypatch):
    """As over a slow link: it arrives only once the commit that asked for it is over."""
    monkeypatch.setattr("autotelic.studies.watching.study._ANSWER", 0)
    start, arrivals = Here.start, []

    def slowly(here, method, *arguments):
        answer = start(here, method, *arguments)
        if method != "state":
            return answer
        arrivals.append(threading.Event())
        return SimpleNamespace(ready=arrivals[-1].is_set, result=answer.result)

    def story():
        while "model/spread" not in (commit := (yield)).metrics:
            assert commit.count < 40
            arrivals[-1].set()

    monkeypatch.setattr(Here, "start", slowly)
    one_view = "camera.pan=[0,0]", "population.cycle=10", "commit_seconds=9999"
    follow(tmp_path, [*TINY, *BRISK, *cameras("far")[0], *one_view], story())


def test_alerts_name_their_rows_after_an_answer_is_lost(tmp_path, cameras, monkeypatch):
    keys, camera = cameras("only")
    camera.scene, start, answers = pattern().copy(), Here.start, []

    def lost():
        raise ActorLost("Ray lost a camera's actor")

    def lossy(here, method, *arguments):
        answers.append(answer := start(here, method, *arguments))
        return SimpleNamespace(ready=answer.ready, result=lost) if len(answers) == 3 else answer

    def story():
        yield from until_more("only", 8)
        paint(camera.scene, CHANGE, -6, 6, -6, 6)
        yield from until_more("only", 1)

    monkeypatch.setattr(Here, "start", lossy)
    follow(tmp_path, [*PATROL, *keys, "camera.pan=[0,0]", "threshold=5"], story())
    rows = [alert["row"] for alert in journal.read(tmp_path / "alerts.jsonl")]
    assert rows
    assert sorted(set(rows)) == np.flatnonzero(arrays(tmp_path)["cameras/only/alerts"]).tolist()
