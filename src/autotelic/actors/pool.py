"""Shards that fill a cluster, and follow it as nodes come and go."""

import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import ray

from autotelic.actors.placement import Resources, seats
from autotelic.actors.shells import Call, ShardActor
from autotelic.actors.stopping import Stop
from autotelic.errors import ActorLost, RunError
from autotelic.recipes import Config

_TRIES = 4  # At one block, or for each seat.
_LOOK_EVERY, _QUIET_WAIT, _LONGEST_WAIT = 0.5, 10, 60  # Seconds.


class _Shard(NamedTuple):
    kind: str
    handle: Any
    placed: Any
    answered: bool = False


def live_nodes() -> list[Resources]:
    """Return what each node of the cluster has."""
    return [node["Resources"] for node in ray.nodes() if node["Alive"]]


class Pool:
    """Only a shard that has answered is given work, so one that has no node holds nothing up."""

    def __init__(self, build: Callable[[], Any], most: int, config: Config, stop: Stop) -> None:
        self._build, self._most, self._config, self._stop = build, most, config, stop
        self._actor: Any = ray.remote(ShardActor)
        self._starting: dict[Any, _Shard] = {}
        self._idle: deque[_Shard] = deque()
        self._unfit: list[tuple[_Shard, RunError]] = []
        self._hired: Counter[str] = Counter()
        self._stillborn, self._said = 0, ""
        self._served = time.monotonic()
        self._follow()

    def map(self, method: str, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
        waiting, tries = deque(range(len(calls))), Counter[int]()
        busy: dict[Any, tuple[int, _Shard]] = {}
        results: list[Any] = [None] * len(calls)
        self._served = time.monotonic()
        while waiting or busy:
            while waiting and self._idle:
                index, shard = waiting.popleft(), self._idle.popleft()
                busy[shard.handle.call.remote(method, *calls[index])] = index, shard
            if busy:
                self._served = time.monotonic()
            for done in _done([*busy, *self._starting]):
                if done in self._starting:
                    self._admit(done)
                    continue
                index, shard = busy.pop(done)
                try:
                    results[index] = Call("a shard", done).result()
                    self._idle.append(shard)
                except ActorLost:
                    tries[index] += 1
                    if tries[index] >= _TRIES:
                        raise
                    waiting.appendleft(index)
                    self._drop(shard)
            self._stop.check()
            if time.monotonic() > self._looked + _LOOK_EVERY:
                self._follow()
        return results

    def _admit(self, answer: Any) -> None:
        shard = self._starting.pop(answer)
        try:
            Call("a shard", answer).result()
        except ActorLost:
            self._stillborn += not shard.answered
            if self._stillborn >= _TRIES * max(self._hired.total(), self._wanted):
                raise
            self._drop(shard)
        except RunError as error:  # Its node may lack a mount or a login that the others have.
            if not self._unfit and self._wanted > 1:
                print(f"A shard can't work: {error}", file=sys.stderr)
            self._unfit.append((shard, error))  # It keeps its seat, or another would take it.
        else:
            self._stillborn = 0
            self._idle.append(shard._replace(answered=True))

    def _drop(self, shard: _Shard) -> None:
        """Its node may have gone, so each idle shard has to answer again."""
        ray.kill(shard.handle)
        self._hired[shard.kind] -= 1
        while self._idle:
            self._test(self._idle.pop())

    def _test(self, shard: _Shard) -> None:
        self._starting[shard.handle.prepare.remote()] = shard

    def _follow(self) -> None:
        """Fill the seats that the cluster has now."""
        self._looked = time.monotonic()
        kinds = seats(live_nodes(), self._config, self._most)
        self._wanted = sum(kind.number for kind in kinds.values())
        if len(self._unfit) >= self._wanted > 0 and self._looked > self._served + _LOOK_EVERY:
            raise self._unfit[-1][1]
        for name, kind in kinds.items():
            for _ in range(kind.number - self._hired[name]):
                actor = self._actor.options(num_cpus=kind.cpus, num_gpus=kind.gpus)
                handle = actor.remote(self._build)
                self._test(_Shard(name, handle, handle.__ray_ready__.remote()))
                self._hired[name] += 1
        if (waited := self._looked - self._served) > _QUIET_WAIT:
            self._explain(waited)

    def _explain(self, waited: float) -> None:
        """Say why no shard is at work, unless one is only slow to start."""
        wanted, flags = "a CPU", "--num-cpus=N"
        if self._config.device == "cuda":
            wanted, flags = "both a CPU and a GPU", "--num-cpus=N --num-gpus=N"
        if not self._wanted:
            why = f"no Ray node has {wanted}. To add one: ray start --address=HEAD:6379 {flags}"
            if waited > _LONGEST_WAIT:
                raise RunError(why)
        elif not self._idle and not _done([shard.placed for shard in self._starting.values()]):
            why = "Ray has not placed a shard yet: other jobs may hold every CPU or GPU"
        else:
            return
        if why != self._said:
            print(f"Waiting, since {why}", file=sys.stderr)
        self._said = why


def _done(references: list[Any]) -> list[Any]:
    """Wait a moment for one of these, and return all that are done."""
    if not references:
        time.sleep(0.1)
        return []
    ray.wait(references, timeout=0.1)
    return ray.wait(references, num_returns=len(references), timeout=0)[0]
