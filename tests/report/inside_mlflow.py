"""Start `autotelic ui` in a folder, use the atlas of its Lenia run there, and print what was seen.

Server and browser must share a network that has only loopback, so this is a program of its own.
"""

import json
import re
import sys
from pathlib import Path

import requests
from playwright.sync_api import expect, sync_playwright

from tests.report.browsing import LAPTOP, QUIET, watch
from tests.support import Program, wait_for

HOME = "http://127.0.0.1:5000"
# MLflow's own page asks its server for these, and logs that they are not set up.
PROBES = re.compile(
    re.escape(HOME)
    + r"/ajax-api/[\d.]+/mlflow/(assistant/.+|users/current|artifacts/presigned-download-url)"
)


def probed(fault):
    """Whether it is the browser's note that one of those was refused."""
    url, text = fault if isinstance(fault, tuple) else ("", "")
    return PROBES.fullmatch(url) and text.startswith("Failed to load resource")


def framed(request):
    """The atlas is in a frame, and may not ask even MLflow's server for anything."""
    return request.url.startswith(HOME) and request.frame.parent_frame


def ask(method, call, **arguments):
    try:
        return requests.request(method, f"{HOME}/api/2.0/mlflow/{call}", **arguments).json()
    except requests.ConnectionError:
        return None


with Program(Path(sys.argv[1])) as program, sync_playwright() as playwright:
    program.start("ui")
    name = {"experiment_name": "lenia"}
    found = wait_for(lambda: ask("get", "experiments/get-by-name", params=name), 300)
    experiment = found["experiment"]["experiment_id"]
    (run,) = ask("post", "runs/search", json={"experiment_ids": [experiment]})["runs"]
    browser = playwright.chromium.launch(executable_path=sys.argv[2], args=QUIET)
    page = browser.new_page(viewport=LAPTOP, reduced_motion="reduce")
    page.set_default_timeout(120_000)
    faults = watch(page, HOME)
    page.on("request", lambda asked: framed(asked) and faults.append(asked.url))
    page.goto(
        f"{HOME}/#/experiments/{experiment}/runs/{run['info']['run_id']}/artifacts/atlas.html"
    )
    atlas = page.frame_locator("iframe[sandbox]")
    atlas.locator("#map .xtitle").wait_for()
    atlas.locator("#gallery .tile").nth(3).click()
    expect(atlas.locator("#chosen")).to_be_focused()
    atlas.get_by_role("button", name="Step").click()
    seen = {name: atlas.locator(f"#{name}").text_content() for name in ("seen", "frame")}
    faults = [str(fault) for fault in faults if not probed(fault)]
    print(json.dumps({"faults": faults, **seen}))
