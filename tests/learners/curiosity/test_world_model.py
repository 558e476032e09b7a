import numpy as np
import pytest
import torch

from autotelic import config
from autotelic.learners.curiosity.detectors import Boredom
from autotelic.learners.curiosity.modelling import COLLAPSED, Modelling, tensors
from autotelic.learners.curiosity.settings import ModelSettings
from autotelic.learners.curiosity.usual import Example, Usual
from autotelic.learners.curiosity.world_model import WorldModel, gradient_sizes, traced
from autotelic.worlds.camera.events import VIEWS
from autotelic.worlds.camera.settings import CameraSettings
from autotelic.worlds.camera.virtual import VirtualCamera

SMALL = ModelSettings(image=32, patch=8, width=32, layers=1, predictor_width=32, predictor_layers=1)


@pytest.fixture(scope="module")
def examples():
    camera, usual, found = VirtualCamera(CameraSettings(events="none"), 0, 32), Usual(36, 32), []
    for step in range(36 * 9):
        view = step % 36
        pixels = usual.beside(view, camera.look(VIEWS[view]).picture)
        found.append((pixels.round().astype("u1"), np.float32([*VIEWS[view], 36, step // 36])))
        usual.learn(view, pixels, None)
    return Example(*map(np.stack, zip(*found[36 * 3 :], strict=True)))


def test_each_samples_gradient_size_is_what_its_own_backward_pass_gives():
    torch.manual_seed(0)
    model, pictures, poses = WorldModel(SMALL), torch.rand(3, 3, 32, 32), 10 + 20 * torch.rand(3, 3)
    with traced(model.encoder) as trace:
        losses = (
            model.predictor(model.encoder(pictures), poses, poses.flip(0))[0].square().mean((1, 2))
        )
    weights = [m.weight for m in model.encoder.modules() if isinstance(m, torch.nn.Linear)]
    slopes = [torch.autograd.grad(loss, weights, retain_graph=True) for loss in losses]
    expected = torch.stack([torch.cat([s.flatten() for s in own]).abs().mean() for own in slopes])
    torch.testing.assert_close(gradient_sizes(losses, trace), expected, rtol=1e-4, atol=0)


def test_predicted_tokens_differ_by_place_and_pose_and_pans_wrap():
    model, tokens = WorldModel(SMALL), torch.randn(1, 16, 32)
    here, turned, away = (torch.tensor([[pan, 0, 30.0]]) for pan in (-1, 359, 90))
    predicted = model.predictor(tokens, here, here)[0]
    assert predicted.std(1).min() > 0.01
    torch.testing.assert_close(
        model.predictor(tokens, here, turned)[0], predicted, atol=1e-4, rtol=0
    )
    assert (model.predictor(tokens, here, away)[0] - predicted).abs().mean() > 0.01


def test_the_sage_preset_has_the_originals_size():
    settings = config.load("camera", ["preset=sage"]).model
    with torch.device("meta"):
        model = WorldModel(settings)
    sizes = [sum(p.numel() for p in part.parameters()) for part in (model.encoder, model.predictor)]
    assert sizes == pytest.approx([5.5e6, 21.5e6], rel=0.01)
    assert settings.parameters == pytest.approx(sum(sizes), rel=0.01)


def test_training_teaches_it_to_predict_and_to_find_what_is_new(examples):
    random = np.random.default_rng(0)
    trainee, calm = Modelling(SMALL, random, "cpu"), examples.at(slice(-36, None))
    marked = Example(calm.pixels.copy(), calm.facts)
    marked.pixels[:, 20:25, 8:13, :3] = 255 * (calm.pixels[:, 20:25, 8:13, :3] < 128)
    errors = []
    for age in range(12):
        trainee.epoch(examples.at(random.permutation(180)), age, random)
        errors.append(trainee.parts["prediction"])
    quiet, loud = (trainee.network.surprise(*tensors(e, "cpu"))[0].numpy() for e in (calm, marked))
    assert errors[-1] < errors[0] / 2
    assert loud[:, 5:7, 2:4].max((1, 2)).min() > quiet.max()
    found = trainee.embeddings(examples)
    assert (
        0.2 < found["reward"].mean() < 2
    )  # A multiple of the mean, where the size itself is 1e-4.
    assert found["spread"] > 4 * COLLAPSED
    torch.nn.init.zeros_(trainee.network.target.embed.weight)
    assert trainee.embeddings(examples)["spread"] < COLLAPSED


def test_noise_bores_and_the_rest_of_its_view_does_not():
    boredom, random, alarms = Boredom(1, 64), np.random.default_rng(0), []
    for _ in range(300):
        raw = np.full((16, 16), -9, np.float32)
        raw[:5, :5] = random.normal(4, 3, (5, 5))
        alarms.append(boredom.scores(0, raw, 7).max() > 7)
    assert not any(alarms[20:])
    raw[12, 12] = 8
    assert boredom.scores(0, raw, 7)[12, 12] == 8


def test_the_usual_view_follows_the_light_and_a_head_that_stops_short():
    wide = VirtualCamera(CameraSettings(events="none"), 0, 80).look(VIEWS[15]).picture
    usual, frame = Usual(1, 64), wide[8:72, 8:72]
    usual.learn(0, usual.beside(0, frame), None)
    dim = (wide[5:69, 12:76] * (0.4, 0.5, 0.6)).astype(np.uint8)
    pixels = usual.beside(0, usual.aligned(0, dim))
    assert np.abs(pixels[..., :3] - pixels[..., 3:6]).mean() < 1.5
