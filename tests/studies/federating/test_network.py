import json
import re

from tests.servers import KEYS, play_alone


def test_a_site_that_is_cut_off_watches_on_and_rejoins_and_no_frames_cross(tmp_path):
    printed = play_alone("tests.studies.federating.network", tmp_path, needs=["weed", "strace"])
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
