import re

import pytest

from scripts.settings_page import page
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text() == page()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_python_examples_run(path, unbroken, tmp_path, monkeypatch):
    text = path.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (path.parent / target).exists()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first").symlink_to(unbroken)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
