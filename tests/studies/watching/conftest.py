import pytest

from tests.support import TINY, run_here


@pytest.fixture(scope="session")
def watched(tmp_path_factory):
    """A tiny camera run of several generations, made with no Ray and no stop."""
    return run_here(tmp_path_factory.mktemp("watched") / "run", *TINY, recipe="camera")
