"""Each kind of atlas, clicked through in a browser."""

import json
import re
import shlex
import shutil
from io import BytesIO
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from typer.testing import CliRunner

from autotelic import Explorer, config, open_run
from autotelic.cli import app
from autotelic.measures import diversity
from autotelic.measures.species import travellers
from autotelic.report.atlas import write_any_report
from autotelic.report.camera.page import write_report as write_camera_report
from autotelic.storage.comparison import Comparison, Plan
from autotelic.storage.folder import RunFolder
from autotelic.storage.writer import new_origin
from autotelic.worlds.arm import Arm
from autotelic.worlds.lenia import Lenia, simulate
from autotelic.worlds.lenia.rule import CORES, GROWTHS
from tests.report.browsing import HOSTILE, charts, click_point, data_of
from tests.support import SAMPLES, run_here

PLAY = """async ([index, updates]) => {
    const [{ data }, { begin }] = [await import("atlas/page"), await import("atlas/rules")];
    const { state, update } = begin(data.world, data.size, data.patterns[index]);
    for (let i = 0; i < updates; i++) update();
    return JSON.stringify([...state]);
}"""
RULE = """async ([params, cells, size]) => {
    const state = Float32Array.from(cells);
    const update = (await import("atlas/rules")).RULES.lenia(params, state, size);
    for (let i = 0; i < 3; i++) update();
    return JSON.stringify([...state]);
}"""


def played(page, index, updates):
    cells = np.array(json.loads(page.evaluate(PLAY, [int(index), updates])))
    return cells.reshape(round(len(cells) ** 0.5), -1)


def rows_of(page, where):
    return [int(text.split()[1]) for text in page.locator(f"{where} .tile").all_text_contents()]


def expect_in_view(page, count):
    expect(page.locator("#seen")).to_have_text(re.compile(f"^{count} of"))


def said(command):
    result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout.rstrip("\n")


def obey(page):
    """Return the file that each of the page's commands writes, and the settings of its `resume`."""
    *writers, more = page.locator("#commands dd").all_text_contents()
    _, verb, path, *keys = shlex.split(more)
    settings = config.restore((run := open_run(path)).settings, keys)
    assert verb == "resume"
    assert config.changes(run.settings, settings)["budget"] > run.count
    return *(Path(said(command)).resolve(strict=True) for command in writers), settings


def test_the_map_filters_zooms_and_tells_of_a_pattern(visit, lenia):
    page, run, data = visit(lenia), open_run(lenia.parents[1]), data_of(lenia)
    expect(page.locator("h1")).to_have_text(HOSTILE)
    assert {"Patterns found", "VAE loss"} <= charts(page).keys()
    expect_in_view(page, 240)
    page.get_by_label("dead").uncheck()
    kept = run["label"][:] > 0
    expect_in_view(page, kept.sum())
    page.locator("#time").fill("200")
    expect_in_view(page, (kept := kept & (np.arange(240) < 200)).sum())
    sizes = (run["observation"][:] >= 26).sum(axis=(1, 2))
    page.get_by_label("Least size").fill("9")
    expect_in_view(page, (kept := kept & (sizes >= np.unique(sizes)[9])).sum())
    assert kept[rows_of(page, "#gallery")].all()

    child = max(row for row in rows_of(page, "#gallery") if run["parent"][row] >= 0)
    page.locator(f"#gallery [data-pattern='{child}']").press("Enter")
    expect(page.locator("#chosen")).to_be_focused()
    expect(page.locator("#parameters")).to_contain_text(f"R{run['params/R'][child]}T")
    line = [child]
    while run["parent"][line[-1]] >= 0:
        line.append(int(run["parent"][line[-1]]))
    assert rows_of(page, "#ancestors") == line[1:]
    points = np.hstack([run.encoder(run["observation"][:]), run["traits"][:]])
    gaps = np.linalg.norm(points - points[child], axis=1)
    assert gaps[rows_of(page, "#neighbours")] == pytest.approx(np.sort(gaps)[1:11], abs=1e-3)
    film, creature, more = obey(page)
    assert (film.name, creature.name) == (f"row-{child}.gif", f"row-{child}.json")
    assert more.explorer.like.rows == (child,)
    page.keyboard.press("Escape")
    expect(page.locator(f"#gallery [data-pattern='{child}']")).to_be_focused()

    page.get_by_role("button", name="Step").click()
    expect(page.locator("#frame")).to_have_text("frame 2 of 40")
    page.locator("#pause").click()
    expect(page.locator("#frame")).to_contain_text("the run ended at 40")
    page.locator("#pause").click()

    page.get_by_label("Thumbnails").uncheck()
    page.locator("#map").scroll_into_view_if_needed()
    x, y = (np.array(data["axes"][name]) for name in list(data["axes"])[:2])
    (left, right), (bottom, top) = page.evaluate("[map.layout.xaxis.range, map.layout.yaxis.range]")
    target, box = np.where(kept, x, -np.inf).argmax(), page.locator("#marks").bounding_box()
    page.mouse.click(
        box["x"] + box["width"] * (x[target] - left) / (right - left),
        box["y"] + box["height"] * (top - y[target]) / (top - bottom),
    )
    expect(page.locator("#chosen")).to_contain_text(f"Row {target}:")
    page.locator("#map").press("+")
    inside = (abs(x - (left + right) / 2) < 0.3 * (right - left)) & (
        abs(y - (top + bottom) / 2) < 0.3 * (top - bottom)
    )
    expect_in_view(page, (kept & inside).sum())
    page.get_by_role("button", name="Whole map").click()
    expect_in_view(page, kept.sum())

    empty = (~run["observation"][:].any(axis=(1, 2))).argmax()
    page.locator("#gallery .tile").first.evaluate("(x, i) => (x.dataset.pattern = i)", int(empty))
    page.locator("#gallery .tile").first.click()
    assert obey(page)[1].name == f"row-{empty}.csv"  # Chan's format has no empty creature.


