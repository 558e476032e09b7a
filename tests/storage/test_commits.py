import json
import random
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import xarray

from autotelic import open_run
from autotelic.errors import InputError
from autotelic.storage import checkpoints
from tests.support import arrays

WRITER = """
import sys, pathlib, numpy as np
from autotelic.storage import checkpoints
from autotelic.storage.columns import Column
from autotelic.storage.folder import RunFolder
from autotelic.storage.history import BlockWriter
from autotelic.storage.writer import RunWriter

folder = RunFolder(pathlib.Path(sys.argv[1]))
small, bulk = Column(np.dtype("i8")), Column(np.dtype(("i8", (3,))), ("x",), 4)
writer = RunWriter(folder, {"a": small, "group/b": small, "bulk": bulk}, {})
blocks = BlockWriter(folder.history, "bulk")
print(flush=True)
while True:
    start, stop = writer.last.count, writer.last.count + 7
    rows = np.arange(start, stop) + 1
    blocks.write(start, np.stack([rows] * 3, axis=1))
    checkpoints.write(folder.checkpoints / checkpoints.name_for(stop), {"count": np.array(stop)})
    writer.commit(stop, {"a": rows, "group/b": rows}, {"count": stop})
"""


def test_a_kill_at_any_moment_leaves_one_whole_commit(tmp_path):
    (tmp_path / "config.toml").touch()
    rng, counts = random.Random(0), [0]
    for _ in range(25):
        command = [sys.executable, "-c", WRITER, tmp_path]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            assert writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.08))
            writer.kill()
        run = open_run(tmp_path)
        assert run.killed
        assert run.count >= counts[-1]
        counts.append(run.count)
        expected = np.arange(run.count) + 1
        for values in arrays(tmp_path).values():
            assert len(values) == run.count
            assert (expected == values.T).all()
        np.testing.assert_array_equal(xarray.open_zarr(run.folder.history)["a"], expected)
        if run.count:
            assert run.curves().values["count"].tolist() == list(range(7, run.count + 1, 7))
            state = checkpoints.read(run.folder.checkpoints / run.commit.checkpoint)
            assert state["count"] == run.count
    assert counts[-1] > 0


def test_a_newer_or_damaged_history_is_refused(tmp_path, unbroken):
    root = shutil.copytree(unbroken, tmp_path / "run") / "history.zarr" / "zarr.json"
    metadata = json.loads(root.read_text())
    metadata["attributes"]["format"] = 99
    root.write_text(json.dumps(metadata))
    with pytest.raises(InputError, match="format 99"):
        open_run(tmp_path / "run")
    root.write_text("{")
    with pytest.raises(InputError, match="damaged"):
        open_run(tmp_path / "run")
