"""What an atlas holds, and the tables and views of a run in Python."""

import csv
import re
import shutil
from base64 import b64decode
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from autotelic import config, open_run
from autotelic.actors.alone import run_alone
from autotelic.errors import InputError
from autotelic.learners.goals.spaces.glimpse import Glimpse
from autotelic.learners.goals.spaces.vae import Vae
from autotelic.measures.species import travellers
from autotelic.report.atlas import write_any_report
from autotelic.report.exports import export
from autotelic.report.gallery import thumbnail
from autotelic.report.patterns import page
from autotelic.storage import checkpoints
from autotelic.storage.folder import RunFolder
from autotelic.studies.catalogue import study_for
from tests.report.browsing import HOSTILE, data_of
from tests.support import TINY, run_here


def test_each_card_shows_its_own_row(lenia):
    run = open_run(lenia.parents[1])
    assert "<img src=x" not in lenia.read_text()
    for card in data_of(lenia)["patterns"][::7]:
        shown = Image.open(BytesIO(b64decode(card["picture"].partition(",")[2]))).convert("L")
        true = thumbnail(run["observation"][card["row"]], 80, torus=True).convert("L")
        assert abs(np.array(shown, int) - np.array(true)).mean() < 6
        assert card["class"] in (run.attributes["classes"][run["label"][card["row"]]], "traveller")


@pytest.mark.parametrize("limit", [{"MOST_PATTERNS": 60}, {"_MOST_BYTES": 50_000}])
def test_a_large_run_says_what_it_sampled(tmp_path, unbroken, monkeypatch, limit):
    monkeypatch.setattr(page, *limit.copy().popitem())
    report = write_any_report(shutil.copytree(unbroken, tmp_path / "run"))
    cards, parents = data_of(report)["patterns"], open_run(unbroken)["parent"][:]
    assert 10 < len(cards) <= 60 + 60 * ("_MOST_BYTES" in limit)
    assert f"a sample: {len(cards)} of the 240 patterns" in report.read_text()
    rows = [card["row"] for card in cards]
    for card in cards:
        elder = parents[card["row"]]
        while elder >= 0 and elder not in rows:
            elder = parents[elder]
        assert card["elder"] == (rows.index(elder) if elder >= 0 else -1)


def test_a_sample_keeps_every_species(tmp_path, creatures, monkeypatch):
    run = open_run(shutil.copytree(creatures.parents[1], tmp_path / "run"))
    founders = [rows[0] for rows in travellers(run).species]
    monkeypatch.setattr(page, "MOST_PATTERNS", 4 * len(founders))
    report = write_any_report(run.folder.path)
    held = [card["row"] for card in data_of(report)["patterns"] if "species" in card]
    assert list(map(int, re.findall(r'title="row (\d+)', report.read_text()))) == founders
    assert f"{len(held)} of the {run['traveller'][:].sum()} travellers" in report.read_text()


def test_a_live_run_and_a_failed_one_get_a_page(tmp_path):
    pages, folder = [], RunFolder(tmp_path)

    def report_and_fail(commit):
        pages.append(write_any_report(tmp_path).read_text())
        raise OSError(HOSTILE)

    with pytest.raises(OSError, match="onerror"):
        run_alone(study_for(config.load("arm"), None), folder, report_and_fail)
    assert "arm, running: 100 of" in pages[0]
    text = write_any_report(tmp_path).read_text()
    assert "arm, failed: 100 of" in text
    assert "&lt;img src=x" in text


def test_a_password_in_a_url_stays_off_the_page(tmp_path):
    stored = config.dump(config.load("camera")).decode()
    assert 'webhook = ""' in stored
    url = 'webhook = "https://me:secret@example.org/hook"'
    (tmp_path / "config.toml").write_text(stored.replace('webhook = ""', url))
    (tmp_path / "writer.lock").touch()
    assert "<td>https://example.org/hook<" in write_any_report(tmp_path).read_text()


def test_a_folder_of_camera_runs_has_a_tab_for_each_site(tmp_path):
    site = run_here(tmp_path / "site-10", *TINY, "policy=patrol", "budget=12", recipe="camera")
    shutil.copytree(site, tmp_path / "site-9")
    text = write_any_report(tmp_path).read_text()
    assert re.findall(r'role="tab"[^>]*>(.*?)<', text) == ["site-9", "site-10"]
    assert text.count("<figcaption>Where it looked") == text.count("finished: 12 frames") == 2
    run_here(tmp_path / "arm", "budget=1", recipe="arm")
    with pytest.raises(InputError, match="is not a run"):
        write_any_report(tmp_path)


def test_the_encoder_is_the_trained_one(unbroken):
    run = open_run(unbroken)
    settings, observations = config.restore(run.settings).explorer.vae, run["observation"][:100]
    vae = Vae(settings, np.random.default_rng(0), "cpu")
    vae.restore(checkpoints.read(run.folder.checkpoints / run.commit.checkpoint))
    expected = vae.encode(Glimpse(settings.size, centre=True)(observations))
    np.testing.assert_allclose(run.encoder(observations), expected, atol=1e-5)
    for wrong in (observations[0], observations / 255):
        with pytest.raises(InputError, match="must be uint8 of shape"):
            run.encoder(wrong)


def test_a_notebook_shows_a_summary(lenia, cameras):
    shown = open_run(lenia.parents[1])._repr_html_()
    assert shown.count("<img") == 1
    assert all(text in shown for text in ("&lt;img src=x", "found/animal", "(240, 64, 64)"))
    assert all(text in open_run(cameras)._repr_html_() for text in ("alerts/count", "<img"))
    with pytest.raises(InputError, match="has no encoder"):
        open_run(cameras).encoder  # noqa: B018


def test_a_table_has_a_row_for_each_experiment(tmp_path, unbroken, program):
    run = open_run(shutil.copytree(unbroken, tmp_path / "run"))
    table = run.table()
    np.testing.assert_array_equal(table["params/b/1"], run["params/b"][:, 1])
    assert (table["class"] == "animal").sum() == run.commit.metrics["found/animal"]
    written = pd.read_csv(program("export", "run")[0].strip())
    pd.testing.assert_frame_equal(written.astype(table.dtypes), table)
    pd.testing.assert_frame_equal(pd.read_parquet(export(run, [], tmp_path / "a.parquet")), table)
    assert pd.read_csv(export(run, ["7", "9"], tmp_path / "a.csv"))["row"].tolist() == [7, 9]
    for name, message in [("a.csv", "File exists"), ("a.xls", "must end"), ("a.rle", "for life")]:
        with pytest.raises(InputError, match=message):
            export(run, [], tmp_path / name)


def test_a_table_has_each_cameras_frames(tmp_path, cameras):
    with export(run := open_run(cameras), [], tmp_path / "a.csv").open(newline="") as file:
        lines = [line for line in csv.DictReader(file) if line["camera"] != "north"]
    assert {line["camera"] for line in lines} == {"Süd Ost"}
    pans = np.array([line["pan"] for line in lines], "f4")
    np.testing.assert_array_equal(pans, run["cameras/Süd Ost/pan"][:])


def test_a_caption_stays_text_in_a_spreadsheet(tmp_path):
    (tmp_path / "lines.txt").write_text("=cmd(1) is a formula\nand this is not\n")
    run = open_run(
        run_here(tmp_path / "run", f"memory.source={tmp_path}/lines.txt", recipe="memory")
    )
    assert pd.read_csv(export(run, [], None))["text"][0] == "'=cmd(1) is a formula"
    assert pd.read_parquet(export(run, [], tmp_path / "a.parquet"))["text"][0][0] == "="
