"""A disk that really fills up. The test runs this module where it may mount one."""

import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pytest

from autotelic import open_run
from autotelic.errors import RunError
from autotelic.storage.writer import RunWriter
from tests.support import ROOT, assert_same_history, run_here

MOUNT = 'mount -t tmpfs -o size=10m tmpfs "$0" && exec "$@"'


def test_a_disk_that_fills_within_a_round_costs_no_row_and_changes_none(tmp_path):
    mounted = "unshare", "-rm", "sh", "-c", MOUNT, tmp_path
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], check=False).returncode:
        pytest.skip("needs Linux mount namespaces and unshare, to mount a small disk")
    command = *mounted, sys.executable, "-m", __name__, tmp_path
    subprocess.run(command, cwd=ROOT, check=True, timeout=120)


def babble(path, budget):
    return run_here(path, f"budget={budget}", "round=20", "commit_every=20", recipe="arm")


def fill_up(disk):
    """Leave ever more room, so that the round's writes fail at one place after another."""
    whole, path, filler = babble(disk / "whole", 40), disk / "run", disk / "filler"
    half, require_room = babble(disk / "half", 20), RunWriter.require_room

    def fill(writer):
        require_room(writer)
        filler.write_bytes(bytes(shutil.disk_usage(disk).free - 4096 * pages))

    for pages in count(step=3):  # noqa: B007 (fill reads it)
        shutil.copytree(half, path)
        with patch.object(RunWriter, "require_room", fill):
            try:
                babble(path, 40)
                break
            except RunError as error:
                said = str(error)
        saved = open_run(path).count
        assert said.startswith("the disk is full: ")
        assert said.endswith(f"All {saved} rows are saved: make room, and resume")
        assert saved >= 20
        assert_same_history(path, whole, saved)
        filler.unlink()
        assert_same_history(babble(path, 40), whole)
        assert open_run(path).curves().steps.tolist() == [20, 40]
        shutil.rmtree(path)
    assert pages > 3


if __name__ == "__main__":
    fill_up(Path(sys.argv[1]))