def test_travellers_come_first_and_lenia_plays_as_in_python(visit, creatures):
    page, run = visit(creatures), open_run(creatures.parents[1])
    expect(page.locator("#chosen")).to_contain_text("traveller, species 1")
    page.locator("#kinds .tile").nth(1).click()
    expect(page.locator("#chosen")).to_contain_text("traveller, species 2")
    founders = [rows[0] for rows in travellers(run).species]
    assert rows_of(page, "#gallery")[: len(founders)] == founders
    page.get_by_label("Least speed").fill("1")
    expect_in_view(page, (run["speed"][:].round(4) > 0).sum())

    world = Lenia(config.restore(run.settings).lenia, "cpu")
    params = run.records("params", world.schema.params)
    assert abs(255 * played(page, 0, 59) - run["observation"][0]).max() < 0.6
    for kind in range(3):
        for row in np.flatnonzero(params["start"] == kind)[:2]:
            assert abs(played(page, row, 0) - world.initial(params[row])).max() < 1e-4
    assert set(params["start"]) == {0, 1, 2}

    # Every kernel and growth, on a grid that is a power of two and on one that is not.
    kernels = cycle([(5, [1]), (7, [0.5, 1]), (6, [1, 0, 0.3]), (20, [1, 0.2]), (4, [0])])
    for (size, core, growth), (R, b) in zip(
        product((16, 21), CORES, GROWTHS), kernels, strict=False
    ):
        cells = np.random.default_rng(size).random((size, size))
        rule = {"R": R, "T": 5, "m": 0.45, "s": 0.05, "b": b, "core": core, "growth": growth}
        actual = json.loads(page.evaluate(RULE, [rule, cells.ravel().tolist(), size]))
        assert abs(actual - simulate(cells, steps=3, **rule).ravel()).max() < 1e-3


@pytest.mark.parametrize(("recipe", "updates"), [("life", 9), ("elementary", 23)])
def test_the_binary_automata_play_exactly(visit, tmp_path, recipe, updates):
    keys = [f"{recipe}.size=24", "budget=12", "explorer.space=hand"]
    run = open_run(run_here(tmp_path, *keys, *["life.frames=10"] * (updates == 9), recipe=recipe))
    page = visit(write_any_report(tmp_path))
    expect_in_view(page, 12)
    for row in range(12):
        np.testing.assert_array_equal(255 * played(page, row, updates), run["observation"][row])
    assert obey(page)[1].suffix == {"life": ".rle", "elementary": ".csv"}[recipe]


def test_a_users_pictures_are_mapped_without_their_code(visit, tmp_path):
    module = shutil.copy(SAMPLES, tmp_path / "mine.py")
    keys = "budget=30", "explorer.space=outcome"
    run = open_run(run_here(tmp_path / "run", *keys, recipe=f"world={module}:picture"))
    module.unlink()
    page = visit(write_any_report(run.folder.path))
    expect_in_view(page, (run["failed"][:] == 0).sum())
    expect(page.locator("#parameters")).to_contain_text("radius")
    assert page.locator("#commands dt").all_text_contents() == ["Export", "More like it"]
    assert "params/radius" in obey(page)[0].read_text()


def test_a_click_shows_the_learned_posture(visit, tmp_path):
    run = open_run(run_here(tmp_path, "budget=600", "arm.preset=mid_dimensional", recipe="arm"))
    page, arm = visit(write_any_report(tmp_path)), Arm("mid_dimensional")
    drawn = charts(page)
    assert {"Error on the test goals", "Where the goals are", "Interest regions"} < drawn.keys()
    before = page.locator("#chosen").text_content()
    click_point(page, page.locator("#scatter"), 2, 7)
    expect(page.locator("#chosen")).not_to_have_text(before)
    *_, goal, posture = page.evaluate("scatter.data")
    explorer = Explorer(arm, config.restore(run.settings).explorer)
    explorer.ask(600)
    explorer.tell(run["params"][:], run["observation"][:])
    learned = arm.postures(explorer.reach([[*goal["x"], *goal["y"]]]))[0]
    np.testing.assert_allclose(np.transpose([posture["x"], posture["y"]]), learned, atol=1e-3)
    page.locator("#time").fill("50")
    expect(page.locator("#scatter .scatterlayer .trace").nth(1).locator(".point")).to_have_count(50)
    page.locator("#time").fill("550")
    page.locator("#through").click()
    expect(page.locator("#until")).to_have_text("600")


