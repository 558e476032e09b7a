import shutil

import pytest

from tests.cluster.hosts import play_apart


def test_every_route_gives_the_local_history_whatever_is_lost(tmp_path, unbroken, request):
    for program in "/usr/sbin/sshd", "ssh", "rsync", "weed":
        if not shutil.which(program):
            pytest.skip(f"needs {program}: .ci/run installs it")
    copy = shutil.copytree(unbroken, tmp_path / "unbroken")
    more = ["--send-package"] * request.config.getoption("--send-package")
    play_apart("tests.cluster.routes", tmp_path, copy, *more)
