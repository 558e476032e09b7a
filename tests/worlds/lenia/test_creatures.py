"""Chan's creatures, travellers, films and exports."""

import json
import re
from dataclasses import replace

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from autotelic import open_run
from autotelic.errors import InputError
from autotelic.measures.species import looks, travellers
from autotelic.report.page import write_report
from autotelic.worlds.lenia import motion, simulate
from autotelic.worlds.lenia.creatures import decode, encode, read_creatures
from autotelic.worlds.lenia.rule import Rule
from autotelic.worlds.torus import centred, cropped
from tests.support import reference_data, run_here

ENTRY = {
    "name": "Dot",
    "params": {"R": 5, "T": 2, "b": "1/2,1", "m": 0.2, "s": 0.1, "kn": 1, "gn": 2},
}


@pytest.fixture(scope="module")
def chans():
    return reference_data("lenia/creatures.json")


@pytest.fixture(scope="module")
def zoo(chans, tmp_path_factory):
    settings = f"lenia.creatures={chans}", "budget=12", "explorer.space=hand", "device=cpu"
    return open_run(run_here(tmp_path_factory.mktemp("zoo"), *settings))


def test_chans_creatures_are_read_and_live(chans, zoo):
    for entry, creature in zip(json.loads(chans.read_text()), read_creatures(chans), strict=True):
        assert (list(creature.cells.shape), creature.cells.sum()) == (
            entry["shape"],
            entry["cell_sum"],
        )
    assert (zoo["label"][:] == 1).all()


def test_orbium_glides_and_circium_stays(zoo):
    assert zoo["traveller"][0]
    assert not zoo["traveller"][8]
    state, rule = zoo["observation"][0] / 255, {"R": 13, "T": 10, "m": 0.15, "s": 0.015}
    later = simulate(state, steps=50, growth="polynomial", **rule)
    overlap = np.fft.irfft2(np.fft.rfft2(later) * np.fft.rfft2(state).conj())
    shift = (np.array(np.unravel_index(overlap.argmax(), overlap.shape)) + 128) % 256 - 128
    assert overlap.max() > 0.9 * (state**2).sum()
    assert zoo["speed"][0] == pytest.approx(np.hypot(*shift) / 50 / 13, rel=0.05)


def test_a_traveller_must_be_small_last_and_get_somewhere(chans):
    orbium, _, gyrorbium = read_creatures(chans)[:3]
    alone = centred(orbium.cells, 256)
    assert motion.lasts(np.roll(alone, 128, (0, 1)), orbium.rule)
    assert not motion.lasts(alone + np.roll(alone, 110, 1), orbium.rule)
    assert not motion.lasts(alone, replace(orbium.rule, s=0.008))
    assert not motion.lasts(centred(gyrorbium.cells, 256), gyrorbium.rule)


def test_species_ignore_heading_and_tell_sizes_apart(zoo):
    body = cropped(zoo["observation"][0])
    turned = np.array(Image.fromarray(centred(body, 64)).rotate(50, Image.Resampling.BILINEAR))
    assert abs(np.subtract(looks(turned), looks(centred(body, 64)))).max() < 0.4
    assert abs(np.subtract(looks(turned.repeat(2, 0).repeat(2, 1)), looks(turned))).max() > 1
    found = travellers(zoo)
    assert found.ancestors == found.count == zoo["traveller"][:].sum()
    assert any({0, 1} <= set(rows) for rows in found.species)
    assert 2 < len(found.species) < found.count
    assert "data:image/gif" in write_report(zoo).read_text()


def test_an_export_imported_again_behaves_the_same(zoo, program):
    program("export", zoo.folder.path, 0, 9, "--out", "mine.json")
    assert "File exists" in program("export", zoo.folder.path, "--out", "mine.json", expect=2)[1]
    settings = f"lenia.creatures={program.folder}/mine.json", "budget=2", "lenia.frames=30"
    again = open_run(run_here(program.folder / "again", *settings, "explorer.space=hand"))
    for i, row in enumerate((0, 9)):
        rule = {name: zoo[f"params/{name}"][row] for name in "RTmsb"}
        rule["b"] = rule["b"][: zoo["params/rings"][row]]
        expected = simulate(zoo["observation"][row] / 255, steps=29, growth="polynomial", **rule)
        actual = cropped(again["observation"][i]).astype(int)
        assert abs(actual - cropped(np.rint(255 * expected))).max() <= 1


