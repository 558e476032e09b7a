"""Placing a run's actors on a Ray."""

import json
import shlex
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from autotelic.actors.gpus import GpuWatch
from autotelic.actors.placement import LEARNER_GPUS, placed, share
from autotelic.actors.pool import Pool
from autotelic.actors.shells import Call, CameraActor, KeeperActor, LearnerActor
from autotelic.actors.stopping import Stop
from autotelic.errors import RunError
from autotelic.recipes import Config

_RETRIES = 3
_NODE_WAIT, _CLOSE_WAIT = 10, 5  # Seconds.


class Actor:
    """One actor. `check` raises when a wait for it should end."""

    def __init__(self, role: str, handle: Any, check: Callable[[], None]) -> None:
        self._role, self._handle, self._check = role, handle, check
        # An error here comes again in the first call. Holding the result keeps Ray quiet.
        self._preparing = handle.prepare.remote()

    def call(self, method: str, *arguments: Any) -> Any:
        call = self.start(method, *arguments)
        while not ray.wait([call.reference], timeout=0.1)[0]:
            self._check()
        self._check()
        return call.result()

    def start(self, method: str, *arguments: Any) -> Call:
        return Call(self._role, self._handle.call.remote(method, *arguments))


class RayCrew:
    """Sizes and places a run's actors on the Ray that this process has joined."""

    def __init__(self, config: Config, stop: Stop) -> None:
        config = placed(config)
        self._config, self._stop, self._cameras = config, stop, list[Actor]()
        own = ray.get_runtime_context().get_node_id()
        here = next(node["Resources"] for node in ray.nodes() if node["NodeID"] == own)
        # A camera's node may be small, may not see the run's folder, and may be lost.
        pinned = bool(config.nodes())
        gpus = (here if pinned else ray.cluster_resources()).get("GPU", 0)
        if config.device == "cuda" and not gpus:
            where = "this node has no GPU, and a run with pinned cameras trains here"
            raise RunError(
                f"device=cuda, but {where if pinned else 'no node of this Ray has a GPU'}"
            )
        self._gpus, self._watch = 0 if config.device == "cpu" else gpus, GpuWatch()
        if self._gpus and ray.available_resources().get("GPU", 0) < LEARNER_GPUS:
            print("Waiting for a GPU, which other jobs hold; or use device=cpu.", file=sys.stderr)
        # Unless they need a GPU, learners stay with the coordinator, so that any other node can go.
        self._home: Any = "DEFAULT"
        if pinned or (here.get("CPU") and not self._gpus):
            self._home = NodeAffinitySchedulingStrategy(own, soft=False)

    @property
    def stopping(self) -> bool:
        return bool(self._stop.signal)

    def learner(self, build: Callable[[], Any]) -> Actor:
        # It reserves no CPU, so that a shard can use the core whenever it is not training.
        gpus = min(self._gpus, LEARNER_GPUS)
        actor = ray.remote(num_cpus=0, num_gpus=gpus, scheduling_strategy=self._home)(LearnerActor)
        return Actor("the learner", actor.remote(build), partial(self._check, gpus))

    def shards(self, build: Callable[[], Any], most: int) -> Pool:
        return Pool(build, most, self._config, self._stop)

    def keeper(self, build: Callable[[], Any]) -> Actor:
        actor = ray.remote(
            num_cpus=0,
            num_gpus=share(self._gpus, self._config.learners()),
            max_restarts=-1,
            max_task_retries=_RETRIES,
            scheduling_strategy=self._home,
        )(KeeperActor)
        return Actor("a model's actor", actor.remote(build), self._check)

    def camera(self, build: Callable[[], Any], node: str) -> Actor:
        actor = ray.remote(
            num_cpus=0,
            num_gpus=0 if node else share(self._gpus, self._config.learners()),
            resources={node: 0.001} if node else {},
            max_restarts=-1,
            scheduling_strategy="DEFAULT" if node else self._home,
        )(CameraActor).options(max_concurrency=4)
        self._cameras.append(Actor("a camera's actor", actor.remote(build), self._check))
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
        self._check()

    def _check(self, gpus: float = 0) -> None:
        """Give up on a stop, or without the `gpus` that are needed: by default, all of them."""
        self._stop.check()
        self._watch.require(gpus or self._gpus)

    def close(self) -> None:
        """Stop each camera's head, before Ray ends its actor."""
        if closing := [camera.start("close").reference for camera in self._cameras]:
            ray.wait(closing, num_returns=len(closing), timeout=_CLOSE_WAIT)
