"""The merge rule and the coordinator, with small arrays for models."""

import os
import socket
import time
from dataclasses import replace
from http.server import BaseHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pytest

from autotelic import config
from autotelic.errors import InputError
from autotelic.learners.curiosity.federation import Label, Update, merge
from autotelic.storage import s3
from autotelic.storage.exchange import Exchange
from autotelic.storage.s3 import Unreachable
from autotelic.studies.federating import files
from autotelic.studies.federating.merging import Merged, Merger, Refused
from autotelic.studies.federating.site import Site
from tests.support import wait_for
from tests.worlds.camera.onvif.mock import Served

SHAPE = {"width": 32}
KEYS = {"AWS_ACCESS_KEY_ID": "site", "AWS_SECRET_ACCESS_KEY": "s3cret"}


def update(value, samples=1, base=None, size=3, shape=SHAPE):
    descent = (base.label.origin, base.label.round) if base else ("", 0)
    return Update(Label(shape, *descent, samples), {"w": np.full(size, value, np.float32)})


def send(store, site, content):
    content = files.encoded(content) if isinstance(content, Update) else content
    Exchange(str(store)).put(f"sites/{site}/slot-00.safetensors", content)


def poll(store, merger=None):
    return list((merger or Merger(Exchange(str(store)))).poll())


def merged(store):
    return files.decoded((store / "merged" / "slot-00.safetensors").read_bytes())


def test_models_that_began_apart_are_never_averaged():
    start, shares = merge(None, {"a": update(1, 10), "b": update(5, 30)})
    assert (shares, start.weights["w"][0]) == ({"b": 1}, 5)
    stranger = update(9, base=merge(None, {"c": update(7)})[0])
    assert merge(start, {"a": update(1, 10), "c": stranger}) is None
    after, shares = merge(start, {"a": update(2, base=start), "c": stranger})
    assert (shares, after.weights["w"][0], after.label.round) == ({"a": 1}, 2, 2)


def test_shares_follow_samples_and_fall_with_staleness():
    first, _ = merge(None, {"a": update(0)})
    updates = {"a": update(1, 100, first), "b": update(5, 300, first)}
    last, shares = merge(first, updates)
    assert (shares, last.weights["w"][0]) == ({"a": 0.25, "b": 0.75}, 4)
    assert last.weights["w"].dtype == np.float32
    assert merge(last, updates) is None
    last, shares = merge(last, updates | {"a": update(12, 100, last)})
    assert shares == pytest.approx({"a": 100 / 175, "b": 75 / 175})
    assert last.weights["w"] == pytest.approx(9)
    while "b" in shares:
        last, shares = merge(last, updates | {"a": update(12, 100, last)})
    assert last.label.round == 53


def test_a_site_that_is_too_slow_to_count_is_named_once(tmp_path):
    merger = Merger(Exchange(str(tmp_path)))
    first, _ = merge(None, {"a": update(0)})
    last = Update(replace(first.label, round=52), first.weights)
    Exchange(str(tmp_path)).put("merged/slot-00.safetensors", files.encoded(last))
    send(tmp_path, "slow", update(1, base=first))
    reason = "it is 51 rounds behind, and the most is 50"
    assert poll(tmp_path, merger) == [Refused("sites/slow/slot-00.safetensors", reason)]
    send(tmp_path, "slow", update(2, 10, first))
    assert not poll(tmp_path, merger)


@pytest.mark.parametrize(("models", "coordinated", "warnings"), [(4, 0, 0), (9, 0, 1), (9, 1, 0)])
def test_a_site_that_nobody_merges_says_so_once(tmp_path, capsys, models, coordinated, warnings):
    if coordinated:
        send(tmp_path, "a", update(1))
        poll(tmp_path)
    run = SimpleNamespace(attributes={"id": "abcdef", "created": 0})
    site = Site(config.load("camera", [f"federation.url={tmp_path}", "federation.site=n"]), run)
    for _ in range(models):
        site.publish(0, update(1).weights, ("", 0), 1)
        wait_for(lambda: not site._outbox)
    site.close()
    assert capsys.readouterr().err.count("No coordinator has merged anything") == warnings


def flipped(content):
    at = content.index(np.float32(8).tobytes())
    return content[:at] + b"\x01" + content[at + 1 :]


def mislabelled(start):
    state = update(8, base=start).state()
    label = state["label"].tobytes().replace(b'"round": 1', b'"round": "1"')
    return files.save(state | {"label": np.frombuffer(label, np.uint8)})


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (lambda start: files.encoded(update(8, base=start))[:-5], "torn"),
        (lambda start: b"", "torn"),
        (lambda start: flipped(files.encoded(update(8, base=start))), "checksum is wrong"),
        (mislabelled, "is no update"),
        (lambda start: Update(update(8, base=start).label, {}), "no weights"),
        (lambda start: update(np.nan, base=start), "w is not finite"),
        (lambda start: update(np.inf, base=start), "w is not finite"),
        (lambda start: update(8, base=start, shape={"width": 64}), "model.width is 64, not 32"),
        (lambda start: update(8, base=start, size=4), "another architecture: its arrays differ"),
    ],
)
def test_a_bad_update_is_rejected_once_by_name_and_its_site_can_recover(tmp_path, bad, reason):
    merger = Merger(Exchange(str(tmp_path)))
    send(tmp_path, "good", update(1))
    poll(tmp_path, merger)
    send(tmp_path, "good", update(2, base=merged(tmp_path)))
    send(tmp_path, "bad", bad(merged(tmp_path)))
    refusal, round = poll(tmp_path, merger)
    assert refusal.path == "sites/bad/slot-00.safetensors"
    assert reason in refusal.reason
    assert (round.shares, merged(tmp_path).weights["w"][0]) == ({"good": 1}, 2)
    assert not poll(tmp_path, merger)
    send(tmp_path, "bad", update(3, base=merged(tmp_path)))
    assert poll(tmp_path, merger)[0].shares.keys() == {"bad", "good"}


