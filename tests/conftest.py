import os

import pytest
from hypothesis import settings

from tests.support import SMALL, Program, run_here

os.environ["OMP_NUM_THREADS"] = "1"  # Tests run side by side, and idle threads spin.
os.environ["RAY_ENABLE_AUTO_CONNECT"] = (
    "0"  # Or a stray call would start a Ray that is not private.
)
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--send-package",
        action="store_true",
        help="submit to a cluster of another version, which takes a minute longer",
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI has everything that any test needs, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(autouse=True)
def _no_tracking_server(monkeypatch):
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


@pytest.fixture
def program(tmp_path):
    """The real command line, run from an empty folder."""
    with Program(tmp_path) as program:
        yield program


@pytest.fixture(scope="session")
def unbroken(tmp_path_factory):
    """A small finished run, made with no Ray and no stop. Other runs are compared with it."""
    return run_here(tmp_path_factory.mktemp("unbroken") / "run", *SMALL)
