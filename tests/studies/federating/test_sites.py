"""Runs that meet at a folder."""

import re
import shutil

import numpy as np
import pytest

from autotelic.learners.curiosity.state import part
from autotelic.report.atlas import write_any_report
from autotelic.storage import checkpoints, journal
from autotelic.storage.exchange import Exchange
from autotelic.studies.federating import files
from autotelic.studies.federating.merging import Merged, Merger
from autotelic.studies.federating.site import Site
from tests.support import TINY, arrays, run_here, tracked, wait_for

SITE = *TINY, "population.size=1", "population.cycle=20", "model.life.epochs=999"
SITE += "policy=patrol", "detector=model", "camera.tilt=[0,0]", "federation.poll=0.05"


def watch(path, store, *keys, **options):
    return run_here(path, *SITE, f"federation.url={store}", *keys, recipe="camera", **options)


def newest_model(path):
    return part(checkpoints.read(max(path.glob("checkpoints/population/wm_*"))), "model")


def steps(path):
    return [(line["step"], line["frames"]) for line in journal.read(path / "lineage.jsonl")]


@pytest.fixture(scope="module")
def founded(tmp_path_factory):
    """A store in which one site's model has been merged."""
    folder = tmp_path_factory.mktemp("founded")
    watch(folder / "founder", folder / "store", "budget=41")
    list(Merger(Exchange(str(folder / "store"))).poll())
    return folder / "store"


def test_a_late_site_judges_at_once_and_trains_on_from_the_merged_model(founded, tmp_path):
    store = shutil.copytree(founded, tmp_path / "store")
    merged = files.decoded((store / "merged" / "slot-00.safetensors").read_bytes())
    late = watch(tmp_path / "late", store, "seed=9", "frame=64", "budget=15")
    assert steps(late) == [("merge", 0)]
    np.testing.assert_equal(newest_model(late), merged.weights)
    assert np.isfinite(arrays(late)["cameras/camera/score"][9:]).all()
    assert write_any_report(late).exists()
    alone = watch(tmp_path / "alone", tmp_path / "empty", "budget=15")
    assert np.isnan(arrays(alone)["cameras/camera/score"]).all()

    watch(late, store, "seed=9", "frame=64", "budget=41")
    (round,) = (news for news in Merger(Exchange(str(store))).poll() if isinstance(news, Merged))
    assert [site.split("-")[0] for site in round.shares] == ["late"]
    names = {re.sub(r"-\w{6}/", "/", str(file.relative_to(store))) for file in store.rglob("*.*")}
    assert names == {"merged/slot-00.safetensors"} | {
        f"sites/{site}/{name}"
        for site in ("founder", "late")
        for name in ("slot-00.safetensors", "status.json")
    }


def test_a_site_of_another_architecture_says_so_and_goes_on(founded, tmp_path, capsys):
    store = shutil.copytree(founded, tmp_path / "store")
    wide = watch(tmp_path / "wide", store, "model.width=64", "budget=41")
    assert "model.width is 32, not 64" in capsys.readouterr().err
    assert steps(wide) == [("train_model", 40)]


def test_taking_up_merges_loses_no_training(founded, tmp_path, monkeypatch):
    """With one site there is nothing to average, so it must learn as if it were alone."""
    store, idle = (shutil.copytree(founded, tmp_path / name) for name in ("store", "idle"))
    merger, sites, report = Merger(Exchange(str(store))), [], Site.report

    def merge(_):
        wait_for(lambda: not sites[-1]._outbox)
        for news in merger.poll():
            if isinstance(news, Merged):
                wait_for(lambda news=news: sites[-1].merged[0].label.round == news.round)

    monkeypatch.setattr(Site, "report", lambda *given: sites.append(given[0]) or report(*given))
    keys = "budget=81", "threshold=1000"
    member = watch(tmp_path / "member", store, *keys, progress=merge)
    alone = newest_model(watch(tmp_path / "alone", idle, *keys))
    assert [step for step, _ in steps(member)].count("merge") == 3
    for name, value in newest_model(member).items():
        np.testing.assert_allclose(value, alone[name], atol=1e-4, err_msg=name)


def test_one_command_shows_its_sites_in_one_experiment(program):
    keys = [key for key in SITE if not key.startswith("budget")]
    out, _ = program("federate", "store", "--demo", 2, *keys, "budget=41")
    assert re.search(r"Slot 0, round 1: site-\d-\w+ 100%; [\d,]+ bytes in", out)
    assert out.endswith("report/index.html\n")
    sites = sorted(program.folder.glob("runs/sites*/site-?"))
    frames = [arrays(site)["cameras/camera/frame"] for site in sites]
    assert [len(own) for own in frames] == [41] * 2
    assert len({own[0].tobytes() for own in frames}) == 2

    def experiment():
        client, runs = tracked(program.folder)
        number = client.get_experiment_by_name("federation").experiment_id
        return {
            re.sub(r"-\w{6}$", "", run.info.run_name): [
                (point.step, point.value)
                for name in ("federation/bytes_sent", "slot_00/sites")
                for point in client.get_metric_history(run.info.run_id, name)
            ]
            for run in runs
            if run.info.experiment_id == number and run.info.status == "FINISHED"
        }

    shown = experiment()
    assert shown.keys() == {"merges", "site-1", "site-2"}
    assert all(max(shown[site.name])[0] == 41 for site in sites)
    assert shown["merges"]
    assert program("federate", "store", "--once")[0] == ""
    assert experiment() == shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("store budget=5", "needs --demo"),
        ("store --demo 2 polcy=patrol", "polcy"),
        ("store --demo 2 camera.source=onvif://127.0.0.1:9", "only virtual cameras"),
        ("ftp://me:s3cret@127.0.0.1/x", "s3://BUCKET/PREFIX"),
    ],
)
def test_bad_input_makes_nothing(program, arguments, cause):
    _, err = program("federate", *arguments.split(), expect=2)
    assert cause in err
    assert "s3cret" not in err
    assert len(err.splitlines()) == 1
    assert not list(program.folder.iterdir())
