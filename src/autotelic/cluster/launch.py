"""Starting and resuming runs. All input is checked before anything is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autotelic import config as configuration
from autotelic.actors.coordinator import coordinate
from autotelic.actors.stopping import Stop
from autotelic.cluster import session
from autotelic.config import Config
from autotelic.devices import resolve
from autotelic.errors import InputError
from autotelic.report.follower import following
from autotelic.storage import lock
from autotelic.storage.commit import Commit
from autotelic.storage.folder import RunFolder, replace_file
from autotelic.storage.reader import StoredRun
from autotelic.storage.writer import RunWriter
from autotelic.studies.study import Crew

Progress = Callable[[RunFolder, Config, Commit], AbstractContextManager[Callable[[Commit], None]]]


@dataclass(frozen=True)
class Launcher:
    """Runs studies to their end.

    Attributes:
        address: The Ray to join; None starts a private one.
        stop: Says afterwards which signal, if any, ended the run.
        progress: Gives, for the length of a run, a function to call after each commit.
    """

    address: str | None
    stop: Stop
    progress: Progress

    def run(self, config: Config, out: Path | None) -> RunFolder:
        """Start a run in `out`, or in a new folder under `runs/`."""
        self._check(config)
        try:
            folder = RunFolder(out.expanduser().absolute()) if out else None
            folder = folder or RunFolder.named_for(config.recipe)
            folder.require_unused()
            folder.path.mkdir(parents=True, exist_ok=True)
            folder.lock.touch()
        except OSError as error:
            raise InputError(f"--out {out or 'runs'} can't be made: {error.strerror}") from None
        with lock.writing(folder.lock):
            folder.require_unused()
            self._carry_on(folder, config, {})
        return folder

    def resume(self, folder: RunFolder, assignments: Sequence[str]) -> RunFolder:
        """Carry a run on from its last commit, with these settings changed."""
        with lock.writing(folder.lock):
            config = configuration.load(str(folder.config))
            config, changes = configuration.amend(config, assignments)
            count = StoredRun(folder).count
            if config.budget < count:
                raise InputError(f"budget={config.budget} is below the run's {count} rows")
            self._check(config)
            self._carry_on(folder, config, changes)
        return folder

    def _check(self, config: Config) -> None:
        if self.address:
            session.check_address(self.address)
        elif config.device == "cuda":
            resolve(config.device)

    def _carry_on(self, folder: RunFolder, config: Config, changes: Mapping[str, Any]) -> None:
        self.stop.listen()
        replace_file(folder.config, configuration.dump(config))
        from autotelic.studies.catalogue import study_for

        study = study_for(config)
        writer = RunWriter(folder, study.columns, study.attributes)
        writer.begin(changes)

        @contextmanager
        def hire() -> Iterator[Crew]:
            with session.connected(self.address):
                from autotelic.actors.crew import RayCrew

                self.stop.listen()
                yield RayCrew(config, self.stop)

        with following(folder), self.progress(folder, config, writer.last) as progress:
            coordinate(study, config, writer, hire, self.stop, progress)
