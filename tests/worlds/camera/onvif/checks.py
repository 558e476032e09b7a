"""What a look is held to."""

import numpy as np
import pytest

from autotelic.worlds.camera.camera import Pose
from tests.worlds.camera.onvif.mechanism import pattern, render

TOUR = Pose(40, 20, 60), Pose(-25, -10, 30)


def assert_shows(look, pose):
    """The picture is of this pose. One that is half a degree off fails."""
    assert abs(look.picture - render(pattern(), pose).astype(float)).mean() < 16


def assert_visits(camera, server, poses=TOUR, within=0.01, estimated=False):
    """Each look is of where the head truly rests, which is the pose asked for and reported."""
    for pose in poses:
        look = camera.look(pose)
        truth = server.head.pose()
        assert not server.head.moving
        assert_shows(look, truth)
        assert truth == pytest.approx(pose, abs=within)
        assert look.pose == pytest.approx(truth, abs=within if estimated else 0.01)
        assert look.estimated == estimated


def spread_on_return(camera, server, home, others):
    """Return how far apart the head's true poses are, in visits to `home` between others."""
    visits = []
    for other in others:
        assert camera.look(home).estimated
        visits.append(server.head.pose()[:2])
        camera.look(other)
    camera.look(home)
    return np.ptp([*visits, server.head.pose()[:2]], axis=0).max()
