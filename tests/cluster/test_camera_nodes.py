import numpy as np

from autotelic import open_run
from tests.cluster.hosts import play_apart
from tests.support import arrays
from tests.worlds.camera.onvif.mock import PASSWORD


def test_cameras_on_nodes_that_are_missing_are_lost_and_rejoin(tmp_path, capfd):
    play_apart("tests.cluster.camera_nodes", tmp_path)
    said = "".join(capfd.readouterr())
    assert "Starting with the other cameras, since no Ray node has camera:late." in said
    assert "Camera north gives no frames" in said
    assert "Camera north is back" in said
    assert "Camera near gives no frames: Ray" not in said
    assert PASSWORD not in said
    assert open_run(tmp_path / "run").commit.status == "stopped"
    rows = arrays(tmp_path / "run")
    north, near = rows["cameras/north/time"], rows["cameras/near/time"]
    lost = np.diff(north).argmax()
    assert ((near > north[lost]) & (near < north[lost + 1])).sum() >= 2
