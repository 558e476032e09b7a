from collections import Counter

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from autotelic.errors import InputError
from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.events import SMOKE, VIEWS, Script
from autotelic.worlds.camera.optics import apart, direction, place
from autotelic.worlds.camera.referee import Score, measures
from autotelic.worlds.camera.scenery import open_scenery
from autotelic.worlds.camera.settings import CameraSettings
from autotelic.worlds.camera.virtual import VirtualCamera

POSES = st.builds(Pose, st.floats(-180, 180), st.floats(-60, 60), st.floats(5, 90))


def camera_in(folder, panorama, **settings):
    Image.fromarray(panorama).save(folder / "scene.png")
    return VirtualCamera(CameraSettings(source=str(folder / "scene.png"), **settings))


def view_of(event):
    return min(VIEWS, key=lambda view: apart(view[:2], event[2:]))


@given(POSES, st.floats(-0.5, 0.5), st.floats(-0.5, 0.5))
def test_place_undoes_direction_and_puts_what_is_behind_outside(pose, x, y):
    pan, tilt = direction(pose, x, y)
    np.testing.assert_allclose(place(pose, pan, tilt), (x, y), atol=2e-3)
    assert abs(place(pose, pan + 180, -tilt)[0]) > 1


@pytest.mark.parametrize("pan", [-180, -70, 0, 175])
def test_a_mark_appears_where_it_lies_and_grows_with_the_zoom(tmp_path, pan):
    panorama = np.zeros((720, 1440, 3), np.uint8)
    panorama[4 * (90 - 24) : 4 * (90 - 22), :8] = 255
    camera = camera_in(tmp_path, np.roll(panorama, 4 * (pan + 180 + 3), 1), events="none")
    wide, narrow = (camera.look(Pose(pan, 20, fov)).picture[..., 0] > 128 for fov in (30, 15))
    x, y = place(Pose(pan, 20, 30), pan + 4, 23)
    np.testing.assert_allclose(np.argwhere(wide).mean(0), 31.5 + 64 * np.array([-y, x]), atol=1.2)
    assert 3 < narrow.sum() / wide.sum() < 5.5


def test_the_head_has_limits_and_takes_time_to_turn():
    camera = VirtualCamera(CameraSettings(slew=10))
    first, second = camera.look(Pose(0, 10, 30)), camera.look(Pose(460, 80, 1))
    assert second.pose == (100, 45, 5)
    assert second.time - first.time == 10


def test_a_picture_depends_on_the_step_and_pose_alone():
    one, other = (VirtualCamera(CameraSettings(wind=True), seed=4) for _ in range(2))
    for view in VIEWS[:5]:
        one.look(view)
    other.place(one.step, one.pose)
    np.testing.assert_array_equal(one.look(VIEWS[30]).picture, other.look(VIEWS[30]).picture)


def test_each_event_changes_the_picture_where_the_script_puts_it(tmp_path):
    camera = camera_in(tmp_path, np.full((256, 512, 3), 90, np.uint8))
    for event in camera.script.between(0, 2000):
        view = view_of(event)
        if view != camera.script.distractor and len(camera.script.at(event.start + 2)) == 1:
            camera.place(event.start + 1, view)
            down, right = divmod(int(camera.look(view).picture.sum(2).argmax()), 64)
            assert apart(direction(view, right / 64 - 0.5, 0.5 - down / 64), event[2:]) < 6


def test_the_scene_has_the_benchmarks_statistics():
    scores, hot, moved = [], [], 0
    for seed in range(12):
        script, score = Script(seed, "clustered"), Score()
        for step in range(8000):
            score.note(script, step, VIEWS[step % 36], [])
        scores.append(score)
        halves = [Counter(map(view_of, script.between(at, at + 4000))) for at in (0, 4000)]
        hot += [sum(n for _, n in half.most_common(3)) / half.total() for half in halves]
        moved += len({view for half in halves for view, _ in half.most_common(3)}) > 3
        assert not script.between(0, 360)
    found = measures(scores)
    assert 0.24 < found["events/seen"] < 0.30
    assert found["events/count"] / 12 == pytest.approx(191, rel=0.1)
    assert found["events/delay"] == pytest.approx(12.1, abs=0.7)
    assert found["frames/on_distractor"] == pytest.approx(1 / 36, abs=1e-3)
    assert np.mean(hot) == pytest.approx(0.82, abs=0.05)
    assert moved == 12
    assert Counter(map(view_of, Script(0, "even").between(0, 4000))).most_common(1)[0][1] < 10


def test_only_an_alarm_at_an_event_reports_it():
    script = Script(0, "clustered")
    event = next(e for e in script.between(0, 4000) if e.length == SMOKE)
    score, view = Score(), view_of(event)
    score.note(script, event.start, view, [(event.pan, event.tilt + 12)])
    assert (score.seen, score.reported, score.false_alarms) == (1, 0, 1)
    for step in (1, 2):
        score.note(script, event.start + step, view, [(event.pan + 1, event.tilt)])
    assert (score.seen, score.reported, score.false_alarms) == (1, 1, 1)


def write_video(path, width, height):
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", 10, width=width, height=height, options={"g": "5"})
        for number in range(12):
            picture = np.full((height, width, 3), 20 * number, np.uint8)
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        file.mux(stream.encode())


@pytest.mark.parametrize("name", ["round.mp4", "round.ts", "round.avi"])
def test_a_video_plays_a_frame_a_step_from_anywhere_and_loops(tmp_path, name):
    write_video(tmp_path / name, 256, 128)
    video = open_scenery(tmp_path / name)
    for step in (29, 0, 1, 2, 7, 11, 12, 13, 1007, 3, 3):
        assert video.at(step, 128).mean() == pytest.approx(20 * (step % 12), abs=4)


def test_photographs_open_as_people_save_them(tmp_path):
    grey = np.tile(np.arange(256, dtype=np.uint8), (128, 1))
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(grey).convert("RGBA").save(tmp_path / "é clear.png")
    Image.fromarray(np.rot90(grey)).save(tmp_path / "turned.png", exif=turned)
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(open_scenery(path).at(0, 256), np.dstack([grey] * 3))


def test_what_is_no_panorama_is_refused_by_its_cause(tmp_path):
    Image.new("RGB", (640, 480)).save(tmp_path / "snap.jpg")
    Image.new("RGB", (20, 10)).save(tmp_path / "dot.png")
    Image.effect_noise((512, 256), 50).save(tmp_path / "whole.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "whole.jpg").read_bytes()[:5000])
    (tmp_path / "words.mp4").write_text("not a video")
    write_video(tmp_path / "flat.mp4", 320, 180)
    for name, cause in {
        "snap.jpg": "no panorama: it is 640×480",
        "flat.mp4": "no panorama: it is 320×180",
        "words.mp4": "not a picture or video",
        "dot.png": "must be 128 to",
        "cut.jpg": "truncated",
        "gone.jpg": "No such file",
        ".": "Is a directory",
    }.items():
        with pytest.raises(InputError, match=cause):
            open_scenery(tmp_path / name)
