import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from autotelic.report.atlas import write_any_report
from tests.report.browsing import HOSTILE, LAPTOP, PHONE, QUIET, assert_fits, chromium, watch
from tests.support import TINY, reference_data, run_here

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    """Playwright holds the thread's event loop, so it ends with each module."""
    path = chromium()
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield launched.new_context(viewport=LAPTOP, reduced_motion="reduce")


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Opens a page from disk. Afterwards it must have had no fault, and must fit a phone too."""
    opened = []
    monkeypatch.chdir(tmp_path)  # A page's commands write there.

    def visit(report):
        page = browser.new_page()
        page.set_default_timeout(120_000)
        opened.append((page, watch(page, report.as_uri())))
        page.goto(report.as_uri())
        return page

    yield visit
    for page, faults in opened:
        assert_fits(page)
        page.set_viewport_size(PHONE)
        page.emulate_media(color_scheme="dark")
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth")
        assert_fits(page)
        assert not page.locator("img[src=x]").count()
        page.close()
        assert not faults


@pytest.fixture(scope="session")
def lenia(tmp_path_factory, unbroken):
    """The atlas of the small Lenia run, under a hostile name."""
    return write_any_report(shutil.copytree(unbroken, tmp_path_factory.mktemp("atlas") / HOSTILE))


@pytest.fixture(scope="session")
def creatures(tmp_path_factory):
    """The atlas of Chan's creatures, and of some random starts, at the full size."""
    keys = f"lenia.creatures={reference_data('lenia/creatures.json')}", "explorer.space=hand"
    keys += "budget=30", "lenia.frames=60", "device=cpu"
    return write_any_report(run_here(tmp_path_factory.mktemp("creatures"), *keys))


@pytest.fixture(scope="session")
def cameras(tmp_path_factory):
    """A run of two cameras."""
    folder = tmp_path_factory.mktemp("cameras")
    keys = (key for key in TINY if not key.startswith("camera."))
    own = (f"cameras.{name}.pan=[-30,30]" for name in ("north", "Süd Ost"))
    return run_here(folder / "run", *keys, *own, "budget=200", recipe="camera")
