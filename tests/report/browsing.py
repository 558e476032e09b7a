"""A browser that notes every error on a page, and every request that leaves it."""

import json
import shutil

import pytest

# Without these, Chromium itself calls home.
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
LAPTOP, PHONE = {"width": 1366, "height": 800}, {"width": 390, "height": 844}
HOSTILE = "<img src=x onerror=alert(1)><!--<script>'\"&"


def chromium():
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    pytest.skip("needs Chromium on the PATH")


def watch(page, home):
    """Return a list that gains whatever should not happen on a page whose files are at `home`."""
    faults, own = [], (home, "data:", "blob:")
    page.on(
        "console",
        lambda note: note.type == "error" and faults.append((note.location["url"], note.text)),
    )
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
    return faults


def data_of(report):
    """Return what a page's scripts are given."""
    text = report.read_text().partition('id="data">')[2]
    return json.loads(text.partition("</script>")[0])


def charts(page):
    """Scroll to each chart, and return its traces by its title. Each must label both axes."""
    found = {}
    for figure in page.locator(".chart:visible").all():
        figure.scroll_into_view_if_needed()
        for axis in "xy":
            assert figure.locator(f".{axis}title").text_content()
        title = figure.locator("figcaption").text_content()
        found[title] = figure.locator(".plot").evaluate("plot => plot.data")
    return found


def click_point(page, plot, trace, number):
    """Click a marker of a chart with the mouse."""
    plot.scroll_into_view_if_needed()
    marker = plot.locator(".scatterlayer .trace").nth(trace).locator(".point").nth(number)
    box = marker.bounding_box()
    place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(*place)
    plot.locator(".hovertext").first.wait_for()
    page.mouse.click(*place)


def assert_fits(page):
    """Nothing makes the page scroll sideways, and no two controls overlap."""
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    boxes = page.locator(".controls > :visible, h2:visible, .plot:visible").evaluate_all(
        "all => all.filter(one => !one.closest('aside')).map(one => one.getBoundingClientRect())"
    )
    for i, a in enumerate(boxes):
        for b in boxes[:i]:
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            assert min(across, min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])) < 1
