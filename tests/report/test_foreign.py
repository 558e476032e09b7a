"""Someone else's run, whose records may point anywhere."""

import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image

from autotelic import open_run
from autotelic.errors import InputError
from autotelic.report.atlas import write_any_report
from autotelic.report.camera import alerts
from autotelic.report.camera.record import Record


@pytest.mark.parametrize("how", ["absolute", "relative", "link"])
def test_a_checkpoint_outside_the_run_is_not_read(tmp_path, unbroken, how):
    path = shutil.copytree(unbroken, tmp_path / "run")
    name, root = open_run(path).commit.checkpoint, path / "history.zarr" / "zarr.json"
    outside = (path / "checkpoints" / name).rename(tmp_path / name)
    if how == "link":
        (path / "checkpoints" / name).symlink_to(outside)
    else:
        named = str(outside) if how == "absolute" else f"../../{name}"
        root.write_text(root.read_text().replace(name, named))
    with pytest.raises(InputError, match="damaged"):
        write_any_report(path)


def test_a_cameras_records_lead_to_no_file_outside_the_run(tmp_path, cameras):
    path = shutil.copytree(cameras, tmp_path / "run")
    record, private = Record(open_run(path)), tmp_path / "private.jpg"
    Image.new("RGB", (8, 8)).save(private)
    (path / "alerts" / "link.jpg").symlink_to(private)
    alert = record.alerts[-1] | {"second_look": None}
    assert len(alerts.card(record, alert)["pictures"]) == 2
    crafted = {"usual": str(private), "frame": "../private.jpg", "second_look": "alerts/link.jpg"}
    assert alerts.card(record, alert | crafted)["pictures"] == {}

    record.roster.judge = replace(record.roster.judge, kind="../../../wm")
    with pytest.raises(InputError, match="not a file of its own"):
        record.judge  # noqa: B018
    (path / "alerts.jsonl").write_text(json.dumps(alert)[:20] + "\n")
    with pytest.raises(InputError, match=r"a line of .*alerts\.jsonl is not JSON"):
        write_any_report(path)
