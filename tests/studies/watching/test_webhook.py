"""The courier, with a stand-in for the network."""

from types import SimpleNamespace

import pytest

from autotelic.storage import journal
from autotelic.storage.folder import RunFolder
from autotelic.storage.s3 import Unreachable
from autotelic.studies.watching import webhook
from tests.support import wait_for

URL = "http://127.0.0.1:9"
ALERT = {"camera": "north", "direction": {"pan": 0, "tilt": 0}, "time": "noon"}


@pytest.fixture
def posted(monkeypatch):
    def post(url, json, **_):
        bodies.append(json)
        return SimpleNamespace(status_code=200)

    bodies = []
    monkeypatch.setattr(webhook.requests, "post", post)
    monkeypatch.setattr(webhook, "_POLL", 0.01)
    return bodies


def test_no_file_outside_the_run_is_posted(tmp_path, posted):
    folder, private = RunFolder(tmp_path / "run"), tmp_path / "private"
    folder.alert_pictures.mkdir(parents=True)
    private.write_text("secret")
    (folder.alert_pictures / "own.jpg").write_text("own")
    (folder.alert_pictures / "link.jpg").symlink_to(private)
    frames = "alerts/own.jpg", "alerts/link.jpg", "../private", str(private), "alerts/.."
    journal.append(folder.alerts, [ALERT | {"frame": frame} for frame in frames])
    with webhook.delivering(folder, URL):
        pass
    assert [body.get("jpeg") for body in posted] == ["b3du", None, None, None, None]


@pytest.mark.parametrize("error", [OSError(), Unreachable("silence")])
def test_alerts_go_on_after_a_fault_of_storage(tmp_path, posted, monkeypatch, capsys, error):
    def fail_once(*_):
        monkeypatch.setattr(journal, "lines", lines)
        raise error

    folder, lines = RunFolder(tmp_path), journal.lines
    journal.append(folder.alerts, [ALERT | {"frame": "alerts/expired.jpg"}])
    monkeypatch.setattr(journal, "lines", fail_once)
    with webhook.delivering(folder, URL):
        wait_for(lambda: posted, 5)
    assert "waits for the run's storage" in capsys.readouterr().err
