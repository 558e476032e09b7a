"""What the coordinator needs of a study, and what it offers one."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import NDArray

from autotelic.recipes import Config
from autotelic.storage import checkpoints
from autotelic.storage.columns import Column
from autotelic.storage.commit import Extent
from autotelic.storage.folder import RunFolder
from autotelic.storage.places import Place
from autotelic.storage.reader import StoredRun


class Pending(Protocol):
    """A call that has been started."""

    def ready(self) -> bool:
        """Whether `result` would answer at once."""

    def result(self) -> Any:
        """Return what the call returned, or raise what it raised."""


class Hosted(Protocol):
    """A plain object that lives in an actor."""

    def call(self, method: str, *arguments: Any) -> Any:
        """Call a method, and wait for the result."""

    def start(self, method: str, *arguments: Any) -> Pending:
        """Call a method, and don't wait."""


class Shards(Protocol):
    """Copies of a plain object that live in actors."""

    def map(self, method: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        """Spread calls over them, and return the results in the order of `calls`."""


class Crew(Protocol):
    """Starts actors. Each builds its own object, by calling `build`."""

    def learner(self, build: Callable[[], Any]) -> Hosted:
        """Host one object that has state."""

    def shards(self, build: Callable[[], Any], most: int) -> Shards:
        """Host up to `most` interchangeable objects, whose calls can safely be repeated."""

    def keeper(self, build: Callable[[], Any]) -> Hosted:
        """Host one object whose calls can safely be repeated."""

    def camera(self, build: Callable[[], Any], node: str) -> Hosted:
        """Host one object on a node that has the resource `node`, if that is named.

        It takes other calls during a long one, is built again if it dies, and is closed at the end.
        """

    def require(self, nodes: Sequence[str], any_will_do: bool) -> None:
        """Wait a bounded time for nodes with these resources, and name those that are missing."""

    def wait(self, calls: Sequence[Pending], seconds: float) -> None:
        """Wait until one of these calls is done, or for this long."""

    @property
    def stopping(self) -> bool:
        """Whether the run has been asked to stop."""


@dataclass(frozen=True)
class Round:
    """The new rows of each array that the shards did not write themselves, and the metrics.

    Attributes:
        stop: The row at which it ended, if that may be before the one that was asked for.
        extents: The extent of each group that has a length of its own.
    """

    rows: Mapping[str, NDArray[Any]]
    metrics: Mapping[str, float]
    stop: int | None = None
    extents: Mapping[str, Extent] | None = None


class Study(Protocol):
    """One kind of study. Until it is started it can be sent to another process.

    Attributes:
        config: Its settings, with every choice that depends on the world made.
        end: The row at which it is finished, which may be infinity.
        columns: The arrays of its history.
        attributes: What a reader of the history needs to know besides.
    """

    config: Config
    end: float
    columns: Mapping[str, Column]
    attributes: Mapping[str, Any]

    def mend(self, folder: RunFolder, checkpoint: Place) -> None:
        """Read all that `save` wrote, and mend what is damaged. Raises `RunError` if it can't."""
        checkpoints.read(checkpoint)

    def start(self, crew: Crew, run: StoredRun) -> None:
        """Start the actors, and bring them to the run's last commit."""

    def next_commit(self, start: int) -> int:
        """Return the row at which the round that starts at `start` should end."""

    def round(self, start: int, stop: int) -> Round:
        """Make these rows."""

    def save(self, checkpoint: Place) -> None:
        """Write all that `start` would need, besides the history."""

    def errands(self, folder: RunFolder) -> AbstractContextManager[None]:
        """Return what it does beside its rounds, such as sending alerts. Comparisons do none."""
        return nullcontext()
