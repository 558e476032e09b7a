import csv

import numpy as np
import pytest

from autotelic import Hypernetwork
from autotelic.errors import InputError
from autotelic.learners.memory import game
from autotelic.worlds.footage.folders import read_items
from autotelic.worlds.footage.shapes import shape_items
from autotelic.worlds.footage.stills import half_hidden
from tests.support import reference_data

SHAPES = [(item.text, item.scene((80, 60)).picture) for item in shape_items(0)]


def learned(pairs=SHAPES, **settings):
    memory = Hypernetwork(**settings)
    for text, picture in pairs:
        memory.learn(text, picture=picture)
    return memory


def flipped(picture, share, rng):
    return (picture < 128) ^ (rng.random(picture.shape) < share)


def test_a_picture_recalls_its_caption_through_noise_and_the_caption_its_picture():
    memory, rng = learned(), np.random.default_rng(0)
    for row, (text, picture) in enumerate(SHAPES):
        assert memory.describe(flipped(picture, 0.2, rng))[0].text == text
        (answer,) = memory.imagine(text)
        assert (answer.row, answer.score) == (row, 1)
        np.testing.assert_array_equal(answer.picture == 0, picture < 128)


def test_hidden_and_painted_halves_are_seen_through():
    memory = learned()
    for text, picture in (pair for pair in SHAPES if {"large", "middle"} < {*pair[0].split()}):
        hidden = half_hidden(picture, "left")
        assert np.isnan(hidden[:, :40]).all()
        assert memory.describe(hidden)[0].score == pytest.approx(1)
        assert memory.describe(np.nan_to_num(hidden, nan=255))[0].text == text


def test_a_few_words_in_any_order_bring_the_scenes_that_have_them():
    answers = learned().imagine("Stars? No: star, striped & LARGE", top=6, explain=True)
    assert ["large striped star" in answer.text for answer in answers] == [True] * 5 + [False]
    assert {edge.binds for edge in answers[0].edges} == {"large", "striped", "star"}


@pytest.mark.parametrize("shape", [(9, 13), (64, 64)])
def test_any_size_of_picture_works_and_another_is_refused(shape):
    pictures = np.random.default_rng(0).random((5, *shape)) < 0.5
    memory = learned(zip("abcde", pictures, strict=True), height=shape[0], width=shape[1])
    assert [memory.describe(picture)[0].text for picture in pictures] == list("abcde")
    with pytest.raises(InputError, match="shape"):
        memory.describe(pictures[0, 1:])


def test_a_full_memory_forgets_its_oldest_scenes():
    memory = learned(megabytes=0.1)
    assert 20 < len(memory.contents) < 40
    assert memory.picture(0) is None
    assert memory.describe(SHAPES[-1][1])[0].row == len(SHAPES) - 1


def test_fixed_hyperedges_chain_a_caption_and_high_orders_break_under_noise():
    rng = np.random.default_rng(0)
    pairs = [(f"w{i} a{i} b{i} c{i} d{i}", 255 * rng.integers(2, size=(60, 80))) for i in range(30)]

    def recalled(order, share):
        pupil = game.Pupil(learned(pairs, edges="fixed", order=3, image_order=order))
        assert all((pupil.scene(text, None) == (x < 128)).all() for text, x in pairs)
        return np.mean([pupil.line(flipped(x, share, rng), "") == text for text, x in pairs])

    assert recalled(20, 0.05) == recalled(160, 0) == 1
    assert recalled(160, 0.1) == 0


def test_in_the_game_the_hints_fall_from_round_to_round():
    scores = list(game.against_novice(learned(), 120, 4, 0.1, seed=0))
    hints = np.reshape([score.hints for score in scores], (4, 2)).sum(axis=1)
    assert (np.diff(hints) < 0).all()
    assert scores[0].right == 0 < scores[-1].right


def test_hints_lead_a_player_who_can_not_see_to_the_answer():
    text, picture = SHAPES[0]
    pupil, rng = game.Pupil(learned()), np.random.default_rng(0)
    hints = game.ask_line(pupil, game.Card(text, picture < 128), SHAPES[1][1] < 128, rng)
    assert 0 < hints <= len(text.split())
    assert game.ask_scene(pupil, game.Card("a", SHAPES[1][1] < 128), rng) == 1


def test_the_reference_scenes_are_recalled():
    data, rng = reference_data("memory/scenes.npz"), np.random.default_rng(0)
    pairs = list(zip(data["texts"].tolist(), data["images"], strict=True))
    memory, asked = learned(pairs), pairs[::7]
    assert np.mean([memory.describe(flipped(x, 0.2, rng))[0].text == t for t, x in asked]) >= 0.99
    assert all(memory.imagine(text)[0].text == text for text, _ in asked)


def test_the_reference_dialogue_is_completed_and_classified():
    memory = Hypernetwork()
    for item in read_items(reference_data("memory/dialogue")):
        memory.learn(item.text, item.source)
    assert len(memory.contents) == 289_468
    with reference_data("memory/queries.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for seen, completed, classified in (("1", 0.98, 0.99), ("0", 0.37, 0.6)):
        some = [row for row in rows if (row["seen"], row["blanks"]) == (seen, "1")]
        assert (
            np.mean([memory.complete(x["query"])[0].text == x["answer"] for x in some]) >= completed
        )
        assert (
            np.mean([memory.classify(x["answer"])[0].text == x["source"] for x in some])
            >= classified
        )
