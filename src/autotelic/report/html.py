"""Filling the page templates."""

from base64 import b64encode
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from autotelic.storage.durable import replace_file
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.s3 import Unreachable

_KINDS = {b"GI": "gif", b"\xff\xd8": "jpeg", b"RI": "webp"}


def write_page(folder: RunFolder, template: str, out: Path | None = None, **values: Any) -> Place:
    """Write a folder's atlas, one file that needs no other, and any copy `out`. Returns where."""
    page = render(template, name=folder.path.name, **values).encode(errors="replace")
    if out:
        out.write_bytes(page)
    with unless_read_only(out):
        replace_file(folder.report, page)
    return out or folder.report


def unless_read_only(out: Path | None) -> AbstractContextManager[None]:
    """Return a context for writing into a run, which may refuse if the atlas also goes `out`."""
    return suppress(OSError, Unreachable) if out else nullcontext()


def render(template: str, **values: Any) -> str:
    """Fill a template. Arrays may go through `tojson`, and their NaN becomes null."""
    environment = Environment(loader=PackageLoader(__package__), autoescape=True)
    environment.filters["embedded"] = embedded
    environment.globals |= {"source": _source, "modules": _modules}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "default": _plain}
    return environment.get_template(template).render(**values)


def embedded(picture: bytes) -> str:
    """Return a picture as a URL."""
    return _url(f"image/{_KINDS.get(picture[:2], 'png')}", picture)


def _url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def _source(package: str, path: str) -> Markup:
    return Markup(files(package).joinpath(path).read_text("utf-8"))


def _modules() -> dict[str, str]:
    """Return an import map, which lets the scripts import each other within one file."""
    return {
        f"atlas/{file.stem}": _url("text/javascript", file.read_bytes())
        for file in sorted(Path(__file__).with_name("static").glob("*.js"))
    }


def _plain(value: Any) -> Any:
    values = np.asarray(value)
    if values.dtype.kind != "f":
        return values.tolist()
    with np.errstate(all="ignore"):  # Six digits are more than a page shows.
        scale = 10.0 ** np.clip(5 - np.floor(np.log10(abs(values.astype(float)))), 0, 22)
        short = np.rint(values * scale) / scale
    return np.where(np.isfinite(short), short, np.array(None)).tolist()
