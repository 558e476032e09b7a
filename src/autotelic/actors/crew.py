"""Hosting plain objects in Ray actors."""

import math
import os
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from autotelic.actors.stopping import Stop
from autotelic.errors import InputError, RunError
from autotelic.recipes import Config

_RETRIES = 3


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


class Actors:
    """Actors that host copies of one object."""

    def __init__(self, role: str, handles: list[Any], stop: Stop) -> None:
        self._role, self._handles, self._stop = role, handles, stop
        # An error here comes again in the first call. Holding the results keeps Ray quiet.
        self._preparing = [handle.prepare.remote() for handle in handles]

    def call(self, method: str, *arguments: Any) -> Any:
        return self.map(method, [arguments])[0]

    def map(self, method: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        waiting, idle = deque(enumerate(calls)), deque(self._handles)
        busy: dict[Any, tuple[int, Any]] = {}
        results: list[Any] = [None] * len(calls)
        while waiting or busy:
            while waiting and idle:
                (index, arguments), handle = waiting.popleft(), idle.popleft()
                busy[handle.call.remote(method, *arguments)] = index, handle
            for done in ray.wait(list(busy), timeout=0.1)[0]:
                index, handle = busy.pop(done)
                results[index] = self._result(done)
                idle.append(handle)
            self._stop.check()
        return results

    def _result(self, reference: Any) -> Any:
        try:
            return ray.get(reference)
        except RayTaskError as error:
            if isinstance(error.cause, InputError | RunError | OSError):
                raise RunError(str(error.cause)) from None
            raise
        except RayError as error:
            raise RunError(f"Ray lost {self._role} ({type(error).__name__})") from None


class RayCrew:
    """Sizes and places a run's actors on the Ray that this process has joined."""

    def __init__(self, config: Config, stop: Stop) -> None:
        resources = ray.cluster_resources()
        cpus, gpus = resources.get("CPU", 0), resources.get("GPU", 0)
        if config.device == "cuda" and not gpus:
            raise RunError("device=cuda, but no node of this Ray has a GPU")
        self._shards = max(1, int(cpus)) if config.shards == "auto" else config.shards
        self._cpus = cpus
        self._gpus = share(gpus, self._shards + 1) if config.device != "cpu" else 0
        self._stop = stop

    def learner(self, build: Callable[[], Any]) -> Actors:
        # It reserves no CPU, so that a shard can use the core whenever it is not training.
        actor = ray.remote(num_cpus=0, num_gpus=self._gpus)(LearnerActor)
        return Actors("the learner", [actor.remote(build)], self._stop)

    def shards(self, build: Callable[[], Any], most: int) -> Actors:
        count = min(self._shards, most)
        actor = ray.remote(
            num_cpus=share(self._cpus, count),
            num_gpus=self._gpus,
            max_restarts=_RETRIES,
            max_task_retries=_RETRIES,
        )(ShardActor)
        return Actors("a shard", [actor.remote(build) for _ in range(count)], self._stop)


def share(available: float, actors: int) -> float:
    """Return the most of one CPU or GPU that each actor can reserve, so that all of them fit."""
    return math.floor(1000 / math.ceil(actors / available)) / 1000 if available else 0
