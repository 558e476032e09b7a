"""Every `autotelic` command in the docs, made small, with this process in place of Ray."""

import io
import re
import shlex
import shutil
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import typer
from PIL import Image

from autotelic import open_run
from autotelic.actors.alone import CrewHere, run_alone
from autotelic.cli import app
from autotelic.measures import encoders
from tests.support import ROOT, SMALL, TINY, reference_data, run_here

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
VAE = [key for key in SMALL if key.startswith("explorer.vae")]
LENIA = *VAE, "lenia.size=96", "lenia.frames=60", "explorer.pretrain.rounds=1", "round=10"
SIZES = {
    "lenia": (*LENIA, "budget=20"),
    "elementary": (*VAE, "budget=20"),
    "life": (*VAE, "budget=20"),
    "camera": (*TINY, "budget=20"),
    "memory": (),
}
SMALLER = {"812": "2", "812,4033": "2,3", "600": "9"}
# These need servers. Tests of clusters, probing, live cameras, sites and tracking run their like.
ONLY_PARSED = r"^(submit|federate|ui|camera probe|run (north|site)\.toml)|--address|s3://"


def commands(page):
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        for line in re.findall(r"^(?:autotelic|scripts/run) +([^#>\n]+)", block, re.MULTILINE):
            if words := shlex.split(line):
                yield words


def small(words):
    words = [SMALLER.get(word, word).replace("812,4033", "2,3") for word in words]
    if "--seeds" in words:
        words[words.index("--seeds") + 1] = "1"
    if words[0] in ("run", "compare"):
        pretrains = ["explorer.pretrain.source=first"] * any("pgl" in word for word in words)
        return [*words, *pretrains, *SIZES.get(words[1], ["budget=20"])]
    if words[0] == "resume" and any(word.startswith("budget=") for word in words):
        return [*words, f"budget={open_run(words[1]).count + 10}"]
    return words


def parse(words):
    command, context = typer.main.get_command(app), None
    while hasattr(command, "commands"):
        context = typer.Context(command, parent=context)
        command, words = command.commands[words[0]], words[1:]
    return command.make_context("", words, parent=context).params


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """The files that the docs speak of."""
    desk = tmp_path_factory.mktemp("desk")
    shutil.copy(reference_data("lenia/creatures.json"), desk / "animals.json")
    run_here(desk / "first", *LENIA, "budget=20", f"lenia.creatures={desk}/animals.json")
    noise = np.random.default_rng(0).integers(256, size=(16, 32, 3), dtype=np.uint8)
    Image.fromarray(noise).resize((512, 256)).save(desk / "valley.jpg")
    Image.fromarray(noise).save(desk / "sketch.png")
    (desk / "goals.csv").write_text("0.5,0.2\n0.1,0.4\n")
    (desk / "books").mkdir()
    (desk / "books" / "one.txt").write_text("The kettle is on the stove.\nNobody saw the boat.\n")
    text = (ROOT / "docs" / "own-system.md").read_text()
    (desk / "my_module.py").write_text(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1])
    shutil.copytree(ROOT / "examples", desk / "examples")
    return desk


@pytest.fixture
def _no_servers(monkeypatch):
    def run_all(studies, stop, progress):
        for folder, study in studies.items():
            run_alone(study, folder)
        return {}

    monkeypatch.setattr("autotelic.cluster.session.connected", nullcontext)
    monkeypatch.setattr("autotelic.actors.crew.RayCrew", lambda *_: CrewHere())
    monkeypatch.setattr("autotelic.actors.trials.run_all", run_all)
    monkeypatch.setattr("autotelic.actors.stopping.Stop.listen", lambda _: None)
    for module in ("launch", "comparing"):
        monkeypatch.setattr(f"autotelic.cluster.{module}.following", nullcontext)
    monkeypatch.setattr(encoders, "_VAE", replace(encoders._VAE, steps=1))
    monkeypatch.setattr(encoders, "train", partial(encoders.train, patterns=100))
    monkeypatch.setattr("sys.stdin", io.StringIO())


@pytest.mark.usefixtures("_no_servers")
@pytest.mark.parametrize("page", [p for p in PAGES if any(commands(p))], ids=lambda p: p.name)
def test_commands_work_in_their_order(page, desk, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(desk, tmp_path / "desk"))
    for words in commands(page):
        if re.search(ONLY_PARSED, " ".join(words)):
            assert parse(words), words
            continue
        if words[-2:] == ["--out", "first"]:
            shutil.rmtree("first")
        capsys.readouterr()
        assert not app(small(words), standalone_mode=False), words
        assert capsys.readouterr().out, words
        if "--out" in words:
            assert Path(words[words.index("--out") + 1]).exists(), words
