"""Runs that earlier releases stored."""

import tarfile
from pathlib import Path

import numpy as np
import pytest

from autotelic import config, open_run
from autotelic.actors.alone import run_alone
from autotelic.report.atlas import write_any_report
from autotelic.studies.catalogue import study_for
from tests.support import arrays


@pytest.mark.parametrize(
    ("version", "name", "count"),
    [(1, "arm", 30), (1, "lenia", 20), (2, "camera", 85), (2, "memory", 20)],
)
def test_a_stored_run_opens_reports_and_resumes(tmp_path, version, name, count):
    with tarfile.open(Path(__file__).with_name("stored") / f"format-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    run, before = open_run(tmp_path / name), arrays(tmp_path / name)
    assert (run.attributes["format"], run.status, run.count) == (version, "finished", count)
    assert write_any_report(run.folder.path).exists()
    stored = config.flat(config.load(str(run.folder.config)))
    run_alone(study_for(config.restore(stored, [f"budget={2 * count}"]), run), run.folder)
    assert open_run(tmp_path / name).count == 2 * count
    for key, values in arrays(tmp_path / name).items():
        np.testing.assert_array_equal(values[: len(before[key])], before[key])
