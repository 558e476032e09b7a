import re
import shutil

import numpy as np
import psutil
import pytest

from autotelic import System, open_run, world
from autotelic.errors import InputError, RunError
from autotelic.report.page import write_report
from autotelic.worlds.custom.guarded import FAILURES
from tests.report.browsing import data_of
from tests.support import SAMPLES, arrays, babble, run_here, wait_for


def run_sample(path, name, *assignments):
    return run_here(path, *assignments, recipe=f"world={SAMPLES}:{name}")


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ([(0, 1), (3, 2)], "bounds[1] is (3, 2): its ends are reversed"),
        ({"feed": (0, np.inf)}, "bounds['feed'] is (0, inf): bounds must be finite"),
        ([(np.nan, 1)], "must be finite"),
        ([(1, 1)], "its ends are equal"),
        (([0, 0, 0], [1, 1, 1]), "shape (n, 2), not (2, 3)"),
        ([(0, 1), (0,)], "pairs of numbers"),
        ({"=cmd()": (0, 1)}, "must start with a letter"),
    ],
)
def test_bad_bounds_are_named(bounds, message):
    with pytest.raises(InputError, match=re.escape(message)):
        world(bounds)(abs)
    with pytest.raises(InputError, match=r"^outcome_bounds"):
        System([(0, 1)], bounds)


def test_a_decorated_function_explores_without_ray():
    square = world([(0, 2)])(lambda params: params**2)
    assert square(3) == 9
    assert babble(square, 300).reach([[2]])[0, 0] == pytest.approx(2**0.5, abs=0.01)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("cube", "has shape (5, 5, 5)"),
        ("shifting", "has shape (3,), and the first had (2,)"),
        ("bare", "bare has no bounds"),
        ("absent", "has no function absent"),
    ],
)
def test_wrong_functions_are_named(tmp_path, name, message):
    with pytest.raises(InputError, match=re.escape(message)):
        run_sample(tmp_path, name, "budget=100")


def test_when_all_early_calls_fail_the_users_traceback_is_shown(tmp_path):
    with pytest.raises(RunError, match=r'(?s)samples\.py", line \d+, in broken.*NameError'):
        run_sample(tmp_path / "run", "broken")
    with pytest.raises(RunError, match="real numbers, not None"):
        run_sample(tmp_path / "run", "silent")
    assert not (tmp_path / "run").exists()


def test_outcomes_past_the_goal_box_and_bare_nans_mislead_nobody():
    narrow = world([(0, 1)] * 2, (0, 0.5))(lambda params: params if params[0] > 0.1 else np.nan)
    np.testing.assert_allclose(babble(narrow, 300).reach([[0.49, 0.49]]), 0.49, atol=0.005)


def test_a_function_that_holds_the_gil_dies_with_its_parent(program):
    process = program.start("run", f"world={SAMPLES}:stuck")
    wait_for(lambda: any(child.cpu_times().user > 1.5 for child in process.children()))
    children = process.children(recursive=True)
    process.kill()
    wait_for(lambda: not any(c.is_running() and c.status() != "zombie" for c in children), 10)


def test_each_kind_of_failure_is_a_row_and_the_run_goes_on(tmp_path):
    before = set(psutil.Process().children())
    run = open_run(
        run_sample(tmp_path, "unruly", "budget=120", "call.timeout=0.3", "explorer.random_start=80")
    )
    stored = arrays(tmp_path)
    kinds = np.array(["raised", "timed-out", "crashed", "not-finite", "none"])
    expected = kinds[np.digitize(stored["params"][:, 0], [0.1, 0.15, 0.22, 0.3])]
    assert set(expected) == set(FAILURES)
    assert (np.array(FAILURES)[stored["failed"]] == expected).all()
    assert (np.isnan(stored["observation"][:, 0]) == (expected != "none")).all()
    assert (expected[stored["parent"][80:]] == "none").all()
    assert (run.status, run.commit.metrics["failed/all"]) == (
        "finished",
        (expected != "none").sum(),
    )
    assert run.folder.last_failure.read_text().startswith(
        f"Row {np.flatnonzero(stored['failed'])[-1]} "
    )
    assert set(psutil.Process().children()) == before


@pytest.mark.parametrize(
    ("name", "shape"), [("wide", (200, 2)), ("scalar", (200, 1)), ("picture", (200, 20, 24, 3))]
)
def test_other_shapes_run_and_get_a_report(tmp_path, name, shape):
    run = open_run(
        run_sample(tmp_path, name, "budget=200", *["explorer.space=hand"] * (name == "picture"))
    )
    assert run["observation"].shape == shape
    assert (run["parent"][-100:] >= 0).all()
    data = data_of(write_report(run))
    if name == "picture":
        assert len(data["patterns"]) == (run["failed"][:] == 0).sum()
    else:
        assert len(data["answers"][-1]) == run["params"].shape[1]


def test_changed_bounds_are_refused_on_resume(tmp_path, program):
    module = shutil.copy(SAMPLES, tmp_path / "mine.py")
    run_here(tmp_path / "run", "budget=5", f"call.folder={tmp_path}", recipe="world=mine:vector")
    module.write_text(module.read_text().replace("SQUARE = [(0, 1)", "SQUARE = [(0, 10)"))
    assert "bounds of mine:vector have changed" in program("resume", "run", "budget=9", expect=2)[1]
