"""The inputs that a run keeps."""

from contextlib import nullcontext

import pytest

from autotelic import config
from autotelic.actors import trials
from autotelic.actors.alone import run_alone
from autotelic.actors.stopping import Stop
from autotelic.cluster import comparing, inputs, job, session
from autotelic.cluster.launch import Launcher
from autotelic.storage.comparison import Comparison
from autotelic.worlds.footage.folders import read_items


@pytest.fixture
def launcher(monkeypatch):
    """It runs a comparison in this process."""

    def run_all(studies, *_):
        for folder, study in studies.items():
            run_alone(study, folder)
        return {}

    monkeypatch.setattr(trials, "run_all", run_all)
    monkeypatch.setattr(session, "connected", nullcontext)
    monkeypatch.setattr(comparing, "following", nullcontext)
    monkeypatch.setattr(Stop, "listen", lambda _: None)
    return Launcher(None, Stop(), lambda *_: nullcontext())


@pytest.mark.parametrize(("recipe", "key"), [("memory", "memory.source"), ("arm", "test.goals")])
def test_each_variant_of_a_moved_comparison_finds_its_own_inputs(tmp_path, launcher, recipe, key):
    variants = {}
    for label in "12":
        (file := tmp_path / f"{label}.txt").write_text(f"0.{label},0.1\n0.{label},0.2\n")
        kept = inputs.keep(file, tmp_path / "first")
        variants[label] = config.load(recipe, [f"{key}={kept}", "budget=1"])
    comparing.compare(launcher, variants, 1, None, tmp_path / "first")
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    keys = job.carry_on(str(moved), ["budget=2"])
    comparing.resume(launcher, Comparison.at(moved), keys)
    for label, (run,) in Comparison.at(moved).runs().items():
        assert run.count == 2
        assert run.settings[key].startswith(f"{moved}/")
        assert run.settings[key].endswith(f"/{label}.txt")


def test_a_memory_learns_the_same_files_from_a_folder_and_from_its_kept_copy(tmp_path):
    names = "a.txt", "more/b.txt", "README.txt", "__MACOSX/c.txt", ".hidden/d.txt", "mlruns/e.txt"
    names += "env/pyvenv.cfg", "env/f.txt", "both/comparison.json", "both/g.txt"
    for name in names:
        (file := tmp_path / "data" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text("Some words.")
    for folder in tmp_path / "data", inputs.keep(tmp_path / "data", tmp_path / "run"):
        assert [item.source for item in read_items(folder)] == ["a", "b"]
