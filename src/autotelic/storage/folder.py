"""The layout of a run's folder."""

import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path, PurePosixPath
from shlex import quote

from autotelic.errors import InputError
from autotelic.storage.places import Place, place


@dataclass(frozen=True)
class RunFolder:
    """The paths within a run."""

    path: Place

    @property
    def config(self) -> Place:
        return self.path / "config.toml"

    @property
    def history(self) -> Place:
        return self.path / "history.zarr"

    @property
    def metrics(self) -> Place:
        return self.path / "metrics.zarr"

    @property
    def checkpoints(self) -> Place:
        return self.path / "checkpoints"

    @property
    def report(self) -> Place:
        return self.path / "report" / "index.html"

    @property
    def population(self) -> Place:
        return self.checkpoints / "population"

    @property
    def retired(self) -> Place:
        return self.path / "retired"

    @property
    def lineage(self) -> Place:
        return self.own(self.path / "lineage.jsonl")

    @property
    def alerts(self) -> Place:
        return self.own(self.path / "alerts.jsonl")

    @property
    def alert_pictures(self) -> Place:
        return self.path / "alerts"

    @property
    def last_failure(self) -> Place:
        return self.path / "last-failure.txt"

    @property
    def comparison(self) -> Place:
        return self.path / "comparison.json"

    @property
    def lock(self) -> Place:
        return self.path / "writer.lock"

    @property
    def begun(self) -> bool:
        """Whether a run has started its history here."""
        return self.history.exists()

    def own(self, file: Place) -> Place:
        """Return a file, unless its name or a link leads out of the run, as a stranger's may."""
        real = str(file.resolve())  # That leaves `..` in a bucket's key.
        if not real.startswith(f"{self.path.resolve()}/") or ".." in real.split("/"):
            raise InputError(f"the run is damaged: {file} is not a file of its own")
        return file

    def alert_picture(self, named: str) -> Place:
        """Return the picture that a line of `alerts` names."""
        return self.own(self.alert_pictures / PurePosixPath(named).name)

    @classmethod
    def existing(cls, path: str | Place) -> "RunFolder":
        """Return the run at `path`."""
        folder = cls(place(path))
        if not folder.config.is_file():
            raise InputError(f"{path} is not a run: it has no config.toml")
        if not folder.begun and not folder.lock.exists():
            raise InputError(f"{path} is not a run: it has no history.zarr")
        return folder

    @classmethod
    def named_for(cls, recipe: str) -> "RunFolder":
        """Make a folder under `runs/` that no other run has, even one started this second."""
        stem = f"{recipe}-{time.strftime('%Y%m%d-%H%M%S')}"
        for attempt in count(1):
            path = Path("runs", stem if attempt == 1 else f"{stem}-{attempt}").absolute()
            path.parent.mkdir(exist_ok=True)
            try:
                path.mkdir()
                break
            except FileExistsError:
                continue
        return cls(path)

    def require_unused(self) -> None:
        """Refuse a folder in which a new run would overwrite anything."""
        if self.config.exists() and self.lock.exists():
            raise InputError(
                f"--out {self.path} already holds a run. Choose another folder, or carry on "
                f"with: autotelic resume {quote(str(self.path))}"
            )
        for part in (
            self.config,
            self.history,
            self.metrics,
            self.checkpoints,
            self.report,
            self.comparison,
            self.retired,
            self.lineage,
            self.alerts,
            self.alert_pictures,
        ):
            if part.exists():
                raise InputError(f"--out {self.path} already holds {part.name}; choose another")