def test_each_camera_has_a_tab(visit, cameras):
    (names := (run := open_run(cameras)).attributes["cameras"]).append(HOSTILE)
    page = visit(write_camera_report(run))
    assert page.get_by_role("tab").all_text_contents() == names
    page.get_by_role("tab").first.press("ArrowRight")
    expect(page.get_by_role("tab", selected=True)).to_have_text(names[1])
    drawn, site = charts(page), page.get_by_role("tabpanel")
    assert "Who trained when, and from whom" in drawn
    assert site.locator(".imagelayer image").count() == 1
    lines = map(json.loads, (cameras / "alerts.jsonl").read_text().splitlines())
    alerts = [alert for alert in lines if alert["camera"] == names[1]]
    assert drawn["Alerts through time"][0]["y"] == [alert["score"] for alert in alerts]
    click_point(page, site.locator(".plot").nth(1), 0, len(alerts) - 1)
    expect(page.locator(".alert:focus").get_by_alt_text("the usual view")).to_be_visible()
    expect(page.locator(".alert:focus")).to_contain_text(f"frame {alerts[-1]['row']} at 0:")
    page.emulate_media(color_scheme="dark")
    shot = Image.open(BytesIO(site.get_by_alt_text("Poses by reward and zoom").screenshot()))
    assert np.median(shot.convert("L")) < 30


def test_a_comparison_has_bands_tables_and_galleries(visit, tmp_path, unbroken):
    labels, settings = [f"<a href='//x'>a</a>{HOSTILE}", "=1+1"], open_run(unbroken).settings
    plan = Plan(dict.fromkeys(labels, settings), 2, "found/animal", new_origin())
    (comparison := Comparison(RunFolder(tmp_path), plan)).save()
    first, *others = (x.path for label in labels for x in comparison.folders(label).values())
    diversity.filled(open_run(shutil.copytree(unbroken, first)))  # The copies need no measuring.
    for path in others:
        shutil.copytree(first, path)
    page = visit(write_any_report(tmp_path))
    low, high, mean = charts(page)["found/animal"][:3]
    assert (
        low["y"][-1]
        == high["y"][-1]
        == mean["y"][-1]
        == (open_run(unbroken)["label"][:] == 1).sum()
    )
    assert page.locator(".plot").first.locator(".legendtext").all_text_contents() == labels
    assert not page.locator(".plot a").count()
    expect(page.get_by_role("region", name="Differences")).to_contain_text(labels[0])
    left, right = (page.locator("section").nth(i).bounding_box() for i in range(2))
    assert left["y"] == right["y"]
    assert page.locator("section").last.get_by_alt_text("non-animal").count()
    expect(page.locator("section .note").first).to_contain_text("traveller")
    assert "found/animal,'=1+1,2," in (tmp_path / "results.csv").read_text()


def test_a_run_with_one_row_or_none_gets_a_page(visit, tmp_path):
    (tmp_path / "config.toml").write_bytes(config.dump(config.load("lenia")))
    (tmp_path / "writer.lock").touch()
    expect(visit(write_any_report(tmp_path)).locator("main")).to_contain_text("stopped: 0 of")
    for recipe, keys, text in [
        ("lenia", ["lenia.size=64", "explorer.space=hand"], "Row 0:"),
        ("arm", [], "To reach"),
    ]:
        run = run_here(tmp_path / recipe, "budget=1", *keys, recipe=recipe)
        expect(visit(write_any_report(run)).locator("#chosen")).to_contain_text(text)


def test_a_memory_shows_its_recall_its_game_and_its_cues(visit, tmp_path):
    (source := tmp_path / "source").mkdir()
    for number in range(8):
        cells = np.random.default_rng(number).random((60, 80)) < 0.5
        Image.fromarray(np.uint8(40 + 160 * cells)).save(source / f"{number}.png")
        (source / f"{number}.txt").write_text(f"scene {number} of kind {number + 10} {HOSTILE}")
    run = run_here(tmp_path / "run", f"memory.source={source}", recipe="memory")
    drawn = charts(page := visit(write_any_report(run)))
    assert drawn["Captions from pictures"][0]["y"][:3] == [100, 100, 100]
    assert drawn["Pictures from captions"][0]["y"][0] == 100
    assert all(kind["y"][-1] > kind["y"][0] for kind in drawn["Right at once"])
    assert page.get_by_alt_text("the cue").count() == 8
    assert page.get_by_alt_text("what was recalled").count() == 8
    expect(page.get_by_role("region", name="Sources")).to_contain_text("<img src=x")
    complete, classify, imagine = page.locator("pre").text_content().splitlines()[:3]
    assert "?" not in said(complete)
    assert said(classify) == "source"
    assert "imagined.png" in said(imagine)
