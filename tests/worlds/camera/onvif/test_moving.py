import numpy as np
import pytest

from autotelic.worlds.camera.camera import CameraError, Pose
from tests.support import wait_for
from tests.worlds.camera.onvif.checks import TOUR, assert_shows, assert_visits, spread_on_return
from tests.worlds.camera.onvif.mechanism import Mechanism

WIDE = Pose(30, 10, 60), Pose(-20, -15, 60)
SLOW = {"run_speed": (0.5, 2, 1)}


@pytest.mark.parametrize(
    "quirks",
    [
        {"move_status": "MOVING"},
        {"move_status": "IDLE"},
        {"move_status": "IDLE", "position": "goal"},
        {"move_status": "IDLE", "position": "none"},
        {"refuses": ("GetStatus",)},
    ],
    ids=str,
)
def test_a_slow_head_is_waited_for_despite(quirks, mock, drive):
    server = mock(head=Mechanism(speed=1.2, delay=0.15), **quirks)
    estimated = "refuses" in quirks or quirks.get("position") == "none"
    assert_visits(drive(server), server, TOUR[1:], estimated=estimated)


@pytest.mark.parametrize("position", ["none", "zero"])
def test_a_head_that_was_there_already_is_not_taken_to_ignore_moves(position, mock, drive):
    server = mock(position=position, zoom=False)
    server.head.jump([30 / 180, 10 / 45, 0])
    wait_for(lambda: not server.head.moving)
    assert_visits(drive(server, timeout=0.8), server, WIDE[:1], estimated=True)


def test_a_position_that_is_always_zero_is_not_believed(mock, drive):
    server = mock(position="zero", zoom=False)
    assert_visits(drive(server), server, WIDE, estimated=True)


@pytest.mark.parametrize(
    "quirks",
    [
        {"ways": ("Relative",), "gain": -1.7},
        {"ways": ("Continuous",)},
        {"refuses": ("AbsoluteMove",)},
        {"hangs": ("AbsoluteMove",)},
        {"ignores": ("AbsoluteMove",)},
    ],
    ids=str,
)
def test_it_gets_there_another_way(quirks, mock, drive):
    zoom = "ways" in quirks
    server = mock(head=Mechanism(**SLOW), zoom=zoom, **quirks)
    camera = drive(server, timeout=0.8, speed=(60, 60))
    assert_visits(camera, server, [Pose(25, -8, 40 if zoom else 60)], within=3)


@pytest.mark.parametrize(
    "quirks",
    [{"ignores": ("Stop",)}, {"refuses": ("Stop", "Timeout")}, {"one_speed": True}],
    ids=str,
)
def test_a_timed_move_ends_despite(quirks, mock, drive):
    server = mock(head=Mechanism(run_speed=(0.15, 0.6, 1)), ways=("Continuous",), **quirks)
    assert_visits(drive(server, speed=(30, 30)), server, [Pose(12, 8, 60)], within=3)


def test_a_head_that_is_faster_than_assumed_does_not_overshoot_far(mock, drive):
    server = mock(ways=("Relative",), gain=3)
    assert_visits(drive(server), server, [Pose(50, 0, 60)], within=0.7)
    assert max(leg[2][0] for leg in server.head.legs) * 180 < 51


def test_a_jammed_head_gives_no_frame(mock, drive):
    server = mock(ways=("Absolute",), ignores=("AbsoluteMove",))
    with pytest.raises(CameraError, match="accepted AbsoluteMove, but did not move"):
        drive(server, timeout=1).look(WIDE[0])


def test_axes_may_be_reversed(mock, drive):
    server = mock(head=Mechanism(angles=(-180, -45), fov=(60, 10)))
    camera = drive(server, invert_pan=True, invert_tilt=True, invert_zoom=True)
    assert_visits(camera, server, [WIDE[0], Pose(-30, 5, 10)])


def test_the_settings_give_the_angles(mock, drive):
    server = mock(head=Mechanism(angles=(100, 30), fov=(4, 70)))
    assert_visits(drive(server, pan_ends=(-100, 100), tilt_ends=(-30, 30), fov=(4, 70)), server)


def test_a_camera_that_speaks_degrees_is_believed(mock, drive):
    server = mock(degrees=True)
    camera = drive(server, pan_ends=(-10, 10))
    assert camera.reach().pan == (0, 360)
    look = camera.look(Pose(-90, 20, 60))
    assert look.pose == pytest.approx((270, 20, 60))
    assert_shows(look, Pose(90, 20, 60))


def test_a_camera_without_zoom_has_one_field_of_view(mock, drive):
    server = mock(zoom=False)
    camera = drive(server)
    assert camera.reach().fov == (60, 60)
    assert camera.look(TOUR[1]).pose == pytest.approx((-25, -10, 60), abs=0.01)


def test_looking_again_moves_nothing(mock, drive):
    camera = drive(mock())
    assert [camera.look(TOUR[0]).moves for _ in range(2)] == [1, 0]


def test_with_no_position_the_pictures_lead_back_to_a_view(mock, drive):
    server = mock(ways=("Relative",), position="none", slip=0.04)
    assert spread_on_return(drive(server), server, WIDE[0], [WIDE[1]] * 2) < 1.3


def test_timed_moves_with_no_position_return_to_a_view(mock, drive):
    server = mock(
        head=Mechanism(run_speed=(0.25, 1, 1)),
        ways=("Continuous",),
        position="zero",
        home=True,
        zoom=False,
    )
    camera = drive(server, speed=(60, 60))
    camera.look(Pose(-10, 0, 60))
    assert spread_on_return(camera, server, Pose(12, 10, 60), [Pose(-10, 0, 60)]) < 2


@pytest.mark.parametrize("anchor", ["home", "preset", "stops"])
def test_with_no_position_a_later_run_finds_the_same_view(anchor, mock, drive):
    owners = {"1": ("gate", np.ones(3))}
    presets = dict(owners) if anchor == "preset" else None
    server = mock(ways=("Relative",), position="none", home=anchor == "home", presets=presets)
    for _ in range(2):
        camera = drive(server, end_stops=anchor == "stops", speed=(999, 999))
        assert_visits(camera, server, WIDE[:1], estimated=True)
        server.head.jump([-0.7, 0.3, 0])
    assert not presets or (presets["1"] is owners["1"] and len(presets) == 2)


def test_a_home_that_does_nothing_is_given_up(mock, drive):
    server = mock(ways=("Relative",), position="none", home=True, ignores=("GotoHomePosition",))
    assert_visits(drive(server, timeout=1), server, WIDE, estimated=True)


def test_zones_need_a_head_that_can_be_placed(mock, drive):
    server = mock(ways=("Relative",), position="none")
    with pytest.raises(CameraError, match="privacy zones can't be placed"):
        drive(server, care={"privacy": ((0, 10, 0, 10),)}).look(WIDE[0])
    assert "RelativeMove" not in server.calls
