import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from PIL import Image

from autotelic import open_run
from autotelic.learners.curiosity.lookout import Why
from autotelic.storage import journal
from autotelic.studies.watching.watcher import camera_seed
from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.optics import apart, place
from autotelic.worlds.camera.settings import CameraSettings
from autotelic.worlds.camera.virtual import VirtualCamera
from tests.support import TINY, run_here

PIXELS = (*TINY, "camera.pan=[-180,180]", "frame=64", "threshold=5", "detector=pixel")
PIXELS += ("population.cycle=2000",)


@pytest.fixture
def hook():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            accepted = len(server.received) < server.takes
            server.received += [body] * accepted
            self.send_response(204 if accepted else 503)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.received, server.takes = [], 2
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield server
        server.shutdown()


def test_each_event_is_one_alert_with_a_second_look_and_none_is_lost_to_a_webhook(
    tmp_path, hook, capsys, monkeypatch
):
    monkeypatch.setenv("AUTOTELIC_WEBHOOK", f"http://127.0.0.1:{hook.server_port}/t0ken")
    run = open_run(run_here(tmp_path, *PIXELS, "budget=1500", recipe="camera"))
    alerts, camera = list(journal.read(tmp_path / "alerts.jsonl")), run["cameras/camera"]
    script = VirtualCamera(CameraSettings(), camera_seed(2, "camera")).script
    causes = {
        min(script.at(alert["row"]), key=lambda e: apart(e[2:], [*alert["direction"].values()]))
        for alert in alerts
    }
    assert 3 < len(causes) == len(alerts) <= camera["alarms"][:].sum()
    said = capsys.readouterr().err
    for alert in alerts:
        row, where = alert["row"] + 1, alert["direction"].values()
        closer = Pose(*(float(camera[name][row]) for name in Pose._fields))
        assert camera["why"][row] == Why.SECOND_LOOK
        assert closer.fov < alert["pose"]["fov"]
        assert np.abs(place(closer, *where)).max() < 0.5
        frame, usual, _ = (
            np.asarray(Image.open(tmp_path / alert[kind]), float)
            for kind in ("frame", "usual", "second_look")
        )
        left, top, right, bottom = (round(64 * side) for side in alert["box"])
        away = np.abs(frame - usual)
        assert away[top:bottom, left:right].mean() > 1.5 * away.mean()
    assert "The webhook at 127.0.0.1 answers 503" in said
    assert f"{len(alerts) - 2} alerts have not reached the webhook" in said
    assert "t0ken" not in said + (tmp_path / "config.toml").read_text()

    hook.takes = 1000
    run_here(tmp_path, *PIXELS, "budget=1500", recipe="camera")
    assert all(body.pop("jpeg").startswith("/9j/") for body in hook.received)
    assert all("saw something new" in body.pop("text") for body in hook.received)
    assert hook.received == alerts


def test_a_torn_last_line_is_dropped(tmp_path):
    path = tmp_path / "alerts.jsonl"
    path.write_text('{"id": 1}\n{"id"')
    assert list(journal.read(path)) == [{"id": 1}]
    journal.mend(path)
    journal.append(path, [{"id": 2}])
    assert list(journal.read(path)) == [{"id": 1}, {"id": 2}]
