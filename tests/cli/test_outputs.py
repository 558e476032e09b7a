"""Where commands write, tried within this process."""

import shutil

import pytest

from autotelic import open_run
from autotelic.cli import app
from autotelic.errors import InputError
from autotelic.report import films
from tests.support import run_here


def command(*words):
    app(list(map(str, words)), standalone_mode=False)


@pytest.mark.parametrize("out", ["file/a.png", "folder.png"])
@pytest.mark.parametrize("words", ["report x", "replay x 0", "export x", "memory imagine x star"])
def test_a_bad_out_is_refused_before_the_work(tmp_path, monkeypatch, unbroken, words, out):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.png").mkdir()
    (tmp_path / "file").touch()
    words = [unbroken if word == "x" else word for word in words.split()]
    with pytest.raises(InputError, match=r"^--out .*folder"):
        command(*words, "--out", out)


def test_a_copy_of_the_atlas_needs_no_room_in_the_run(tmp_path):
    run, out = run_here(tmp_path / "run", "budget=20", recipe="arm"), tmp_path / "new/a.html"
    command("report", run, "--out", out)
    assert out.read_bytes() == (run / "report" / "index.html").read_bytes()
    out.unlink()
    shutil.rmtree(run / "report")
    (run / "report").touch()  # This stops even root.
    command("report", run, "--out", out)
    assert out.exists()


def test_a_world_with_no_film_is_refused_by_name(unbroken, monkeypatch):
    monkeypatch.delattr(films.Lenia, "film")
    with pytest.raises(InputError, match="lenia can't be replayed"):
        films.replay(open_run(unbroken), "0", None, None)


def test_a_probe_takes_no_named_cameras():
    with pytest.raises(InputError, match=r"write camera\.KEY"):
        command("camera", "probe", "onvif://127.0.0.1:1", "cameras.a.fov=30")
