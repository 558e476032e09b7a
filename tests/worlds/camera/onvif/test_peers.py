import time

import pytest

from autotelic.worlds.camera.camera import CameraError, Pose
from tests.worlds.camera.onvif import mock as mocks
from tests.worlds.camera.onvif.checks import TOUR, assert_shows, assert_visits
from tests.worlds.camera.onvif.peers import LOGIN, PASSWORD, Ipycam, free_port, rtsp_stream


@pytest.mark.parametrize("repaired", [True, False])
def test_ipycam_is_driven(repaired, stack, drive):
    server = stack.enter_context(Ipycam(repaired=repaired))
    camera = drive(server, LOGIN)
    for pose in TOUR:
        look = camera.look(pose)
        assert look.pose == pytest.approx(pose, abs=0.01)
        assert server.pose() == pytest.approx(pose, abs=0.01)
        assert_shows(look, pose)


def test_a_digital_head_whose_widest_picture_never_changes_is_not_frozen(stack, drive):
    server = stack.enter_context(Ipycam(digital=True))
    camera = drive(server, LOGIN, timeout=1)
    for pose in (Pose(0, 0, 30), Pose(90, 0, 30), Pose(90, 0, 60), Pose(-90, 0, 60)):
        assert camera.look(pose).pose == pytest.approx(pose, abs=0.01)


def test_the_stream_stands_in_for_missing_or_frozen_snapshots_and_is_never_old(
    mock, drive, tmp_path, monkeypatch, capfd
):
    monkeypatch.setattr(mocks, "PASSWORD", PASSWORD)
    port, decoy = free_port(), mock()
    inner = f"rtsp://127.0.0.1:{decoy.port}/video_main"
    server = mock(refuses=("GetSnapshotUri",), stream_address=inner)
    camera = drive(server, LOGIN, rtsp_port=port)
    with rtsp_stream(tmp_path, server.picture, port):
        assert_visits(camera, server, TOUR[:1])
        # Frames would pile up now. This move is not the driver's, so it expects no new view.
        time.sleep(0.3)
        server.head.jump([0.5, 0, 0])
        time.sleep(0.7)
        assert_shows(camera.look(None), server.head.pose())
    with pytest.raises(CameraError, match=f"RTSP stream at 127.0.0.1:{port}") as caught:
        camera.look(TOUR[0])
    with rtsp_stream(tmp_path, server.picture, port):
        assert_visits(camera, server, TOUR[1:])
        server.refuses, server.frozen = (), True
        assert_visits(drive(server, LOGIN, rtsp_port=port, timeout=0.8), server, TOUR[:1])
    assert "s3" not in "".join([*capfd.readouterr(), str(caught.value)])
    assert decoy.requests == 0
