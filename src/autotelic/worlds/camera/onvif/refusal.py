"""The one failure that trying again makes worse. This imports no ONVIF library."""

from autotelic.worlds.camera.camera import CameraError


class LoginRefused(CameraError):
    """The camera did not accept the login. Many lock an account after a few such tries."""
