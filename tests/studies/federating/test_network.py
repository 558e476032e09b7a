import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.studies.federating.network import KEYS
from tests.support import ROOT, loopback_only


def test_a_site_that_is_cut_off_watches_on_and_rejoins_and_no_frames_cross(tmp_path):
    for needed in ("weed", "strace"):
        if not shutil.which(needed):
            pytest.skip(f"needs {needed} on the PATH: .ci/run installs it")
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PYTHONPATH": str(ROOT)}
    command = loopback_only(sys.executable, "-m", "tests.studies.federating.network")
    printed = subprocess.check_output(
        command, cwd=tmp_path, env=environment | {"OMP_NUM_THREADS": "1"}
    )
    sizes, counted = json.loads(printed)
    assert {path.split("/")[-1] for path in sizes} == {"slot-00.safetensors", "status.json"}
    for sent, frames, trainings in counted.values():
        # Beside a model for each training, the wire had no room for a tenth of each frame.
        assert max(sizes.values()) < sent < trainings * max(sizes.values()) + frames * 1229

    logs = "".join(file.read_text() for file in tmp_path.glob("*.log") if file.stem != "weed")
    assert not re.search(f"Rejected|Traceback|{KEYS['AWS_SECRET_ACCESS_KEY']}", logs)
    pattern = r'sin6?_port=htons\((\d+)\).*?(?:inet_addr\(|AF_INET6, )"([^"]+)"'
    contacted = set(re.findall(pattern, (tmp_path / "weed.trace").read_text()))
    assert {host for _, host in contacted} == {"127.0.0.1"}
    assert "53" not in {port for port, _ in contacted}
