import threading
from dataclasses import dataclass, field

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from autotelic.worlds.camera import care
from autotelic.worlds.camera.camera import CameraError, Look, Pose, Reach
from autotelic.worlds.camera.care import CaredFor
from autotelic.worlds.camera.onvif.settings import OnvifSettings
from autotelic.worlds.camera.optics import directions
from autotelic.worlds.camera.settings import CameraSettings

REAL = "onvif://127.0.0.1:1"
AHEAD = Pose(0, 0, 60)


@dataclass
class White:
    """A camera that sees white, and remembers where it was sent."""

    pan: tuple = (-180, 180)
    estimated: bool = False
    moves: int = 1
    stray: float = 0
    closed: bool = False
    poses: list = field(default_factory=list)

    def reach(self):
        return Reach(self.pan, (-90, 90), (5, 90), 16 / 9)

    def look(self, pose):
        self.poses.append(pose)
        picture = np.full((171, 304, 3), 255, np.uint8)
        return Look(
            picture, pose._replace(pan=pose.pan + self.stray), 0, self.estimated, self.moves
        )

    def close(self):
        self.closed = True


def blanks(pose, zone, camera=None, **settings):
    cared = CaredFor(camera or White(), CameraSettings(privacy=(zone,), **settings))
    return (cared.look(pose).picture == 0).all(2)


def inside(pose, zone):
    (pan, tilt), (left, right, bottom, top) = directions(pose, 171, 304), zone
    return ((pan - left) % 360 <= (right - left) % 360) & (bottom <= tilt) & (tilt <= top)


@pytest.mark.parametrize(
    ("able", "allowed", "expected"),
    [
        ((-180, 180), (-30, 50), (-30, 50)),
        ((-180, 180), (150, 210), (150, 210)),
        ((0, 360), (-180, 180), (0, 360)),
        ((-100, 100), (50, 170), (50, 100)),
        ((0, 350), (-90, -20), (270, 340)),
    ],
)
def test_the_reach_is_narrowed(able, allowed, expected):
    reach = CaredFor(White(able), CameraSettings(pan=allowed, tilt=(-10, 20))).reach()
    assert reach == Reach(expected, (-10, 20), (5, 90), 16 / 9)


def test_a_range_that_leaves_nothing_is_named():
    with pytest.raises(CameraError, match=r"pan is \[120, 170\], which leaves nothing"):
        CaredFor(White((-100, 100)), CameraSettings(pan=(120, 170))).reach()


@given(st.floats(-720, 720), st.floats(-90, 90))
def test_every_move_is_within_the_range(pan, tilt):
    camera = White()
    CaredFor(camera, CameraSettings(pan=(-30, 50), tilt=(-10, 20))).look(Pose(pan, tilt, 60))
    assert -30 <= camera.poses[0].pan <= 50
    assert -10 <= camera.poses[0].tilt <= 20


def test_a_picture_from_outside_the_range_is_refused():
    with pytest.raises(CameraError, match="outside its allowed range, at pan 70"):
        CaredFor(White(stray=70), CameraSettings(REAL, pan=(-30, 50))).look(AHEAD)


@pytest.mark.parametrize(
    ("source", "moves", "seconds"), [(REAL, 1, 60), (REAL, 3, 180), ("", 1, 0)]
)
def test_a_real_head_rests_for_each_move(source, moves, seconds, monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

        def wait(self, seconds):
            self.now += seconds

    cared = CaredFor(White(moves=moves), CameraSettings(source))
    clock = cared._closed = Clock()
    monkeypatch.setattr(care, "time", clock)
    for _ in range(13):
        cared.look(AHEAD)
    assert clock.now == seconds


def test_closing_ends_the_rest():
    camera = White()
    cared = CaredFor(camera, CameraSettings(REAL, moves_per_minute=0.5))
    cared.look(AHEAD)
    closer = threading.Timer(0.05, cared.close)
    closer.start()
    with pytest.raises(CameraError, match="closed"):
        cared.look(AHEAD)
    closer.join()
    assert camera.closed
    assert len(camera.poses) == 1


@pytest.mark.parametrize("zone", [(-20, 10, -5, 15), (170, -175, -90, -40), (3, 3.5, 60, 61)])
@given(turn=st.floats(-50, 50), rise=st.floats(-40, 40), fov=st.floats(5, 90))
def test_all_of_a_zone_is_blanked(zone, turn, rise, fov):
    pose = Pose(zone[0] + turn, float(np.clip(zone[3] + rise, -90, 90)), fov)
    assert blanks(pose, zone)[inside(pose, zone)].all()


def test_little_else_is_blanked():
    assert not blanks(AHEAD, (-10, 10, -5, 5))[~inside(AHEAD, (-12.5, 12.5, -7.5, 7.5))].any()
    assert not blanks(AHEAD, (170, -170, -90, 90)).any()


@given(fov=st.floats(33, 97), pan=st.floats(-4, 4), tilt=st.floats(-3, 3))
def test_a_zone_is_blanked_though_an_uncalibrated_camera_is_wrong_about_itself(fov, pan, tilt):
    zone = (18, 24, 4, 9)
    assert blanks(AHEAD, zone, source=REAL)[inside(Pose(pan, tilt, fov), zone)].all()


def test_more_is_blanked_the_less_is_known():
    zone, measured = (5, 15, 0, 5), OnvifSettings(calibrated=True)
    shares = [
        blanks(AHEAD, zone).mean(),
        blanks(AHEAD, zone, source=REAL, onvif=measured).mean(),
        blanks(AHEAD, zone, source=REAL).mean(),
        blanks(AHEAD, zone, White(estimated=True), source=REAL).mean(),
    ]
    assert (np.diff(shares) > 0.01).all()
    assert shares[-1] < 1
