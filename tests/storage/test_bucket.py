import os
from pathlib import Path

import pytest

from autotelic import open_run
from autotelic.errors import InputError
from autotelic.storage.places import place
from tests.servers import play_alone


def test_every_study_runs_in_a_bucket_with_one_writer(tmp_path, unbroken):
    play_alone("tests.storage.in_a_bucket", tmp_path, unbroken, needs=["weed"])


@pytest.mark.parametrize("text", ["s3://b/x/y", "S3://b/x//y/", Path("s3://b/x/y")])
def test_a_url_is_a_place_however_it_is_typed(text):
    assert str(place(text)) == "s3://b/x/y"


@pytest.mark.parametrize(
    "text", ["s3://b", "s3://b/../x", "gs://b/x", "s3://key:hunter2@b/x", "s3://b/x?key=hunter2"]
)
def test_other_urls_are_refused_and_not_taken_for_folders(text):
    with pytest.raises(InputError, match="s3://BUCKET/NAME") as refusal:
        place(text)
    assert "hunter2" not in str(refusal.value)


def test_with_no_login_nothing_is_asked(monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr("autotelic.storage.s3.S3Store", None)
    with pytest.raises(InputError, match="needs the variables AWS_ACCESS_KEY_ID"):
        open_run("s3://b/x")
