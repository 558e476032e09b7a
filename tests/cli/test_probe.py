import socket
import tomllib

import numpy as np
import pytest
from PIL import Image

from autotelic import config
from tests.worlds.camera.onvif.mechanism import Mechanism
from tests.worlds.camera.onvif.mock import LOGIN, PASSWORD, MockCamera

QUICK = ("camera.moves_per_minute=9999", "camera.onvif.lag=0")


def test_it_reports_without_moving_and_prints_a_file_to_run(program):
    with MockCamera(clock=3600, ways=("Relative", "Continuous")) as camera:
        zone = "camera.privacy=[[20,90,-90,90]]"
        out, err = program("camera", "probe", camera.url, zone, **LOGIN)
    assert all(call.startswith("Get") for call in camera.calls)
    facts = dict(line[2:].split(":", 1) for line in out.splitlines() if ":  " in line)
    assert int(facts["clock offset"].split()[0]) == pytest.approx(3600, abs=3)
    assert facts["pan and tilt"].strip() == "RelativeMove, ContinuousMove"
    assert PASSWORD not in out + err
    (program.folder / "north.toml").write_text(out)
    settings = config.load(str(program.folder / "north.toml")).camera
    assert (settings.source, settings.privacy) == (camera.url, ((20, 90, -90, 90),))
    assert settings.moves_per_minute == 12
    picture = np.array(Image.open(program.folder / "snapshot.jpg"))
    assert picture[:, -60:].max() < 5
    assert picture[:, :100].mean() > 100


def test_asked_to_move_it_measures_within_the_ranges_and_goes_back(program):
    head = Mechanism(angles=(-150, 55), fov=(16, 75))
    head.jump([0, -0.2, 0.1])
    with MockCamera(head) as camera:
        ranges = "camera.pan=-12,5", "camera.tilt=-20,0"
        out, _ = program("camera", "probe", camera.url, "--move", *ranges, *QUICK, **LOGIN)
    found = tomllib.loads(out)["camera"]["onvif"]
    assert found["fov"] == pytest.approx([16, 75], rel=0.05)
    assert found["pan_ends"] == pytest.approx([-150, 150], rel=0.05)
    assert found["tilt_ends"] == pytest.approx([-55, 55], abs=4)
    assert (found["invert_pan"], found["calibrated"], "invert_tilt" in found) == (True, True, False)
    assert "# settling time: up to" in out
    goals = np.array([leg[2][:2] for leg in head.legs]) * [180, 45]
    assert ((goals >= [-12.01, -20.01]) & (goals <= [5.01, 0.01])).all()
    assert head.position() == pytest.approx([0, -0.2, 0.1], abs=1e-3)


def complaint(program, *arguments, expect=1, **login):
    out, err = program("camera", "probe", *arguments, expect=expect, **LOGIN | login)
    assert not out
    assert len(err.splitlines()) == 1
    assert "hunter2" not in err
    return err


def test_a_wrong_password_and_no_ptz_have_their_own_messages(program):
    with MockCamera(profiles=(("fixed", False),)) as camera:
        wrong = complaint(program, camera.url, AUTOTELIC_CAMERA_PASSWORD="hunter2")
        assert "refused the user name or password" in wrong
        assert "has no PTZ" in complaint(program, camera.url)


def test_a_port_that_is_closed_or_silent_has_its_own_message(program):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        url = f"onvif://127.0.0.1:{port.getsockname()[1]}"
        assert "does not answer (connection refused)" in complaint(program, url)
        port.listen()
        assert "does not answer (no reply" in complaint(program, url, "camera.onvif.timeout=0.2")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["onvif://me:hunter2@127.0.0.1:1"], "AUTOTELIC_CAMERA_PASSWORD"),
        (["me:hunter2@127.0.0.1"], "AUTOTELIC_CAMERA_PASSWORD"),
        (["onvif://127.0.0.1:1", "--snapshot", "/dev/null/a.jpg"], "/dev/null"),
        (["onvif://127.0.0.1:1", "camera.onvif.password=hunter2"], "unknown setting"),
    ],
)
def test_bad_input_is_named(arguments, named, program):
    assert named in complaint(program, *arguments, expect=2)
