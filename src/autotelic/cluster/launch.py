"""Starting and resuming runs. All input is checked before anything is written."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from autotelic import config as configuration
from autotelic.actors.coordinator import coordinate, open_for
from autotelic.actors.stopping import Stop
from autotelic.cluster import session
from autotelic.devices import resolve
from autotelic.errors import InputError
from autotelic.recipes import Config
from autotelic.report.follower import following
from autotelic.storage import lock
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place, place
from autotelic.storage.reader import StoredRun
from autotelic.studies.catalogue import study_for
from autotelic.studies.study import Crew, Study

Progressed = Callable[[int, Mapping[str, float]], None]  # Takes a count and the latest metrics.


@dataclass(frozen=True)
class Launcher:
    """Runs studies to their end.

    Attributes:
        address: The Ray to join; None starts a private one.
        stop: Says afterwards which signal, if any, ended the run.
        watch: Given a folder, its budget and its count, gives a function to call after each commit.
    """

    address: str | None
    stop: Stop
    watch: Callable[[RunFolder, float, int], AbstractContextManager[Progressed]]

    def run(self, config: Config, out: str | Place | None) -> None:
        """Start a run in `out`, or in a new folder under `runs/`."""
        if out:
            folder_at(out).require_unused()
        study = self.prepare(config, None)
        folder = make_folder(out, config.recipe)
        with lock.writing(folder.lock):
            folder.require_unused()
            self._carry_on(folder, study)

    def resume(self, folder: RunFolder, assignments: Sequence[str]) -> None:
        """Carry a run on from its last commit, with its `config.toml` and then these settings."""
        edited = configuration.flat(configuration.load(str(folder.config)))
        config = configuration.restore(edited, assignments)
        with lock.writing(folder.lock):
            self._carry_on(folder, self.prepare(config, StoredRun(folder)))

    def prepare(self, config: Config, run: StoredRun | None) -> Study:
        """Return the study for these settings, once all that it needs has been checked."""
        if self.address:
            session.check_address(self.address)
        elif config.device == "cuda":
            resolve(config.device)
        if not self.address and (nodes := config.nodes()):
            raise InputError(f"node={nodes[0]} names a node of a cluster: join one with --address")
        return study_for(config, run)

    def _carry_on(self, folder: RunFolder, study: Study) -> None:
        @contextmanager
        def hire() -> Iterator[Crew]:
            with session.connected(self.address):
                from autotelic.actors.crew import RayCrew

                with closing(RayCrew(study.config, self.stop)) as crew:
                    yield crew

        self.stop.listen()
        writer = open_for(study, folder)
        watching = self.watch(folder, study.end, writer.last.count)
        with following(folder), watching as progress, study.errands(folder):
            coordinate(study, writer, hire, self.stop, lambda c: progress(c.count, c.metrics))


def folder_at(out: str | Place) -> RunFolder:
    """Return the folder that `--out` names."""
    return RunFolder(place(out))


def make_folder(out: str | Place | None, name: str) -> RunFolder:
    """Make the folder that `--out` names, or else a new one under `runs/`."""
    try:
        folder = folder_at(out) if out else RunFolder.named_for(name)
        if isinstance(folder.lock, Path):
            folder.path.mkdir(parents=True, exist_ok=True)
            folder.lock.touch()
    except OSError as error:
        raise InputError(f"--out {out or 'runs'} can't be made: {error.strerror}") from None
    return folder
