"""A whole run in one process. A comparison has many runs, and spreads those in place of shards."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from autotelic.actors.coordinator import coordinate, open_for
from autotelic.actors.stopping import Stop
from autotelic.storage import lock
from autotelic.storage.commit import Commit
from autotelic.storage.folder import RunFolder
from autotelic.studies.study import Pending, Study


@dataclass(frozen=True)
class Done:
    """A call that was over before it was handed back."""

    value: Any

    def ready(self) -> bool:
        return True

    def result(self) -> Any:
        return self.value


class Here:
    """Stands in for actors: one object in this process."""

    def __init__(self, hosted: Any) -> None:
        self.hosted = hosted

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self.hosted, method)(*arguments)

    def map(self, method: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        return [self.call(method, *arguments) for arguments in calls]

    def start(self, method: str, *arguments: Any) -> Done:
        return Done(self.call(method, *arguments))


class CrewHere:
    """Hosts everything in this process."""

    stopping = False

    def __init__(self) -> None:
        self._hosts: list[Here] = []

    def learner(self, build: Callable[[], Any]) -> Here:
        self._hosts.append(Here(build()))
        return self._hosts[-1]

    def shards(self, build: Callable[[], Any], most: int) -> Here:
        return self.learner(build)

    def keeper(self, build: Callable[[], Any]) -> Here:
        return self.learner(build)

    def camera(self, build: Callable[[], Any], node: str) -> Here:
        return self.learner(build)

    def require(self, nodes: Sequence[str], any_will_do: bool) -> None:
        """There is only this node."""

    def wait(self, calls: Sequence[Pending], seconds: float) -> None:
        time.sleep(0 if calls else seconds)

    def close(self) -> None:
        """Free what an actor's death would have freed."""
        for host in self._hosts:
            host.hosted.close()


def run_alone(
    study: Study, folder: RunFolder, progress: Callable[[Commit], None] = lambda commit: None
) -> None:
    """Start or carry on the run in a folder. Its history is the one that actors would give."""
    folder.path.mkdir(parents=True, exist_ok=True)
    with lock.writing(folder.lock):
        writer = open_for(study, folder)
        coordinate(study, writer, lambda: closing(CrewHere()), Stop(), progress)
