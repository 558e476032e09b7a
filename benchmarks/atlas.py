"""The time to make an atlas, its size, and the time until it answers a click."""

import shutil
import time
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import zarr
from playwright.sync_api import sync_playwright

from autotelic import open_run
from autotelic.storage.folder import RunFolder
from benchmarks.measure import AUTOTELIC, cores, say, watch
from tests.report.browsing import LAPTOP, QUIET, chromium, data_of


def atlas(seed: int) -> None:
    with TemporaryDirectory() as temp, cores(2):
        watch(Path(temp), AUTOTELIC, "run", "lenia", f"seed={seed}", "--out", "run")
        measure(Path(temp, "run"), seconds=20, megabytes=25)
        measure(tiled(Path(temp, "run"), Path(temp, "tiled"), 10), seconds=None, megabytes=50)


def measure(path: Path, seconds: float | None, megabytes: float) -> None:
    """Print the figures of one run's atlas."""
    usage, report = watch(path, AUTOTELIC, "report", path), RunFolder(path).report
    name = f"{open_run(path).count:,} rows"
    say(f"{name}: made in", usage.seconds, "s", most=seconds)
    say(f"{name}: CPU time for that", usage.seconds * usage.busy_cores, "s")
    say(f"{name}: size", report.stat().st_size / 1e6, "MB", most=megabytes)
    say(f"{name}: patterns held", len(data_of(report)["patterns"]))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium(), args=QUIET)
        wall, busy = np.median([_opening(browser, report) for _ in range(3)], axis=0)
    say(f"{name}: map drawn and a click answered", wall, "s", most=2)
    say(f"{name}: CPU time of the page's thread for that", busy, "s")


def _opening(browser, report: Path) -> tuple[float, float]:
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(300_000)
    (tools := page.context.new_cdp_session(page)).send("Performance.enable")
    began = time.perf_counter()
    page.goto(report.as_uri())
    page.wait_for_function("document.querySelector('#marks').width !== 300")  # Its default.
    page.locator("#gallery .tile").first.dispatch_event("click")
    page.wait_for_function("document.activeElement.id === 'chosen'")
    wall = time.perf_counter() - began
    metrics = {one["name"]: one["value"] for one in tools.send("Performance.getMetrics")["metrics"]}
    page.close()
    return wall, metrics["ThreadTime"]


def tiled(source: Path, path: Path, times: int) -> Path:
    """Return a copy of a run whose rows come this many times over."""
    run = open_run(shutil.copytree(source, path, ignore=shutil.ignore_patterns("report")))
    root = zarr.open_group(run.folder.history, mode="r+", use_consolidated=False)
    for name, stored in run.arrays().items():
        values, array = stored[:], root[name].with_config({"write_empty_chunks": True})
        for copy in range(1, times):
            array.append(values + copy * run.count * (values >= 0) if name == "parent" else values)
    count = times * run.count
    commit = replace(run.commit, count=count, settings=run.settings | {"budget": count})
    root["commit"].attrs.update(asdict(commit))
    zarr.consolidate_metadata(root.store)
    return path
