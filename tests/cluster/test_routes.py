import shutil

import pytest

from tests.cluster.hosts import play_apart


def test_every_route_gives_the_local_history_whatever_is_lost(tmp_path, unbroken):
    for program in "/usr/sbin/sshd", "ssh", "rsync", "weed", "strace":
        if not shutil.which(program):
            pytest.skip(f"needs {program}: .ci/run installs it")
    play_apart("tests.cluster.routes", tmp_path, shutil.copytree(unbroken, tmp_path / "unbroken"))
