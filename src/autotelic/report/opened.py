"""A stored run for people who work in Python. What is slow to import is imported on use."""

from functools import cached_property
from typing import TYPE_CHECKING

from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun

if TYPE_CHECKING:
    import pandas as pd

    from autotelic.report.encoder import Encoder


class Run(StoredRun):
    """A run's lazy arrays, with its table and its encoder. A notebook shows a summary."""

    def table(self) -> "pd.DataFrame":
        """Return a row for each experiment, frame or item, with all of it but the pictures."""
        from autotelic.storage.table import table

        return table(self)

    @cached_property
    def encoder(self) -> "Encoder":
        """The trained encoder: a function from observations to their codes.

        Raises:
            InputError: The run's goal space has no model.
        """
        from autotelic.report.encoder import Encoder

        return Encoder.of(self)

    def __repr__(self) -> str:
        return (
            f"<{self.settings['recipe']} run {self.folder.path}: {self.count} rows, {self.status}>"
        )

    def _repr_html_(self) -> str:
        from autotelic.report.formats import lossless
        from autotelic.report.html import render
        from autotelic.report.snapshots import snapshot

        picture = snapshot(self, self.count)
        return render("notebook.html", run=self, picture=picture and lossless(picture))


def open_run(path: str | Place) -> Run:
    """Open the run in a folder, as of its last commit.

    Raises:
        InputError: There is no run there, or this release can't read it.
    """
    return Run(RunFolder.existing(path))
