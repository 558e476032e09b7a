"""Filling the page templates."""

from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from autotelic.storage.folder import RunFolder, replace_file


def write_page(folder: RunFolder, template: str, **values: Any) -> Path:
    """Write a folder's report, one file that needs no other, and return where it is."""
    environment = Environment(loader=PackageLoader(__package__), autoescape=True)
    environment.filters["embedded"] = _embedded
    page = environment.get_template(template).render(name=folder.path.name, **values)
    replace_file(folder.report, page.encode(errors="replace"))
    return folder.report


def _embedded(picture: bytes) -> str:
    kind = {b"GI": "gif", b"\xff\xd8": "jpeg"}.get(picture[:2], "png")
    return f"data:image/{kind};base64,{b64encode(picture).decode()}"
