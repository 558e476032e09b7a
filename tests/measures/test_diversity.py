import csv
import shutil

import numpy as np
import pytest
from safetensors.numpy import load_file

from autotelic import open_run
from autotelic.measures import diversity, encoders, texture
from tests.support import SMALL, run_here


def test_an_axis_has_five_bins_one_below_and_one_above():
    values = np.array([[-0.1], [0], [0.19], [0.2], [0.99], [1], [7], [np.nan]])
    assert diversity.cells(values, [(0, 1)]).tolist() == [0, 1, 1, 2, 5, 6, 6, 6]
    assert len(set(diversity.cells(np.eye(15), [(0, 1)] * 15))) == 15


def test_descriptors_of_known_shapes():
    picture = np.zeros((64, 64), "u1")
    picture[:10, :40], picture[4:6, 19:21] = 255, 0
    found = dict(zip(texture.RANGES, texture.describe(np.roll(picture, -5, (0, 1))), strict=True))
    assert 10 ** np.array([found["area"], found["pieces"], found["holes"]]) == pytest.approx(
        [396, 1, 2]
    )
    assert (found["greys"], found["symmetry"]) == (0, 1)
    assert found["elongation"] == pytest.approx(0.75, abs=0.01)
    stripes = np.tile(np.array([0, 0, 128, 255], "u1"), (64, 16))
    found = dict(zip(texture.RANGES, texture.describe(stripes), strict=True))
    assert [10 ** found["pieces"], found["grain"], found["greys"]] == pytest.approx([16, 1, 1])


def test_cells_filled_add_up_by_class_and_follow_a_growing_run(tmp_path, unbroken):
    early = diversity.filled(open_run(run_here(tmp_path, *SMALL, "budget=100")))
    whole = diversity.filled(open_run(run_here(tmp_path, *SMALL)))
    assert len(whole) == 7
    for name, curve in whole.items():
        np.testing.assert_array_equal(curve[:100], early[name])
        assert set(np.diff(curve)) == {0, 1} or "parameters" in name
    for measure in ("behaviour", "texture"):
        parts = [whole[f"diversity/{measure}/{group}"][-1] for group in ("animal", "non-animal")]
        assert max(parts) < whole[f"diversity/{measure}/all"][-1] <= sum(parts) + 2


def test_the_shipped_encoders_are_small_and_can_be_remade(tmp_path, unbroken, monkeypatch):
    assert encoders.WEIGHTS.stat().st_size < 3e6
    assert encoders.codes(open_run(unbroken), "behaviour").std(axis=0).min() > 0.05
    monkeypatch.setattr(encoders, "_VAE", encoders.VaeSettings(steps=5))
    losses = encoders.train([open_run(unbroken)], tmp_path / "new.safetensors", 1, 100)
    shapes = [
        {k: v.shape for k, v in load_file(f).items()}
        for f in (tmp_path / "new.safetensors", encoders.WEIGHTS)
    ]
    assert shapes[0] == shapes[1]
    assert np.isfinite(list(losses.values())).all()


def test_a_comparison_of_the_papers_methods_plots_both_measures(program):
    settings = [
        key for key in SMALL if not key.startswith(("budget", "explorer.fresh", "explorer.screen"))
    ]
    program(
        "compare",
        "lenia",
        "preset=random,hgs",
        *settings,
        "budget=80",
        "--seeds",
        2,
        "--out",
        "cmp",
    )
    with (program.folder / "cmp" / "results.csv").open() as file:
        results = {(line["metric"], line["variant"]): line["mean"] for line in csv.DictReader(file)}
    runs = [open_run(path) for path in program.folder.glob("cmp/preset=random/seed-*")]
    assert all((run["parent"][:] == -1).all() and not run["params/start"][:].any() for run in runs)
    for run in runs:
        shutil.rmtree(run.folder.report.parent)
    for name in ("diversity/behaviour/animal", "diversity/texture/non-animal"):
        assert float(results[name, "preset=random"]) == np.mean(
            [diversity.filled(r)[name][-1] for r in runs]
        )
    assert (program.folder / "cmp" / "diversity.png").stat().st_size > 20_000
