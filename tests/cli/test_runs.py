"""The real command line, on a real Ray, with a real MLflow database."""

import json
import os
import shlex
import shutil
import signal
import socket

from safetensors.numpy import load_file

from autotelic import open_run
from tests.support import SMALL, assert_same_history, rows_in, run_here, tracked, wait_for


def actor(process, name):
    return next(child for child in process.children(recursive=True) if name in child.cmdline()[0])


def test_two_runs_started_together_with_one_shard_and_two(program, unbroken):
    started = [program.start("run", "lenia", *SMALL, f"shards={n}") for n in (1, 2)]
    for process in started:
        out, err = program.finish(process)
        assert out.splitlines()[-1].endswith("report/index.html")
        assert "a second" in err
        assert "MLflow" not in err
    paths = list((program.folder / "runs").iterdir())
    _, runs = tracked(program.folder)
    assert len(paths) == len(runs) == 2
    for path in paths:
        assert_same_history(path, unbroken)
        assert (path / "report" / "index.html").exists()
    for run in runs:
        assert (run.info.status, run.data.params["lenia.size"]) == ("FINISHED", "64")
        assert run.data.metrics["vae/retrainings"] == 5
        artifacts = program.folder / "mlruns" / "lenia" / run.info.run_id / "artifacts"
        assert len(list(artifacts.glob("images/gallery*.png"))) == 5
        assert "encoder.0.weight" in load_file(artifacts / "weights.safetensors")


def test_a_run_survives_every_kind_of_stop(program, unbroken):
    path = program.folder / "my rün"

    def after_more_rows(process):
        before = rows_in(path)
        wait_for(lambda: rows_in(path) > before)
        return process

    def check(status, mlflow_status):
        shown = json.loads(program("show", path, "--json")[0])
        assert (shown["status"], shown["writer"]) == (status, None)
        assert_same_history(path, unbroken, shown["count"])
        assert [run.info.status for run in tracked(program.folder)[1]] == [mlflow_status]

    process = after_more_rows(program.start("run", "lenia", *SMALL, "shards=2", "--out", path))
    process.suspend()
    assert open_run(path).status == "running"
    assert (
        f"pid {process.pid} on host {socket.gethostname()}" in program("resume", path, expect=2)[1]
    )
    process.kill()
    program.finish(process, -signal.SIGKILL)
    assert "no writer is alive" in program("show", path)[0]
    check("stopped", "KILLED")

    process = after_more_rows(program.start("resume", path))
    os.killpg(process.pid, signal.SIGINT)
    out, _ = program.finish(process, 130)
    assert shlex.split(out.splitlines()[-1])[-2:] == ["resume", str(path)]
    check("stopped", "KILLED")

    process = after_more_rows(program.start("resume", path, "shards=1"))
    actor(process, "LearnerActor").kill()
    while "Ray lost the learner" not in (line := process.stderr.readline()):
        assert line
    actor(after_more_rows(process), "ShardActor").kill()
    program.finish(process)
    check("finished", "FINISHED")

    client, (run,) = tracked(program.folder)
    steps = sorted(point.step for point in client.get_metric_history(run.info.run_id, "found/dead"))
    assert steps == list(range(20, 241, 20))
    assert run.data.tags["changed.shards"].startswith("1 from row")
    assert "below the run's 240 rows" in program("resume", path, "budget=5", expect=2)[1]


def test_a_signal_while_ray_starts_is_a_stop(program):
    process = program.start("run", "arm", "--out", "run")
    wait_for(lambda: any("gcs_server" in child.name() for child in process.children()))
    process.terminate()
    assert "To carry on" in program.finish(process, 143)[0]
    assert open_run(program.folder / "run").commit.status == "stopped"


def test_resume_refuses_an_edited_config_and_a_missing_chunk(program, unbroken):
    path = shutil.copytree(unbroken, program.folder / "run")
    text = (path / "config.toml").read_text()
    (path / "config.toml").write_text(text.replace("size = 64", "size = 128"))
    assert "lenia.size is 64 in this run" in program("resume", path, "budget=300", expect=2)[1]
    (path / "config.toml").write_text(text)
    (path / "history.zarr/params/R/c/0").unlink()
    assert "params/R/c/0 is missing" in program("resume", path, "budget=300", expect=2)[1]


def test_a_silent_tracking_server_costs_one_warning_and_leaks_no_password(program):
    alone = run_here(program.folder / "alone", "budget=300", recipe="arm")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"http://user:hunter2@127.0.0.1:{silent.getsockname()[1]}"
        out, err = program(
            *("run", alone / "config.toml", "--out", "run"),
            MLFLOW_TRACKING_URI=uri,
            MLFLOW_HTTP_REQUEST_TIMEOUT="1",
        )
    assert err.count("MLflow is not up to date") == 1
    assert_same_history(program.folder / "run", alone)
    files = [path.read_bytes() for path in program.folder.rglob("*") if path.is_file()]
    assert not any(b"hunter2" in content for content in [*files, (out + err).encode()])
