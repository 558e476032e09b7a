"""Each choice, on each world that it fits: a run stopped at an odd row equals an unbroken one."""

import zlib
from dataclasses import dataclass
from itertools import cycle, product
from typing import get_args, get_type_hints

import numpy as np
import pytest

from autotelic import open_run
from autotelic.errors import InputError
from autotelic.learners.goals.inverse import INVERSES
from autotelic.learners.goals.settings import INTERESTS, ExplorerSettings
from autotelic.recipes import RECIPES, ExplorationConfig, simulated
from autotelic.report.atlas import write_any_report
from autotelic.setting import Settings, setting
from autotelic.worlds.world import Schema, observations
from tests.support import SAMPLES, SMALL, arrays, assert_same_history, run_here

VAE = [key for key in SMALL if key.startswith("explorer.") and "screen" not in key]
SPACES = [space for space in get_args(get_type_hints(ExplorerSettings)["space"]) if space != "auto"]
WORLDS = {
    **{name: (name, *VAE) for name, kind in RECIPES.items() if kind.simulator},
    "arm": ("arm", "arm.preset=mid_dimensional", "test.at=[]"),
    "lenia": ("lenia", *SMALL, "lenia.frames=10"),
    "life": ("life", *VAE, "life.size=32", "life.frames=10"),
    "elementary": ("elementary", *VAE, "elementary.size=32"),
    "vector": (f"world={SAMPLES}:vector",),
    "picture": (f"world={SAMPLES}:picture", *VAE),
}
BABBLING = [pair for pair in product(INTERESTS, ("goal", "motor")) if pair != ("niches", "motor")]
CASES = [
    *(
        (world, f"space={space} interest={'uniform' if space == 'dino' else interest}")
        for (world, space), interest in zip(
            product(WORLDS, SPACES), cycle(["novelty", "grid", "gmm", "tree", "niches"])
        )
    ),
    *(
        ("arm", f"interest={i} babbling={b} inverse={v}")
        for (i, b), v in zip(BABBLING, cycle(INVERSES))
    ),
    *(("vector", f"interest={interest}") for interest in INTERESTS),
    ("lenia", "space=online vae.vary=paper vae.epochs=1 lag=0"),
    ("picture", "space=online babbling=motor interest=tree inverse=linear"),
]


@pytest.fixture(autouse=True)
def _quick_models(monkeypatch):
    """test_guidance.py has the real DINOv2."""

    def embed(pictures, settings):
        seeds = [zlib.crc32(picture.tobytes()) for picture in pictures]
        rows = [np.random.default_rng(seed).normal(size=settings.axes) for seed in seeds]
        return np.reshape(rows, (-1, settings.axes))

    monkeypatch.setattr("autotelic.learners.goals.spaces.dino.embed", embed)


@pytest.mark.parametrize(("world", "choices"), CASES)
def test_stopping_changes_nothing(tmp_path, world, choices):
    recipe, *settings = WORLDS[world]
    settings += ["explorer.tree.leaf=20", "explorer.tree.window=10", "explorer.pretrain.rounds=2"]
    settings += ["round=20", "commit_every=120", *(f"explorer.{one}" for one in choices.split())]
    if world in ("arm", "vector") and "space=" in choices and "space=outcome" not in choices:
        with pytest.raises(InputError, match=f"{choices.split()[0]} needs"):
            run_here(tmp_path / "whole", *settings, recipe=recipe)
        return
    whole = run_here(tmp_path / "whole", *settings, "budget=110", recipe=recipe)
    for budget in (87, 110):
        run_here(tmp_path / "broken", *settings, f"budget={budget}", recipe=recipe)
    assert_same_history(tmp_path / "broken", whole)
    stored = arrays(whole)
    assert np.isfinite(stored["goal"][60:]).all()
    assert len(np.unique(stored["goal"][60:], axis=0)) > 10
    assert ((stored["parent"][60:] >= 0) & (stored["parent"][60:] < np.arange(60, 110))).all()
    if bounds := open_run(whole).attributes.get("world", {}).get("bounds"):
        np.testing.assert_allclose(
            stored["params"], np.clip(stored["params"], *np.transpose(bounds))
        )


def test_every_recipe_that_explores_is_among_them():
    exploring = {name for name, kind in RECIPES.items() if issubclass(kind, ExplorationConfig)}
    assert exploring - WORLDS.keys() == {"custom"}


@dataclass(frozen=True)
class NewSettings(Settings):
    noise: float = setting(0.0, "Of the sensor.", 0, 1)


class Vectors:
    """It gives no more than a schema must have."""

    outcome = np.dtype(("f8", (2,)))

    def __init__(self, settings, seed, device):
        assert (settings.noise, seed, device) in ((0.5, 7, "auto"), (0.5, 7, "cpu"))
        self.schema = Schema(np.dtype(("f8", (2,))), self.outcome, np.array([[0.0, 1]] * 2))
        self.device = device

    def run(self, params, first=None):
        assert self.device == "auto"
        outcomes = np.zeros(len(params), self.outcome)
        observations(outcomes).T[:] = 200 * params[:, 0]
        return outcomes


class Pictures(Vectors):
    outcome = np.dtype(("u1", (16, 16)))


class Records(Vectors):
    outcome = np.dtype([("observation", "f4", (16, 16, 3))])


@pytest.mark.parametrize("world", [Vectors, Pictures, Records])
def test_one_line_makes_a_recipe_of_a_world(tmp_path, monkeypatch, world):
    recipe = simulated("new", NewSettings, f"{__name__}:{world.__name__}")
    monkeypatch.setitem(RECIPES, "new", recipe)
    for budget in (30, 60):
        keys = f"budget={budget}", "seed=7", "new.noise=0.5", "explorer.space=outcome"
        run = open_run(run_here(tmp_path, *keys, recipe="new"))
    assert (run["params"].shape, run.settings["new.noise"]) == ((60, 2), 0.5)
    assert run["observation"].shape[1:] == Schema(None, world.outcome).observation.shape
    assert write_any_report(tmp_path).exists()
