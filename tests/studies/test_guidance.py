"""Steering, pretraining and the goal space from the model hub."""

import shutil

import numpy as np
import pytest
from PIL import Image

from autotelic import config, open_run
from autotelic.errors import RunError
from autotelic.studies.exploration import pictures
from autotelic.worlds.lenia import Lenia
from tests.support import SMALL, arrays, run_here


@pytest.mark.parametrize("by", ["rows", "picture"])
def test_steering_finds_more_like_it(tmp_path, unbroken, by):
    mass = arrays(unbroken)["features/mass"]
    row = int(abs(mass - 0.7).argmin())
    Image.fromarray(arrays(unbroken)["observation"][row].repeat(3, 0).repeat(3, 1)).convert(
        "RGB"
    ).save(tmp_path / "this.png")
    gaps = []
    for name, like in [("plain", "explorer.like.share=0"), ("steered", "explorer.like.share=0.9")]:
        path = shutil.copytree(unbroken, tmp_path / name)
        target = row if by == "rows" else tmp_path / "this.png"
        run_here(path, *SMALL, "budget=340", like, f"explorer.like.{by}={target}")
        gaps.append(np.median(abs(arrays(path)["features/mass"][240:] - mass[row])))
    assert gaps[1] < gaps[0] / 2


def test_pictures_of_any_kind_become_the_same_observation(tmp_path):
    schema = Lenia(config.load("lenia", SMALL).lenia).schema
    grey = np.random.default_rng(0).integers(0, 256, (64, 64), "u1")
    grey[0, 0] = 255
    turned = Image.Exif()
    turned[0x0112] = 3
    Image.fromarray(grey.astype("u2") * 257).save(tmp_path / "deep.png")
    Image.fromarray(grey[::-1, ::-1]).save(tmp_path / "turned.png", exif=turned)
    Image.fromarray(np.dstack([np.full_like(grey, 255), grey])).save(tmp_path / "clear.png")
    for path in tmp_path.iterdir():
        np.testing.assert_array_equal(pictures.as_observation(path, schema), grey)


@pytest.mark.parametrize("source", ["run", "folder", "none"])
def test_a_pretrained_space_trains_once_and_stays(tmp_path, unbroken, source):
    for i, observation in enumerate(arrays(unbroken)["observation"][:30]):
        Image.fromarray(observation).save(tmp_path / f"{i}.png")
    place = {"run": unbroken, "folder": tmp_path, "none": ""}[source]
    settings = (
        *SMALL,
        "preset=pgl",
        "explorer.pretrain.rounds=4",
        f"explorer.pretrain.source={place}",
    )
    if source == "run":
        loaded = config.load("lenia", settings)
        assert len(pictures.examples(loaded.explorer, Lenia(loaded.lenia).schema, 0)) == 558
    run = open_run(run_here(tmp_path / "run", *settings, "budget=100", "lenia.frames=10"))
    losses = run.curves().values["vae/loss"]
    assert np.isfinite(losses).tolist() == [True, False, False, False, False]
    assert losses[0] < 16 * 16 * np.log(2)


def test_dino_tells_stripes_from_spots(tmp_path):
    pytest.importorskip("transformers", reason="needs the extra `dino`")
    from autotelic.learners.goals.settings import DinoSettings
    from autotelic.learners.goals.spaces.dino import embed

    y, x = np.mgrid[:112, :112] / 2
    waves = [np.sin(x), np.sin(x + 1), np.sin(x) + np.sin(y) - 1, np.sin(x + 1) + np.sin(y) - 1]
    try:
        codes = embed(255 * (np.array(waves) > 0).astype("u1"), DinoSettings())
    except RunError:
        pytest.skip("needs facebook/dinov2-small from the model hub")
    apart = np.linalg.norm(codes[:, None] - codes, axis=2) + 99 * np.eye(4)
    assert apart.argmin(axis=1).tolist() == [1, 0, 3, 2]
    settings = "explorer.space=dino", "explorer.random_start=10", "round=10", "explorer.fresh=0"
    stored = arrays(run_here(tmp_path, *settings, "budget=20", recipe="elementary"))
    assert stored["goal"].shape == (20, 16 + 7)
    assert (stored["parent"][10:] >= 0).all()
