"""The actors, each of which hosts one plain object, and the calls to them."""

import os
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from autotelic.errors import ActorLost, InputError, RunError


class _Shell:
    """Builds its object in a method: an error in a constructor is final, and loses its type."""

    def __init__(self, build: Callable[[], Any]) -> None:
        self._build = build

    @cached_property
    def _hosted(self) -> Any:
        return self._build()

    def prepare(self) -> None:
        _ = self._hosted

    def call(self, method: str, *arguments: Any) -> Any:
        return getattr(self._hosted, method)(*arguments)


class LearnerActor(_Shell):
    """Hosts a learner."""


class ShardActor(_Shell):
    """Hosts a world."""

    def __init__(self, build: Callable[[], Any]) -> None:
        super().__init__(build)
        # Training can't be split, so it gets a whole core and the shards share what is left.
        os.nice(10)


class KeeperActor(_Shell):
    """Hosts a world model or an agent."""


class CameraActor(_Shell):
    """Hosts a camera."""

    def __init__(self, build: Callable[[], Any]) -> None:
        super().__init__(build)
        self._building = threading.Lock()

    def prepare(self) -> None:
        with self._building:
            super().prepare()

    def call(self, method: str, *arguments: Any) -> Any:
        self.prepare()
        return super().call(method, *arguments)


@dataclass(frozen=True)
class Call:
    """A call to an actor."""

    role: str
    reference: Any

    def ready(self) -> bool:
        return bool(ray.wait([self.reference], timeout=0)[0])

    def result(self) -> Any:
        try:
            return ray.get(self.reference)
        except RayTaskError as error:
            if isinstance(error.cause, InputError | RunError | OSError):
                raise RunError(str(error.cause)) from None
            raise
        except RayError as error:
            raise ActorLost(f"Ray lost {self.role} ({type(error).__name__})") from None
