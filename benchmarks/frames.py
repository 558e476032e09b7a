"""What a real camera's picture costs, by its size."""

import cv2
import numpy as np

from autotelic import config
from autotelic.learners.curiosity.lookout import Lookout
from autotelic.learners.curiosity.views import Views
from autotelic.worlds.camera.camera import Look, Reach
from autotelic.worlds.camera.care import blanked
from autotelic.worlds.camera.onvif.snapshots import _decode
from autotelic.worlds.camera.onvif.vision import likeness
from benchmarks.camera import PHOTOGRAPHS
from benchmarks.measure import cores, fastest, say

_KEYS = "camera.source=onvif://127.0.0.1:9", "camera.privacy=[[-5,5,-5,5]]", "policy=patrol"


def large_frames(seed: int) -> None:
    """Decode a snapshot, check that it is steady, blank a zone, and shrink and score it."""
    settings, photograph = config.load("camera", _KEYS), cv2.imread(str(PHOTOGRAPHS[seed % 6]))
    for size in ((640, 360), (1920, 1080), (3840, 2160)):
        jpeg = cv2.imencode(".jpg", cv2.resize(photograph, size))[1].tobytes()
        lookout = Lookout(Views(Reach((0, 0), (0, 0), (30, 30)), 30), settings, seed)

        def take(jpeg: bytes = jpeg, lookout: Lookout = lookout) -> None:
            picture, aim = _decode(jpeg), lookout.aim()
            assert np.isclose(likeness(picture, picture), 1)
            lookout.see(aim, blanked(Look(picture, aim.pose, 0), settings.camera))

        with cores(1):
            say("{}x{}".format(*size), 1000 * fastest(take, 10), "ms")
