"""The arm, a user's world and comparisons, from the real command line."""

import csv
import json
import os
import shutil
import signal

import numpy as np
import pytest

from autotelic import open_run, sweep
from autotelic.worlds.arm import Arm
from tests.support import (
    HEAVY,
    LIST_IMPORTS,
    ROOT,
    arrays,
    assert_same_history,
    babble,
    imported,
    rows_in,
    run_here,
    tracked,
    wait_for,
)


def table(text):
    return list(csv.DictReader(text.splitlines()))


def test_an_arm_run_is_tested_as_it_goes_and_then_reaches(program):
    arm, goals = Arm("high_dimensional", seed=4), [[0.5, 0.25], [-0.25, -0.5], [0, 0.75]]
    (program.folder / "goals.csv").write_text("x;y\n0,5;0,25\n-0,25;-0,5\n0;0,75\n")
    settings = "arm.preset=high_dimensional", "seed=4", "budget=1234"
    run_here(
        program.folder / "run", *settings, f"test.goals={program.folder}/goals.csv", recipe="arm"
    )
    out, log = program("reach", "run", "goals.csv", **LIST_IMPORTS)
    assert not imported(log) & HEAVY
    lines = table(out)
    params = np.array([[float(line[f"q{i}"]) for i in range(50)] for line in lines])
    np.testing.assert_array_equal(params, babble(arm, 1234, seed=4).reach(goals))
    curves = open_run(program.folder / "run").curves()
    assert curves.steps.tolist() == [100, 200, 300, 500, 1000, 1234]
    error = np.linalg.norm(arm.truth(params) - goals, axis=1).mean()
    assert curves.values["test/error"][-1] == pytest.approx(error)
    assert error < 0.1


def test_reach_is_refused_for_lenia(program, unbroken):
    assert "lenia's are not" in program("reach", unbroken, "goals.csv", expect=2)[1]


def test_the_gray_scott_example(program):
    shutil.copy(ROOT / "examples" / "gray_scott.py", program.folder / "my_module.py")
    assert len((program.folder / "my_module.py").read_text().splitlines()) < 40
    source, settings = "world=my_module:gray_scott", ("budget=40", "explorer.space=hand")
    run = run_here(
        program.folder / "run", *settings, f"call.folder={program.folder}", recipe=source
    )
    assert arrays(run)["observation"].std(axis=(1, 2)).max() > 0.05
    (program.folder / "my_module.py").write_text(
        "raise SystemExit('reading a run must not run me')"
    )
    (program.folder / "goals.csv").write_text("0.3,0.3,0.5,0.2,0.2\n")
    assert table(program("reach", "run", "goals.csv")[0])[0].keys() == {"feed", "kill"}
    program("report", "run")


def test_the_gymnasium_example_gets_up_the_hill(tmp_path):
    (tmp_path / "goals.csv").write_text("speed,position\n0,-0.5\n0.2,-0.1\n")
    source = f"world={ROOT}/examples/mountain_car.py:mountain_car"
    run = open_run(run_here(tmp_path / "run", f"test.goals={tmp_path}/goals.csv", recipe=source))
    assert run["observation"][:, 0].max() > 0.45
    assert run.commit.metrics["test/error"] < 0.15


def test_commas_make_variants_except_within_brackets():
    variants = sweep.variants("lenia", ["lenia.R=[2,5],[6,9]", "lenia.T=[1,2]", "round=5,10"], 1)
    assert len(variants) == 4
    last = variants["lenia.R=[6,9] round=10"]
    assert (last.lenia.R, last.lenia.T, last.round) == ((6, 9), (1, 2), 10)


def test_a_comparison_is_stopped_resumed_and_tracked(program):
    out = program.folder / "cmp"
    command = "compare", "arm", "preset=default,random", "budget=2000", "--out", out
    process = program.start(*command, "--seeds", 3)
    wait_for(lambda: rows_in(out / "preset=default" / "seed-0"))
    os.killpg(process.pid, signal.SIGINT)
    assert "resume" in program.finish(process, 130)[0]
    assert json.loads(program("show", out, "--json")[0])["status"] == "stopped"
    assert "also compares" in program(*command[:2], "preset=tree,grid", "--out", out, expect=2)[1]
    assert "was run with arm.noise=0.02" in program(*command, "arm.noise=0", expect=2)[1]

    assert "significant" in program(*command, "--seeds", 4)[0]
    alone = run_here(program.folder / "alone", "budget=2000", recipe="arm")
    assert_same_history(out / "preset=default" / "seed-0", alone)
    finals = [open_run(path).commit.metrics["test/error"] for path in out.glob("*=random/seed-*")]
    result = table((out / "results.csv").read_text())[1]
    assert (result["variant"], result["seeds"]) == ("preset=random", "4")
    assert float(result["mean"]) == pytest.approx(np.mean(finals))
    assert table((out / "differences.csv").read_text())[0]["significant"] == "yes"
    assert len(table((out / "curves.csv").read_text())) == 2 * 6

    client, runs = tracked(program.folder)
    (parent,) = [run.info.run_id for run in runs if "mlflow.parentRunId" not in run.data.tags]
    assert [run.data.tags.get("mlflow.parentRunId") for run in runs].count(parent) == 8
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert {"curves.png", "differences.csv"} < {file.path for file in client.list_artifacts(parent)}
    assert "Finished" in program("resume", out)[0]
