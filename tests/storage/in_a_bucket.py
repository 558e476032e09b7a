"""Runs on a real S3 server. A test runs this in a network that has only loopback."""

import json
import pickle
import signal
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
import zarr
from obstore.store import S3Store

from autotelic import open_run
from autotelic.cli import app
from autotelic.errors import InputError, RunError
from autotelic.storage import bucket, journal, lease, lock, s3
from autotelic.storage.columns import Column
from autotelic.storage.commit import Extent
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import place
from autotelic.storage.reader import StoredRun
from autotelic.storage.writer import RunWriter
from autotelic.studies.remembering.recall import open_memory
from tests.servers import KEYS, make_bucket, start_store
from tests.support import SMALL, TINY, Program, arrays, rows_in, run_here, tracked, wait_for


def assert_same(url, path, rows=None):
    """Plain Zarr reads the one in the bucket."""
    store = zarr.storage.ObjectStore(
        S3Store.from_url(f"{url}/history.zarr", client_options={"allow_http": True})
    )
    history = zarr.open(store.with_read_only(True), mode="r")
    for name, values in arrays(path).items():
        np.testing.assert_array_equal(history[name][:], values[:rows], name)


def commands(program, unbroken):
    url = "s3://models/runs/first"
    first = program.start("run", "lenia", *SMALL, "budget=80", "--out", url)
    wait_for(lambda: rows_in(place(url)), 180)
    first.suspend()
    assert f"being written by pid {first.pid}" in program("resume", url, expect=2)[1]
    first.kill()
    program.finish(first, -signal.SIGKILL)
    assert json.loads(program("show", url, "--json")[0])["status"] == "stopped"
    assert "already holds a run" in program("run", "arm", "--out", url, expect=2)[1]
    out, err = program("resume", url)
    assert out.splitlines()[-1].endswith(f"{url}/report/index.html")
    assert "MLflow" not in err
    assert_same(url, unbroken, 80)
    app(["report", url, "--out", "atlas.html"], standalone_mode=False)
    assert Path("atlas.html").read_bytes() == place(f"{url}/report/index.html").read_bytes()
    assert [run.info.status for run in tracked(Path.cwd())[1]] == ["FINISHED"]
    assert not Path("s3:").exists()
    secret = KEYS["AWS_SECRET_ACCESS_KEY"].encode()
    assert not any(secret in file.read_bytes() for file in place(url).rglob("*"))
    assert "is not a run" in program("show", "s3://models/runs/firs", expect=2)[1]
    for wrong in ({"AWS_SECRET_ACCESS_KEY": "hunter2"}, {"AWS_ENDPOINT_URL": "http://127.0.0.1:9"}):
        said = program("show", url, expect=1, **wrong)[1]
        assert "can't be reached" in said
        assert "hunter2" not in said

    (place(url) / "history.zarr/label/c/0").unlink()
    with pytest.raises(InputError, match="label/c/0 is missing"):
        open_run(url)["label"][:]


def other_studies(server):
    def outage(commit):
        if commit.count == 40:
            server.suspend()
            threading.Timer(2, server.resume).start()

    path, keys = place("s3://models/camera"), (*TINY, "population.size=1")
    for where, budget in ((Path("camera"), 130), (path, 90), (path, 130)):
        run_here(where, *keys, f"budget={budget}", recipe="camera")
    assert_same(path, Path("camera"))
    assert list(journal.read(path / "alerts.jsonl")) == list(
        journal.read(Path("camera/alerts.jsonl"))
    )

    with patch.object(s3, "_SILENCE", 0.5):
        for path in (Path("arm"), place("s3://models/arm")):
            keys = "budget=80", "round=20", "commit_every=20"
            run_here(path, *keys, recipe="arm", progress=outage if path != Path("arm") else id)
    assert_same(path, Path("arm"))

    Path("lines.txt").write_text("the cat sat on the mat\na dog dug up the garden\n")
    for budget in ("budget=1", "budget=2"):
        run_here(place("s3://models/mind"), "memory.source=lines.txt", budget, recipe="memory")
    assert len(open_memory("s3://models/mind").contents) == 2


def writers_on_other_hosts():
    """Such a writer leaves no witness here."""
    path, lease._RENEWAL, lease._TRUSTED, lease._LAPSED = place("s3://models/a/lock"), 0.1, 0.3, 1.5
    stalled = lease._Lease(path)
    stalled.take()
    assert lock.holder(path)
    (timer := threading.Timer(0.2, stalled.keep, [0])).start()
    with pytest.raises(InputError, match="being written by pid"), lock.writing(path):
        pass
    timer.join()
    with lock.writing(path):
        path.with_name("file").write_bytes(b"new")
        with patch.dict(bucket.FENCES, {str(path.parent): stalled}):
            with pytest.raises(RunError, match="another writer has taken"):
                path.with_name("file").write_bytes(b"old")
            sent = pickle.dumps(path.with_name("file"))
        ours = pickle.dumps(path.with_name("other"))
        with patch.dict(bucket.FENCES, clear=True):  # As in an actor of each.
            pickle.loads(ours).write_bytes(b"new")
        with patch.dict(bucket.FENCES, clear=True), pytest.raises(RunError, match="taken"):
            pickle.loads(sent).write_bytes(b"old")
        stalled.give_up()
        assert lock.holder(path)
    assert path.with_name("file").read_bytes() == b"new"
    assert not lock.holder(path)


def frames_that_thin_and_expire():
    folder, group = RunFolder(place("s3://models/thin")), "cameras/a"
    frame, keep = Column(np.dtype(("u1", (2, 2, 3))), ("y", "x", "c"), 50), Column(np.dtype("?"))
    writer = RunWriter(folder, {f"{group}/frame": frame, f"{group}/keep": keep}, {})
    rows = {f"{group}/frame": np.ones((1100, 2, 2, 3)), f"{group}/keep": np.arange(1100) % 2 == 0}
    writer.commit(1100, rows, {}, {group: Extent(rows=1100, thinned=1050, expired=1000, settled=0)})
    (run := StoredRun(folder)).verify()
    assert run[f"{group}/frame"][:, 0, 0, 0].tolist() == [0] * 1000 + [1, 0] * 25 + [1] * 50
    assert len(list((folder.history / group / "frame" / "c").rglob("*"))) == 2


def a_copy_from_a_disk():
    for file in (file for file in Path("arm").rglob("*") if file.is_file()):
        (place("s3://models/copied") / str(file)).write_bytes(file.read_bytes())
    keys = "budget=100", "round=20", "commit_every=20"
    copy = run_here(place("s3://models/copied/arm"), *keys, recipe="arm")
    assert_same(copy, run_here(Path("arm"), *keys, recipe="arm"))


if __name__ == "__main__":
    with ExitStack() as stack:
        server = start_store(stack)
        make_bucket()
        writers_on_other_hosts()
        other_studies(server)
        frames_that_thin_and_expire()
        commands(stack.enter_context(Program(Path.cwd())), Path(sys.argv[1]))
        a_copy_from_a_disk()
