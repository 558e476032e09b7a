"""Hosting plain objects in Ray actors."""

import json
import math
import os
import shlex
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from autotelic.actors.stopping import Stop
from autotelic.errors import ActorLost, InputError, RunError
from autotelic.recipes import Config

_RETRIES = 3
_NODE_WAIT, _CLOSE_WAIT = 10, 5  # Seconds.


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
                results[index] = Call(self._role, done).result()
                idle.append(handle)
            self._stop.check()
        return results

    def start(self, method: str, *arguments: Any) -> Call:
        return Call(self._role, self._handles[0].call.remote(method, *arguments))


class RayCrew:
    """Sizes and places a run's actors on the Ray that this process has joined."""

    def __init__(self, config: Config, stop: Stop) -> None:
        resources, where = ray.cluster_resources(), "no node of this Ray has a GPU"
        self._home: Any = "DEFAULT"
        # A camera's node may be small, may not see the run's folder, and may be lost.
        if config.nodes():
            own = ray.get_runtime_context().get_node_id()
            resources = next(node["Resources"] for node in ray.nodes() if node["NodeID"] == own)
            self._home = NodeAffinitySchedulingStrategy(own, soft=False)
            where = "this node has no GPU, and a run with pinned cameras trains here"
        cpus, gpus = resources.get("CPU", 0), resources.get("GPU", 0)
        if config.device == "cuda" and not gpus:
            raise RunError(f"device=cuda, but {where}")
        self._shards = max(1, int(cpus)) if config.shards == "auto" else config.shards
        self._cpus = cpus
        self._gpus = share(gpus, config.actors(self._shards)) if config.device != "cpu" else 0
        self._stop, self._cameras = stop, list[Actors]()

    @property
    def stopping(self) -> bool:
        return bool(self._stop.signal)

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

    def keeper(self, build: Callable[[], Any]) -> Actors:
        actor = ray.remote(
            num_cpus=0,
            num_gpus=self._gpus,
            max_restarts=-1,
            max_task_retries=_RETRIES,
            scheduling_strategy=self._home,
        )(KeeperActor)
        return Actors("a model's actor", [actor.remote(build)], self._stop)

    def camera(self, build: Callable[[], Any], node: str) -> Actors:
        actor = ray.remote(
            num_cpus=0,
            num_gpus=0 if node else self._gpus,
            resources={node: 0.001} if node else {},
            max_restarts=-1,
            scheduling_strategy="DEFAULT" if node else self._home,
        )(CameraActor).options(max_concurrency=4)
        self._cameras.append(Actors("a camera's actor", [actor.remote(build)], self._stop))
        return self._cameras[-1]

    def require(self, nodes: Sequence[str], any_will_do: bool) -> None:
        deadline = time.monotonic() + _NODE_WAIT
        while missing := sorted(set(filter(None, nodes)) - set(ray.cluster_resources())):
            if time.monotonic() > deadline:
                resources = shlex.quote(json.dumps({missing[0]: 1}))
                message = (
                    f"no Ray node has {', '.join(missing)}. On the machine that reaches the "
                    f"camera, run: ray start --address=HEAD:6379 --resources={resources}"
                )
                if not any_will_do or set(nodes) <= set(missing):
                    raise RunError(message)
                print(f"Starting with the other cameras, since {message}", file=sys.stderr)
                return
            self._stop.check()
            time.sleep(0.2)

    def wait(self, calls: Sequence[Any], seconds: float) -> None:
        if calls:
            ray.wait([call.reference for call in calls], timeout=seconds)
        else:
            time.sleep(seconds)
        self._stop.check()

    def close(self) -> None:
        """Stop each camera's head, before Ray ends its actor."""
        if closing := [camera.start("close").reference for camera in self._cameras]:
            ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_WAIT)


def share(available: float, actors: int) -> float:
    """Return the most of one CPU or GPU that each actor can reserve, so that all of them fit."""
    return math.floor(1000 / math.ceil(actors / available)) / 1000 if available else 0
