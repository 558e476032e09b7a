"""What the surprise head sees, what it practises on, and heads that earlier releases stored."""

import cv2
import numpy as np
import pytest
import torch

from autotelic import config
from autotelic.learners.curiosity import networks
from autotelic.learners.curiosity.exercises import blotted, varied
from autotelic.learners.curiosity.federation import Label, Update, carried_over
from autotelic.learners.curiosity.frozen import Judge
from autotelic.learners.curiosity.planes import PLANES, planes
from autotelic.learners.curiosity.usual import FRAME, LAST, SPREAD, Example
from autotelic.learners.curiosity.world_model import WorldModel

SHADE, NEARBY, ANYWHERE = 6, 12, 13
ROWS, COLUMNS = np.mgrid[:32, :32].astype(np.float32)
STRIPES = 0.4 + 0.2 * np.sin(COLUMNS / 2) * np.sin(ROWS / 3)


def seen(frame, past):
    pixels = np.stack([*[frame] * 3, *[past] * 6, 0 * past], dtype=np.float32)
    return planes(torch.tensor(pixels)[None])[0][0].abs()


def test_a_shift_of_half_a_pixel_is_hardly_a_difference():
    shifted = cv2.remap(STRIPES, COLUMNS + 0.5, ROWS - 0.3, cv2.INTER_CUBIC)
    as_large = STRIPES + np.abs(shifted - STRIPES)
    inner = SHADE, slice(2, -2), slice(2, -2)
    pairs = ((one[2:-2, 2:-2], STRIPES[2:-2, 2:-2]) for one in (shifted, as_large))
    moved, changed = (seen(*pair)[inner].mean() for pair in pairs)
    assert moved < changed / 5


@pytest.mark.parametrize(("tone", "new"), [(0.6, False), (0.9, True), (0.1, True)])
def test_a_tone_that_the_view_had_elsewhere_is_told_from_a_new_one(tone, new):
    past = np.where(COLUMNS < 8, 0.6, 0.3)
    found = seen(np.where(np.hypot(ROWS - 16, COLUMNS - 20) < 3, tone, past), past)
    assert len(found) == PLANES
    assert found[NEARBY, 16, 20] > 1
    assert (found[ANYWHERE, 16, 20] > 1) == new
    assert found[[NEARBY, ANYWHERE], :, :16].max() < 1e-3


def test_varied_examples_stay_calm_and_some_look_young():
    torch.manual_seed(0)
    pixels = torch.cat([torch.rand(64, 3, 32, 32).repeat(1, 3, 1, 1), torch.ones(64, 1, 32, 32)], 1)
    others, facts = varied(pixels, torch.full((64, 5), 50.0))
    torch.testing.assert_close(others[:, : LAST.stop], others[:, FRAME].repeat(1, 3, 1, 1))
    young, spliced = facts[:, 4] < 12, (others - pixels)[:, FRAME].sum((1, 2, 3)).abs() > 0.01
    assert 10 < young.sum() < 40
    assert 15 < spliced.sum() < 45
    assert (facts[:, :4] == 50).all()
    assert others[young & ~spliced, SPREAD].max() < others[~young & ~spliced, SPREAD].min() == 1


def test_many_blots_outshine_a_bright_sky():
    torch.manual_seed(0)
    pixels = torch.cat([torch.full((200, 9, 32, 32), 0.8), torch.zeros(200, 1, 32, 32)], 1)
    pasted, core, calm = blotted(pixels)
    change = torch.nn.functional.avg_pool2d(pasted[:, FRAME] - 0.8, 4).mean(1)
    assert ((change * core).amax((1, 2)) > 0.1).sum() > 35
    assert change[calm].abs().max() < 0.03


def test_a_head_with_twelve_planes_still_judges_and_merges():
    settings = config.load("camera", [])
    weights = networks.weights(WorldModel(settings.model))
    first = [name for name in weights if name.endswith("head.fine.0.weight")]
    stored = weights | {name: weights[name][:, :12].copy() for name in first}
    for name in first:
        weights[name][:, 12:] = 0
    pixels = np.random.default_rng(0).integers(256, size=(64, 64, 10), dtype="u1")
    example = Example(pixels, np.float32([0, 0, 30, 36, 9]))
    np.testing.assert_array_equal(
        *(Judge(settings, state, "cpu").scores(example)[0] for state in (stored, weights))
    )
    np.testing.assert_equal(Update.checked(Update(Label({}), stored).state()).weights, weights)
    np.testing.assert_equal(carried_over(weights, stored, weights), weights)
