"""What several test modules share."""

import gc
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest
import zarr

from autotelic import Explorer, config, open_run
from autotelic.actors.alone import run_alone
from autotelic.storage.folder import RunFolder
from autotelic.storage.reader import StoredRun
from autotelic.studies.catalogue import study_for

gc.set_threshold(100_000)  # As the command line does: libraries make many lasting objects.
ROOT = Path(__file__).parents[1]
AUTOTELIC = str(Path(sys.executable).with_name("autotelic"))
SAMPLES = ROOT / "tests" / "worlds" / "custom" / "samples.py"
LIST_IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}
HEAVY = {"ray", "mlflow", "torch"}
SMALL = (
    *("budget=240", "seed=3", "round=20", "commit_every=20", "block=6", "device=cpu"),
    *("lenia.size=64", "lenia.frames=40", "lenia.R=[2,8]"),
    *(
        "explorer.random_start=50",
        "explorer.fresh=0",
        "explorer.screen=3",
        "explorer.retrain_every=40",
    ),
    *("explorer.vae.size=16", "explorer.vae.layers=2", "explorer.vae.hidden=32"),
    *("explorer.vae.steps=5", "explorer.vae.batch=16"),
)
# A camera run of 9 views, with networks that train in milliseconds.
TINY = (
    *("budget=400", "seed=2", "device=cpu", "frame=32", "camera.pan=[-30,30]", "threshold=-4"),
    *("population.cycle=40", "model.image=32", "model.epoch=12", "model.batch=6"),
    *("model.width=32", "model.layers=1", "model.predictor_width=32", "model.predictor_layers=1"),
    *("model.life.first=2", "model.life.patience=1", "model.life.epochs=6"),
    *("agent.life.first=2", "agent.life.patience=1", "agent.life.epochs=6"),
    *("agent.dreams=4", "agent.horizon=3"),
)


def reference_data(name):
    """Load data made with the authors' code, which is not part of this repository."""
    path = Path(os.environ.get("AUTOTELIC_DATA", ROOT.parent / "shared" / "data"), name)
    if not path.exists():
        pytest.skip(f"needs the reference data {name}: set AUTOTELIC_DATA to its folder")
    return dict(np.load(path)) if path.suffix == ".npz" else path


def loopback_only(*command):
    """Return `command` wrapped so that it runs in a network that has only loopback."""
    prefix = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("needs Linux network namespaces, unshare and ip")
    return [*prefix, *map(str, command)]


def run_here(path, *assignments, recipe="lenia", progress=lambda commit: None):
    """Start or carry on a run with the real coordinator and storage, but no Ray or MLflow."""
    folder = RunFolder(path)
    study = study_for(config.load(recipe, assignments), StoredRun(folder))
    with study.errands(folder):
        run_alone(study, folder, progress)
    return path


def babble(world, steps, batch=1, **settings):
    explorer = Explorer(world, **settings)
    for _ in range(steps // batch):
        params = explorer.ask(batch)
        explorer.tell(params, world.run(params))
    return explorer


def arrays(path):
    """Read a whole history with plain Zarr."""
    members = zarr.open(path / "history.zarr", mode="r").members(max_depth=None)
    return {name: node[:] for name, node in members if isinstance(node, zarr.Array)}


def assert_same_history(path, expected_path, rows=None):
    actual, expected = arrays(path), arrays(expected_path)
    assert actual.keys() == expected.keys()
    for name in expected:
        np.testing.assert_array_equal(actual[name], expected[name][:rows], name)


def wait_for(condition, seconds=90):
    """Looking takes a small share of a core, which what is waited for needs."""
    deadline, busy = time.monotonic() + seconds, time.thread_time()
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(min(0.02 + 20 * (time.thread_time() - busy), 0.2))
        busy = time.thread_time()
    return result


def rows_in(path):
    return open_run(path).count if (path / "history.zarr").exists() else 0


def imported(log):
    """Return the modules that a command imported, from its stderr under `LIST_IMPORTS`."""
    modules = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "typer" in modules
    return modules


def tracked(folder):
    """Return an MLflow client for a folder's database, and all of its runs."""
    from autotelic.storage.tracking import Tracking

    client = Tracking(folder).client
    return client, client.search_runs(
        [found.experiment_id for found in client.search_experiments()]
    )


class Program:
    """Runs `autotelic` in a folder, and ends whatever it started."""

    def __init__(self, folder):
        self.folder, self._started = folder, []

    def start(self, *arguments, prefix=(), **environment):
        process = psutil.Popen(
            [*prefix, AUTOTELIC, *map(str, arguments)],
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._started.append(process)
        return process

    def finish(self, process, expect=0):
        out, err = process.communicate(timeout=180)
        assert process.returncode == expect, err
        return out, err

    def __call__(self, *arguments, expect=0, **options):
        return self.finish(self.start(*arguments, **options), expect)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self._started:
            if process.poll() is None:
                for member in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                process.communicate()
