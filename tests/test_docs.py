import re

import nbformat
import pytest
from nbclient import NotebookClient

from autotelic import config
from scripts.settings_page import page
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text() == page()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_examples_run(path, unbroken, tmp_path, monkeypatch):
    text = path.read_text()
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", text):
        linked = path.parent / (target or path.name)
        assert linked.exists()
        titles = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "first").symlink_to(unbroken)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, names)
    for table in re.findall(r"```toml\n(.*?)```", text, re.DOTALL):
        (file := tmp_path / "a.toml").write_text(
            'recipe = "camera"\n' * ("recipe" not in table) + table
        )
        assert config.load(str(file)) != config.load(config.load(str(file)).recipe)


def test_the_notebook_runs_and_its_claims_hold():
    notebook = nbformat.read(ROOT / "examples" / "babbling.ipynb", as_version=4)
    NotebookClient(notebook, timeout=300).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum(output.output_type == "display_data" for output in outputs) == 11
