import re
import shutil
from base64 import b64decode
from io import BytesIO

import numpy as np
from PIL import Image

from autotelic import config, open_run
from autotelic.report.browse import _catch_up
from autotelic.report.mirror import Mirror
from autotelic.report.page import write_report
from autotelic.storage import lock
from autotelic.storage.folder import RunFolder
from autotelic.storage.tracking import Tracking
from autotelic.storage.writer import RunWriter
from tests.support import SMALL, run_here, tracked


def test_each_class_shows_its_own_rows_and_their_frames(tmp_path, unbroken):
    run = open_run(shutil.copytree(unbroken, tmp_path / "<img src=x>"))
    page = write_report(run).read_text()
    assert "<img src=x>" not in page
    assert page.count('alt="VAE loss"') == 1
    assert not re.search(r'(src|href)="(?!data:)', page)
    for label, section in zip((1, 2, 0), page.split("<h2>")[-3:], strict=True):
        tiles = re.findall(r'base64,([^"]+)" alt="The observation of row (\d+)', section)
        assert tiles
        for png, row in tiles:
            assert run["label"][int(row)] == label
            picture = np.array(Image.open(BytesIO(b64decode(png))))
            np.testing.assert_array_equal(picture[::4, ::4], run["observation"][int(row)])


def test_an_empty_run_and_a_one_row_run_get_a_page(tmp_path):
    (tmp_path / "config.toml").write_bytes(config.dump(config.load("lenia")))
    (tmp_path / "writer.lock").touch()
    assert "stopped: 0 of" in write_report(open_run(tmp_path)).read_text()
    run_here(tmp_path, *SMALL, "budget=1")
    assert write_report(open_run(tmp_path)).read_text().count("<figure>") == 1


def test_browsing_ends_a_killed_run_and_fills_its_gap(tmp_path, monkeypatch):
    home = tmp_path / "50% of a? földer"
    home.mkdir()
    monkeypatch.chdir(home)
    folder = RunFolder(run_here(home / "run", *SMALL, "budget=40"))
    with lock.writing(folder.lock):
        RunWriter(folder, {}, {}).begin(open_run(folder.path).settings, {})
        Mirror(Tracking(home)).update(folder.path)
    run_here(folder.path, *SMALL, "budget=100")
    RunWriter(folder, {}, {}).begin(open_run(folder.path).settings, {})
    assert tracked(home)[1][0].info.status == "RUNNING"
    _catch_up([])
    _catch_up([folder.path])
    client, (run,) = tracked(home)
    assert run.info.status == "KILLED"
    points = client.get_metric_history(run.info.run_id, "share/animal")
    assert sorted(point.step for point in points) == [20, 40, 60, 80, 100]
    assert {path.name for path in tmp_path.iterdir()} == {home.name}
    assert (home / "mlflow.db").exists()
    client.delete_experiment(run.info.experiment_id)
    _catch_up([folder.path])
    assert [run.info.status for run in tracked(home)[1]] == ["KILLED"]


def test_an_arm_run_has_the_tutorials_pictures(tmp_path):
    page = write_report(open_run(run_here(tmp_path, "budget=600", recipe="arm"))).read_text()
    pictures = {
        title: Image.open(BytesIO(b64decode(data)))
        for data, title in re.findall(r'base64,([^"]+)" alt="([^"]+)"', page)
    }
    assert {title: getattr(picture, "n_frames", 1) for title, picture in pictures.items()} == {
        "Error on the test goals": 1,
        "Error on its own goals": 1,
        "Goals and hands": 1,
        "Goals and hands, over time": 5,
        "Where the goals are": 20,
        "Interest regions": 1,
        "The nearest postures tried": 1,
    }
    run_here(tmp_path / "one", "budget=1", recipe="arm")
    assert "finished: 1 of" in " ".join(
        write_report(open_run(tmp_path / "one")).read_text().split()
    )
