from contextlib import ExitStack, closing

import pytest

from autotelic.worlds.camera.onvif.driver import OnvifCamera
from autotelic.worlds.camera.onvif.settings import OnvifSettings
from autotelic.worlds.camera.settings import CameraSettings
from tests.worlds.camera.onvif.mock import LOGIN, MockCamera


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def mock(stack):
    """Starts a mock camera with the given quirks."""
    return lambda **quirks: stack.enter_context(MockCamera(**quirks))


@pytest.fixture
def drive(stack, monkeypatch):
    """Makes a driver for a server. Further keywords are `OnvifSettings`."""

    def drive(server, login=LOGIN, care=None, **onvif):
        for name, value in login.items():
            monkeypatch.setenv(name, value)
        onvif = OnvifSettings(**{"lag": 0, "timeout": 2, "speed": (180, 180)} | onvif)
        settings = CameraSettings(server.url, onvif=onvif, **care or {})
        return stack.enter_context(closing(OnvifCamera(settings)))

    return drive