def test_a_film_ends_on_the_stored_frame(zoo, program):
    for name in ("film.gif", "film.mp4"):
        program("replay", zoo.folder.path, 3, "--out", name)
    with Image.open(program.folder / "film.gif") as film:
        assert film.n_frames == 200
        palette = np.reshape(film.getpalette(), (-1, 3))
        film.seek(199)
        np.testing.assert_array_equal(film.convert("RGB"), palette[zoo["observation"][3]])
    with av.open(program.folder / "film.mp4") as video:
        assert len(list(video.decode(video=0))) == 200
    for row in ("12", "-1", "a/b"):
        assert f"row {row} does not exist" in program("replay", zoo.folder.path, row, expect=2)[1]


def test_the_file_is_needed_only_until_its_creatures_have_run(tmp_path):
    file = tmp_path / "animals.json"
    file.write_text(json.dumps([ENTRY | {"cells": "3o$3o!"}] * 3))
    settings = f"lenia.creatures={file}", "lenia.size=64", "explorer.space=hand"
    run_here(tmp_path / "run", *settings, "budget=4")
    file.unlink()
    run = open_run(run_here(tmp_path / "run", *settings, "budget=6"))
    assert (run["params/start"][:] == 2).tolist() == [True] * 3 + [False] * 3


@given(arrays("u1", array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_cells_survive_their_text(cells):
    cells[-1, -1] |= 1
    np.testing.assert_array_equal(decode(encode(cells)), cells)


@given(st.text("0129$.bopyAXZ! ", max_size=12))
def test_any_text_is_cells_or_has_its_fault_named(text):
    try:
        cells = decode(text)
    except ValueError as error:
        assert str(error).startswith("cells ")  # noqa: PT017
    else:
        assert decode(encode(cells)).sum() == cells.sum() > 0


def test_headings_and_every_symbol(tmp_path):
    entries = [{"code": ">1", "name": "order"}, ENTRY | {"cells": "2.bo$\n A2pX3$yO!"}]
    (tmp_path / "animals.json").write_text(json.dumps(entries), "utf-8-sig")
    (creature,) = read_creatures(tmp_path / "animals.json")
    assert creature.rule == Rule(5, 2, 0.2, 0.1, (0.5, 1))
    assert creature.cells.tolist() == [
        [0, 0, 0, 255],
        [1, 48, 48, 0],
        *[[0] * 4] * 2,
        [255, 0, 0, 0],
    ]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        (ENTRY, "entry 1 'Dot': it has no 'cells'"),
        (ENTRY | {"cells": "A?B!"}, "unknown symbol '?'"),
        (ENTRY | {"cells": "yX!"}, "unknown symbol 'yX'"),
        (ENTRY | {"cells": "99999A!"}, "past the limit"),
        (
            {"cells": "A!", "params": ENTRY["params"] | {"b": "1/0"}},
            "b must be a number, not '1/0'",
        ),
        (
            {"cells": "A!", "params": ENTRY["params"] | {"kn": 5}},
            "kn must be a whole number from 1 to 4",
        ),
        ({"cells": "A!", "params": ENTRY["params"] | {"s": 0}}, "s must be positive"),
        (ENTRY | {"cells": "3A$2B"}, "cut off"),
        (ENTRY | {"cells": "3.$3.!"}, "cells is empty"),
        ({"cells": "A!", "params": ENTRY["params"] | {"m": -0.001}}, "m must be between"),
        ({"name": "only a heading"}, "holds no creature"),
        (7, "it is not an object"),
    ],
)
def test_a_malformed_file_is_explained(tmp_path, entry, message):
    (tmp_path / "animals.json").write_text(json.dumps([entry]))
    with pytest.raises(InputError, match=re.escape(message)):
        read_creatures(tmp_path / "animals.json")
