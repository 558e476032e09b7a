import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from autotelic.worlds.camera.camera import CameraError, Pose
from tests.support import wait_for
from tests.worlds.camera.onvif.mechanism import Mechanism
from tests.worlds.camera.onvif.mock import LOGIN

FAR = Pose(170, 0, 60)
WATCH = """
import sys, threading
from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.onvif.driver import OnvifCamera
from autotelic.worlds.camera.onvif.settings import OnvifSettings
from autotelic.worlds.camera.settings import CameraSettings
camera = OnvifCamera(CameraSettings(sys.argv[1], onvif=OnvifSettings(speed=(1, 1))))
threading.Thread(target=camera.look, args=[Pose(170, 0, 60)], daemon=True).start()
sys.stdin.read()
"""


@pytest.fixture
def creeping(mock):
    """A head that would run on for minutes, as it ignores Timeout."""
    return mock(head=Mechanism(run_speed=(0.005, 0, 0)), ways=("Continuous",), position="none")


@pytest.fixture
def looking(stack):
    pool = ThreadPoolExecutor()
    stack.callback(pool.shutdown, wait=False)
    return lambda camera: pool.submit(camera.look, FAR)


def test_closing_stops_the_head_and_ends_the_look(creeping, drive, looking):
    camera = drive(creeping, speed=(1, 1))
    look = looking(camera)
    wait_for(lambda: creeping.head.moving)
    camera.close()
    assert not creeping.head.moving
    with pytest.raises(CameraError, match="has been closed"):
        look.result(60)
    with pytest.raises(CameraError, match="has been closed"):
        camera.look(FAR)


def test_closing_ends_a_call_that_hangs(mock, drive, looking):
    server = mock(hangs=("GetSystemDateAndTime",))
    camera = drive(server, timeout=120)
    look = looking(camera)
    wait_for(lambda: server.requests)
    camera.close()
    with pytest.raises(CameraError, match="has been closed"):
        look.result(60)
    assert not server.calls


def test_a_head_that_was_cut_off_in_a_move_is_stopped_when_it_is_back(creeping, drive, looking):
    look = looking(drive(creeping, speed=(170, 170)))
    wait_for(lambda: creeping.head.moving)
    creeping.switch_off()
    with pytest.raises(CameraError):
        look.result(60)
    assert creeping.head.moving
    creeping.switch_on()
    wait_for(lambda: not creeping.head.moving)


def test_a_camera_that_heeds_timeout_stops_by_itself_when_cut_off(creeping, drive, looking):
    creeping.heeds_timeout = True
    looking(drive(creeping, speed=(400, 400)))
    wait_for(lambda: creeping.head.moving)
    creeping.switch_off()
    wait_for(lambda: not creeping.head.moving)


@pytest.mark.parametrize("ending", [0, signal.SIGTERM, signal.SIGKILL])
def test_the_head_is_stopped_when_the_process_ends(ending, creeping, stack):
    command = [sys.executable, "-c", WATCH, creeping.url]
    process = stack.enter_context(
        subprocess.Popen(command, stdin=subprocess.PIPE, env=os.environ | LOGIN)
    )
    stack.callback(process.kill)
    wait_for(lambda: creeping.head.moving)
    if ending:
        process.send_signal(ending)
    else:
        process.stdin.close()
    assert process.wait(60) == -ending
    wait_for(lambda: not creeping.head.moving)
    assert creeping.head.pose().pan < 100
