import numpy as np
import pytest

from autotelic.worlds.camera.camera import CameraError
from tests.worlds.camera.onvif.checks import TOUR, assert_visits
from tests.worlds.camera.onvif.mechanism import Mechanism


def test_pictures_that_trail_the_head_by_more_than_is_set_are_waited_for(mock, drive):
    server = mock(head=Mechanism(speed=2), lag=0.6)
    assert_visits(drive(server), server, TOUR[:1])


def test_a_picture_that_has_frozen_is_refused_until_it_thaws(mock, drive):
    server = mock()
    camera = drive(server, timeout=0.8)
    assert_visits(camera, server, TOUR[:1])
    server.frozen = True
    for _ in range(2):
        with pytest.raises(CameraError, match="from before its move"):
            camera.look(TOUR[1])
    server.frozen = False
    assert_visits(camera, server, TOUR[1:])


def test_a_blank_night_is_no_frozen_picture(mock, drive):
    server = mock()
    camera = drive(server)
    camera.look(TOUR[0])
    server.scene = np.full((8, 16, 3), 5, np.uint8)
    assert [camera.look(pose).picture.max() for pose in TOUR[::-1]] == [5, 5]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda jpeg: jpeg[: len(jpeg) // 2], id="cut short"),
        pytest.param(lambda jpeg: jpeg[: len(jpeg) // 2] + jpeg[-2:], id="cut, with an end"),
        pytest.param(lambda jpeg: b"<html>busy</html>", id="a page"),
    ],
)
def test_a_broken_picture_costs_one_frame(spoil, mock, drive):
    server = mock()
    camera = drive(server)
    camera.reach()
    server.spoil = spoil
    with pytest.raises(CameraError, match="broken picture"):
        camera.look(TOUR[0])
    server.spoil = None
    assert_visits(camera, server, TOUR[:1])


def test_a_head_that_something_else_keeps_moving_gives_no_frame(mock, drive):
    server = mock(head=Mechanism(run_speed=(0.2, 0, 0)))
    camera = drive(server, timeout=0.5)
    camera.reach()
    server.head.run(np.ones(3))
    with pytest.raises(CameraError, match="keeps moving"):
        camera.look(None)