def test_the_first_round_names_other_architectures_and_a_broken_status(tmp_path):
    send(tmp_path, "a", update(1, 9))
    send(tmp_path, "b", update(1, shape={"width": 64}))
    Exchange(str(tmp_path)).put("sites/a/status.json", b"[1]")
    refused = [news.path for news in poll(tmp_path) if isinstance(news, Refused)]
    assert refused == ["sites/a/status.json", "sites/b/slot-00.safetensors"]


def test_a_coordinator_that_is_restarted_at_every_round_merges_the_same(tmp_path):
    def rounds(store, merger):
        send(store, "a", update(1))
        poll(store, merger)
        for value, site in enumerate("abcab"):
            send(store, site, update(value, 10 + value, merged(store)))
            assert len(poll(store, merger)) == 1
            assert not poll(store, merger)
        return merged(store)

    steady = rounds(tmp_path / "steady", Merger(Exchange(str(tmp_path / "steady"))))
    assert steady.label.round == 6
    assert rounds(tmp_path / "restarted", None).digest == steady.digest


def test_a_file_that_cannot_be_read_holds_up_no_other_site(tmp_path):
    class Forbidding(Exchange):
        def get(self, path):
            if "/a/" in path:
                raise Unreachable("permission denied")
            return super().get(path)

    send(tmp_path, "a", update(1))
    send(tmp_path, "b", update(2))
    news = Merger(Forbidding(str(tmp_path))).poll()
    assert isinstance(next(news), Merged)
    with pytest.raises(Unreachable, match="permission denied"):
        next(news)


@pytest.fixture
def environment(monkeypatch):
    """Sets keys, and an endpoint on loopback for S3 and for any search for keys."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)

    def point_at(port, **others):
        addresses = dict.fromkeys(
            ("AWS_ENDPOINT_URL", "AWS_METADATA_ENDPOINT"), f"http://127.0.0.1:{port}"
        )
        for name, value in (KEYS | addresses | others).items():
            monkeypatch.setenv(name, value)

    return point_at


@pytest.mark.parametrize(
    ("url", "variables", "cause"),
    [
        ("s3://bucket/x", {"AWS_ACCESS_KEY_ID": ""}, "needs the variables"),
        ("s3://bucket/x", {"AWS_SECRET_ACCESS_KEY": ""}, "needs the variables"),
        ("s3://bucket/x", {"AWS_ACCESS_KEY_ID": "s3cret\r"}, "needs the variables"),
        ("s3://bucket/x", {"AWS_ENDPOINT_URL": "127.0.0.1:9"}, "AWS_ENDPOINT_URL must be"),
        ("s3://bucket/x", {"AWS_ENDPOINT_URL": "http://me:s3cret@127.0.0.1"}, "with no login"),
        ("s3://me:s3cret@bucket", {}, "s3://BUCKET/PREFIX"),
        ("s3://bucket?key=s3cret", {}, "s3://BUCKET/PREFIX"),
        ("s3://", {}, "s3://BUCKET/PREFIX"),
        ("gs://bucket", {}, "s3://BUCKET/PREFIX"),
        ("", {}, "is not one"),
        (__file__, {}, "is not one"),
    ],
)
def test_a_bad_store_is_refused_before_any_contact(environment, url, variables, cause):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        environment(listener.getsockname()[1], **variables)
        with pytest.raises(InputError, match=cause) as refusal:
            Exchange(url)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "s3cret" not in str(refusal.value)


def test_refused_keys_are_not_repeated_or_replaced_and_a_long_upload_is_waited_for(
    environment, monkeypatch
):
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            self.answer(403, b"<Error><Message>s3cret is wrong</Message></Error>")

        def do_PUT(self):
            paths.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            time.sleep(0.3)
            self.answer(200, b"")

        def answer(self, status, body):
            self.send_response(status)
            self.send_header("ETag", '"1"')
            self.send_header("Content-Length", len(body))
            self.end_headers()
            self.wfile.write(body)

    (server := Served()).serve(Handler)
    try:
        environment(server.port)
        with pytest.raises(Unreachable, match="403") as refusal:
            Exchange("s3://bucket/x").versions("merged")
        assert "s3cret" not in str(refusal.value)
        monkeypatch.setattr(s3, "_SILENCE", 0.1)
        (store := Exchange("s3://bucket/x")).put("model", bytes(10**6))
        assert store.sent == 10**6
    finally:
        server.switch_off()
    assert len(paths) == 2
    assert all(path.startswith("/bucket") for path in paths)
