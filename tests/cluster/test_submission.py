"""What `submit` and a job do before any Ray is needed."""

import json
import os
import shutil
import socket
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest
import yaml

from autotelic import config, open_run
from autotelic.cli import main
from autotelic.cluster import arrival, inputs, job, parcel, session
from autotelic.errors import InputError
from tests.support import ROOT, assert_same_history, run_here

WORLD = """
import autotelic
{}
@autotelic.world([(0, 1)])
def f(params):
    return params
"""


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def packed(*settings, include=()):
    loaded = config.load(settings[0], settings[1:])
    return parcel.pack(loaded, inputs.paths(loaded), list(map(Path, include)))


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"PATH": os.environ["PATH"]})


@pytest.fixture
def dead():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{unused.getsockname()[1]}"


@pytest.fixture
def brought(tmp_path, monkeypatch):
    """Be in a job's temporary folder."""
    os.environ["RAY_JOB_CONFIG_JSON_ENV_VAR"] = "{}"
    (folder := tmp_path / "runtime_resources/working_dir_files/copy").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("arm budgt=1 --out /runs/a", "unknown setting budgt"),
        ("arm", "--out must be an absolute path"),
        ("arm --out here", "and not here"),
        ("arm --out gs://b/x", "s3://BUCKET/NAME"),
        ("arm --out /runs/a", "no Ray dashboard answers at --address http://127.0.0.1:"),
        ("arm --out /runs/a --address http://me:hunter2@127.0.0.1:9", "with no login"),
        ("arm --out /runs/a --address auto", "must be the URL of a Ray dashboard"),
        ("arm --out /runs/a test.goals=none.csv", "none.csv does not exist"),
        ("arm --out /runs/a test.goals=words.txt", "words.txt"),
        ("arm --out /runs/a test.goals=/none.csv --remote test.goals", "no Ray dashboard"),
        ("arm --out /runs/a --remote budget", "--remote budget is not the key"),
        ("arm --out /runs/a --include words.txt", "--include adds files to a world"),
        ("memory --out /runs/a memory.source=old", "is a run, and runs are never sent"),
        ("memory --out /runs/a memory.source=large", "large is too much to send"),
        ("world=none:f --out /runs/a", "No module named 'none'"),
        ("world=reads:f --out /runs/a", "--include. Without them: world=reads:f can't be loaded"),
        ("world=reads:f --out /runs/a --include words.txt", "no Ray dashboard"),
        ("--resume here", "RUN must be an absolute path"),
        ("--resume /runs/a --out /runs/b", "no --out"),
        ("--resume /runs/a budget=forever", "no Ray dashboard"),
        ("--resume /runs/a alerts.webhook=http://me:hunter2@127.0.0.1", "AUTOTELIC_WEBHOOK"),
        ("--resume /runs/a call.folder=.", "world=MODULE:NAME too"),
    ],
)
def test_submit_gives_one_message_for_each_mistake(words, said, dead, monkeypatch, capsys):
    write({"words.txt": "a b", "old/history.zarr/zarr.json": "", "large/film.txt": ""})
    write({"reads.py": WORLD.format("open('words.txt')")})
    os.truncate("large/film.txt", 10**8)
    monkeypatch.setattr(sys, "argv", ["autotelic", "submit", "--address", dead, *words.split()])
    with pytest.raises(SystemExit, match="2"):
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
    assert "hunter2" not in line


def test_a_world_goes_with_the_modules_that_it_imports_and_no_others():
    write(
        {
            "lab/w.py": "import os, near\ndef later():\n    from kit.deep import tool",
            "lab/near.py": "import w",
            "lab/kit/deep/__init__.py": "",
            "lab/kit/deep/tool.py": "from .. import base\nfrom .... import nothing",
            "lab/kit/base.py": "",
            "lab/kit/unused.py": "",
            "lab/secrets.py": "",
        }
    )
    modules = {"w.py", "near.py", "kit/deep/__init__.py", "kit/deep/tool.py", "kit/base.py"}
    assert set(packed("world=lab/w.py:f").files) == {f"inputs/world/lab/{x}" for x in modules}
    for keys in ("world=w:f", "call.folder=lab"), ("world=../w.py:f", "call.folder=lab/kit"):
        assert set(packed(*keys).files) == {f"inputs/world/{name}" for name in modules}
    assert packed(*keys).moved == {"world": "w.py:f", "call.folder": "inputs/world"}


