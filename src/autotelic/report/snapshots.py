"""One picture of how a run stood at some row, for MLflow and for notebooks."""

from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from autotelic.report.gallery import contact_sheet
from autotelic.storage.reader import StoredRun
from autotelic.studies.exploration.explored import explored

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_NEWEST = 100


def snapshot(run: StoredRun, stop: int) -> Image.Image | None:
    """Return the newest pictures before this row, the goals so far, or a camera's attention."""
    if stop and "cameras" in run.attributes:
        return _attention(run)
    if stop and "picture" in run:
        return _scenes(run, stop)
    if not stop or "observation" not in run:
        return None
    if run["observation"].ndim > 2:
        return contact_sheet(run, max(0, stop - _NEWEST), stop)
    from autotelic.report.babbling import Babbling

    schema, outcomes = explored(run)[1], run["observation"][:stop, :2]
    if outcomes.shape[1] < 2 or not np.isfinite(outcomes).any():
        return None
    bounds = None if schema.outcome_bounds is None else schema.outcome_bounds[:2]
    names = schema.names["observation"]
    babbling = Babbling(run["goal"][:stop, :2], outcomes, bounds, names=names, noun="outcomes")
    return _drawn(babbling.scatter(f"The first {stop:,} goals and outcomes"))


def _attention(run: StoredRun) -> Image.Image | None:
    from autotelic.report.camera.attention import Attention, attention_figure
    from autotelic.report.camera.record import Record

    record = Record(StoredRun(run.folder))  # A live run soon deletes an old checkpoint.
    if not record.cameras:
        return None
    return _drawn(attention_figure(Attention.of(record, record.cameras[0])))


def _drawn(figure: "Figure") -> Image.Image:
    from autotelic.report.figures import png

    return Image.open(BytesIO(png(figure)))


def _scenes(run: StoredRun, stop: int) -> Image.Image | None:
    pictures = run["picture"][max(0, stop - _NEWEST) : stop]
    pictures = pictures[pictures.any(axis=(1, 2))][-8:]
    return Image.fromarray(np.hstack(list(pictures))) if len(pictures) else None
