import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from autotelic import config, open_run
from autotelic.actors.stopping import Stop
from autotelic.errors import RunError
from tests.support import AUTOTELIC, ROOT, arrays, loopback_only
from tests.worlds.camera.onvif.mock import PASSWORD


def test_cameras_on_nodes_that_are_missing_are_lost_and_rejoin(tmp_path, capfd):
    # A stock head asks cloud metadata addresses who it is unless it finds this file.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    environment = {
        "PATH": f"{Path(AUTOTELIC).parent}:{os.environ['PATH']}",
        "HOME": str(tmp_path),
        "PYTHONPATH": str(ROOT),
        "PYTHONUNBUFFERED": "1",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": "test",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    }
    command = loopback_only(sys.executable, "-m", "tests.cluster.camera_nodes")
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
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


@pytest.mark.parametrize(
    ("nodes", "any_will_do"), [(["camera:b"], True), (["", "camera:b"], False)]
)
def test_a_run_that_cannot_do_without_a_node_names_it(monkeypatch, nodes, any_will_do):
    from autotelic.actors import crew

    monkeypatch.setattr(crew, "_NODE_WAIT", 0)
    monkeypatch.setattr(crew.ray, "cluster_resources", lambda: {"CPU": 1, "camera:a": 1})
    with pytest.raises(RunError, match=r"""ray start .* --resources='{"camera:b": 1}'"""):
        crew.RayCrew(config.load("camera", []), Stop()).require(nodes, any_will_do)