def test_a_folder_goes_without_runs_or_environments_and_a_film_with_its_subtitles():
    kept = ["film.mp4", "film.en.srt", "film.2.mp4", "film.2.srt", "more/a.txt"]
    others = ["run/history.zarr/x", "env/pyvenv.cfg", "env/a.txt", ".env", "mlruns/a", "mlflow.db"]
    write({f"data/{name}": "" for name in kept + others})
    Path("data/more/loop").symlink_to("..")
    assert {*packed("memory", "memory.source=data").files} == {f"inputs/0/data/{x}" for x in kept}
    film = packed("memory", "memory.source=data/film.mp4")
    assert {*film.files} == {"inputs/0/film.mp4", "inputs/0/film.en.srt"}
    named = packed("camera", "cameras.a.source=data/film.2.mp4")
    assert named.moved == {"cameras.a.source": "inputs/0/film.2.mp4"}


def test_a_job_keeps_what_it_brought_and_takes_more_on_resuming(tmp_path, brought, monkeypatch):
    write({'a, "b".txt': "One thing. Two things.", "more.txt": "Three things."})
    first, run = inputs.assignment("memory.source", 'a, "b".txt'), tmp_path / "runs/mind"
    local = run_here(tmp_path / "local", first, recipe="memory")
    (begun,) = job.begin({"": config.load("memory", [first])}, str(run), extend=False).values()
    assert Path.cwd() == run.parent
    Path(brought, 'a, "b".txt').unlink()
    run_here(run, inputs.assignment("memory.source", begun.memory.source), recipe="memory")

    monkeypatch.chdir(brought)
    run_here(local, "memory.source=more.txt", recipe="memory")
    keys = job.carry_on(str(run), ["memory.source=more.txt"])
    shutil.rmtree(brought)
    assert_same_history(run_here(run, *keys, recipe="memory"), local)


def test_a_job_refuses_what_would_vanish_and_leaves_nothing(tmp_path, brought):
    for out in None, "here", str(brought / "here"):
        with pytest.raises(InputError, match="own folder is temporary"):
            job.begin({"": config.load("arm")}, out, extend=False)
    write({"goals.csv": "words"})
    for source, key in ("arm", "test.goals=goals.csv"), ("camera", "federation.url=models"):
        with pytest.raises(InputError, match=r"goals\.csv|federation\.url"):
            job.begin({"": config.load(source, [key])}, str(tmp_path / "run"), extend=False)
    assert not (tmp_path / "run").exists()


def test_a_cluster_that_lacks_a_library_says_what_to_install():
    assert not arrival.lacking(metadata.requires("autotelic"))
    needs = ["numpy>=999", "absent-library>=1", "other; extra == 'test'"]
    write({arrival.WANTED: json.dumps({"version": "9", "requirements": needs, "sent": False})})
    command = sys.executable, shutil.copy(arrival.__file__, "."), "--help"
    said = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    have = metadata.version("numpy")
    assert f"lacks numpy>=999 (it has {have}), absent-library>=1. On every node" in said


def test_ray_address_is_honoured_unless_it_is_for_jobs_or_overruled(dead):
    os.environ["RAY_ADDRESS"] = dead
    with pytest.raises(InputError, match=f"no Ray answers at RAY_ADDRESS {dead}"):
        session.chosen(None)
    assert session.chosen("local") is None
    os.environ["RAY_ADDRESS"] = f"http://{dead}"
    assert session.chosen(None) is None


@pytest.mark.parametrize("name", ["machines", "aws"])
def test_ray_accepts_the_launcher_files_and_they_stop_no_other_ray(name):
    from ray.autoscaler._private.util import prepare_config, validate_config

    cluster = prepare_config(yaml.safe_load((ROOT / f"examples/clusters/{name}.yaml").read_text()))
    validate_config(cluster)
    assert "ray stop" not in str(cluster)
    assert all((ROOT / path).exists() for path in cluster["file_mounts"].values())


def test_a_run_that_was_moved_finds_the_inputs_that_it_keeps(tmp_path):
    (tmp_path / "lines.txt").write_text("the cat sat on the mat\na dog dug up the garden\n")
    source = inputs.keep(tmp_path / "lines.txt", tmp_path / "run")
    run_here(tmp_path / "run", f"memory.source={source}", "budget=1", recipe="memory")
    assert job.carry_on(str(tmp_path / "run"), []) == []
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    keys = job.carry_on(str(moved), ["budget=2"])
    assert open_run(run_here(moved, *keys, recipe="memory")).count == 2
