import logging
import traceback

import pytest

from autotelic.errors import InputError
from autotelic.worlds.camera.camera import CameraError, Pose, Reach
from autotelic.worlds.camera.onvif.refusal import LoginRefused
from autotelic.worlds.camera.onvif.settings import OnvifSettings
from autotelic.worlds.camera.settings import CameraSettings
from tests.worlds.camera.onvif.checks import TOUR, assert_visits
from tests.worlds.camera.onvif.mock import LOGIN, PASSWORD, USER, Fault


def test_a_url_and_a_login_are_enough_and_nothing_happens_before_it_is_asked(mock, drive):
    server = mock()
    camera = drive(server)
    assert server.requests == 0
    assert camera.reach() == Reach((-180, 180), (-45, 45), (10, 60), 16 / 9)
    assert all(call.startswith("Get") for call in server.calls)
    assert_visits(camera, server)
    assert server.calls.count("AbsoluteMove") == len(TOUR)


@pytest.mark.parametrize(
    "quirks",
    [
        {"clock": 3600},
        {"clock": -9e8, "clock_signed": True},
        {"clock": 3600, "refuses": ("GetSystemDateAndTime",)},
        {"login": "digest"},
        {"snapshot_login": "basic"},
        {"profiles": (("fixed", False), ("turning", True))},
        {"refuses": ("GetServices",)},
        {"refuses": ("GetConfigurationOptions",)},
        {"refuses": ("GetNodes",)},
        {"hangs": ("GetSystemDateAndTime",)},
        {"hangs": ("GetConfigurationOptions",)},
    ],
    ids=str,
)
def test_it_connects_despite(quirks, mock, drive):
    server = mock(**quirks)
    assert_visits(drive(server, timeout=1), server, TOUR[1:])


def test_a_camera_that_lists_no_ranges_is_taken_to_be_generic(mock, drive):
    server = mock(refuses=("GetConfigurationOptions", "GetNodes"))
    assert_visits(drive(server), server, TOUR[:1])


def test_a_clock_that_resets_is_measured_again_once_and_costs_no_frame(mock, drive):
    server = mock()
    camera = drive(server)
    camera.reach()
    server.clock, server.calls = -1e9, []
    assert_visits(camera, server)
    assert server.calls.count("GetSystemDateAndTime") == 1


def test_an_advertised_address_and_a_proxy_are_never_contacted(mock, drive, monkeypatch):
    decoy = mock()
    server = mock(advertised=f"127.0.0.1:{decoy.port}")
    for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{decoy.port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    camera = drive(server)
    assert_visits(camera, server, TOUR[:1])
    server.spoil = lambda jpeg: b""
    with pytest.raises(CameraError):
        camera.look(TOUR[1])
    assert decoy.requests == 0


def test_snapshots_may_be_at_another_port_of_the_same_host(mock, drive):
    web = mock()
    server = mock(head=web.head, snapshot_address=f"http://127.0.0.1:{web.port}/picture")
    assert_visits(drive(server), server, TOUR[:1])


def test_a_redirect_is_followed_only_on_the_same_host(mock, drive):
    decoy, server = mock(), mock(redirect="/moved")
    assert_visits(drive(server), server, TOUR[:1])
    server.redirect = f"http://localhost:{decoy.port}/moved"
    with pytest.raises(CameraError, match="HTTP 302"):
        drive(server).reach()
    assert decoy.requests == 0


def test_a_profile_may_be_chosen_by_name(mock, drive):
    server = mock(profiles=(("fixed", False), ("main", True), ("sub", True)))
    assert drive(server, profile="Sub").with_head(lambda head: head.survey.profile) == "sub"
    with pytest.raises(CameraError, match="Choose: main, sub"):
        drive(server, profile="fixed").reach()


def test_each_camera_may_name_its_own_variables(mock, drive):
    server, login = mock(), {"NORTH_USER": USER, "NORTH_PASSWORD": PASSWORD}
    camera = drive(server, login, user_variable="NORTH_USER", password_variable="NORTH_PASSWORD")
    assert_visits(camera, server, TOUR[:1])
    with pytest.raises(CameraError, match="wants a login: set UNSET and"):
        drive(server, login, user_variable="UNSET").reach()


@pytest.mark.parametrize("quirks", [{}, {"ways": ("Continuous",)}])
def test_a_password_that_is_changed_meanwhile_is_tried_as_seldom(mock, drive, quirks):
    server, failed = mock(**quirks), []
    camera = drive(server)
    camera.look(Pose(20, 0, 60))
    server.signed = failed.append
    with pytest.raises(LoginRefused):
        camera.look(Pose(0, 0, 60))
    assert len(failed) <= 3


def test_a_user_who_may_not_move_the_head_is_told_and_no_stop_is_insisted_on(mock, drive):
    def forbidden(_):
        raise Fault("ter:NotAuthorized")

    server = mock()
    server.AbsoluteMove = server.RelativeMove = server.ContinuousMove = server.Stop = forbidden
    camera = drive(server)
    with pytest.raises(LoginRefused, match="ContinuousMove"):
        camera.look(Pose(20, 0, 60))
    assert not camera.with_head(lambda head: head.motors.running)


def test_a_wrong_password_is_tried_too_seldom_to_lock_the_account(mock, drive):
    server, signed = mock(), []
    check = server.signed
    server.signed = lambda envelope: signed.append(envelope.find(".//{*}Nonce")) or check(envelope)
    with pytest.raises(CameraError, match="refused the user name or password"):
        drive(server, LOGIN | {"AUTOTELIC_CAMERA_PASSWORD": "wrong"}).reach()
    assert sum(nonce is not None for nonce in signed) <= 3


def test_a_camera_that_is_off_or_reboots_costs_only_its_own_frames(mock, drive):
    server = mock()
    camera = drive(server)
    for pose in TOUR:
        server.switch_off()
        with pytest.raises(CameraError, match="does not answer"):
            camera.look(pose)
        server.clock -= 1e6
        server.head.jump([0.9, 0.9, 0])
        server.switch_on()
        assert_visits(camera, server, [pose])


def test_no_error_or_log_holds_the_password(mock, drive, caplog):
    caplog.set_level(logging.DEBUG)
    server = mock(spoil=lambda jpeg: b"")
    server.snapshot_address = f"http://127.0.0.1:{server.port}/picture?password=s3cr"
    with pytest.raises(CameraError, match=r"broken picture.*watcher:\*\*\*") as caught:
        drive(server).reach()
    assert "s3" not in caplog.text + "".join(traceback.format_exception_only(caught.value))
    assert caught.value.__context__ is caught.value.__cause__ is None


@pytest.mark.parametrize(
    "source",
    [
        *("onvif://me:hunter2@h:80", "onvif://me:hunter2/#@h", "rtsp://me:hunter2@h"),
        *("onvif://h?password=hunter2", "onvif://me:hunter2", "http://hunter2", "onvif://h:99999"),
    ],
)
def test_a_bad_url_is_refused_unprinted(source):
    with pytest.raises(InputError, match="onvif://HOST:PORT") as caught:
        CameraSettings(source)
    assert "hunter2" not in str(caught.value)
    assert ("AUTOTELIC_CAMERA_PASSWORD" in str(caught.value)) == bool(set("@?") & set(source))


def test_a_password_in_place_of_its_variable_is_refused_unprinted():
    with pytest.raises(InputError, match="password_variable") as caught:
        OnvifSettings(password_variable="hunter 2")
    assert "hunter" not in str(caught.value)
