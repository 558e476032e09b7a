"""Each choice, on each world that it fits: a run stopped at an odd row equals an unbroken one."""

from itertools import product

import numpy as np
import pytest

from autotelic import open_run
from autotelic.learners.goals.interest import INTERESTS
from autotelic.learners.goals.inverse import INVERSES
from tests.support import SAMPLES, SMALL, arrays, assert_same_history, run_here

VAE = [key for key in SMALL if key.startswith("explorer.") and "screen" not in key]
SPACES = ("outcome", "hand", "random", "online")
WORLDS = {
    "arm": ("arm", "arm.preset=mid_dimensional", "test.at=[]"),
    "lenia": ("lenia", *SMALL, "lenia.frames=10", "commit_every=80"),
    "life": ("life", *VAE, "life.size=32", "life.frames=10"),
    "elementary": ("elementary", *VAE, "elementary.size=32"),
    "vector": (f"world={SAMPLES}:vector",),
    "picture": (f"world={SAMPLES}:picture", *VAE),
}
BABBLING = [pair for pair in product(INTERESTS, ("goal", "motor")) if pair != ("niches", "motor")]
CASES = [
    *(
        ("arm", f"interest={i} babbling={b} inverse={v}")
        for (i, b), v in zip(BABBLING, [*INVERSES] * 4, strict=False)
    ),
    *(("vector", f"interest={interest}") for interest in INTERESTS),
    *(
        (world, f"space={s} interest={i}")
        for world in ("lenia", "picture")
        for s, i in zip(SPACES, ("novelty", "grid", "gmm", "tree"), strict=True)
    ),
    ("picture", "space=pretrained pretrain.rounds=2"),
    ("lenia", "space=online vae.vary=paper vae.epochs=1 lag=0"),
    ("life", "space=online"),
    ("elementary", "space=hand"),
    ("picture", "space=online babbling=motor interest=tree inverse=linear"),
]


@pytest.mark.parametrize(("world", "choices"), CASES)
def test_stopping_changes_nothing(tmp_path, world, choices):
    recipe, *settings = WORLDS[world]
    settings += ["explorer.tree.leaf=20", "explorer.tree.window=10"]
    settings += [f"explorer.{choice}" for choice in choices.split()]
    whole = run_here(tmp_path / "whole", *settings, "budget=170", recipe=recipe)
    for budget in (127, 170):
        run_here(tmp_path / "broken", *settings, f"budget={budget}", recipe=recipe)
    assert_same_history(tmp_path / "broken", whole)
    stored = arrays(whole)
    assert np.isfinite(stored["goal"][60:]).all()
    assert len(np.unique(stored["goal"][60:], axis=0)) > 20
    assert ((stored["parent"][60:] >= 0) & (stored["parent"][60:] < np.arange(60, 170))).all()
    if bounds := open_run(whole).attributes.get("world", {}).get("bounds"):
        np.testing.assert_allclose(
            stored["params"], np.clip(stored["params"], *np.transpose(bounds))
        )
