"""Several ways to one end."""

from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from autotelic.worlds.camera.camera import CameraError
from autotelic.worlds.camera.onvif.refusal import LoginRefused

Way = TypeVar("Way")
Result = TypeVar("Result")


class Choices(Generic[Way]):
    """Tries ways in order. One that has failed twice in a row goes behind the others."""

    def __init__(self, ways: Iterable[Way]) -> None:
        self._failures = dict.fromkeys(ways, 0)

    @property
    def order(self) -> list[Way]:
        """The ways, as they will be tried."""
        return sorted(self._failures, key=lambda way: self._failures[way] >= 2)

    def first(self, attempt: Callable[[Way], Result]) -> Result:
        """Return the first result. If all ways fail, the error gives each cause."""
        causes, refused = [], []
        for way in self.order:
            try:
                result = attempt(way)
            except CameraError as error:
                self._failures[way] += 1
                causes.append(str(error))
                refused.append(isinstance(error, LoginRefused))
            else:
                self._failures[way] = 0
                return result
        kind = LoginRefused if refused and all(refused) else CameraError
        raise kind("; ".join(dict.fromkeys(causes)))
