"""Noticing that GPUs have gone, since Ray waits for ever to place what needs one."""

import time

import ray

from autotelic.errors import ActorLost

_LOOK_EVERY = 10  # Seconds.


class GpuWatch:
    """Ray lists a dead node for some seconds, so even a GPU that was just counted may be gone."""

    def __init__(self) -> None:
        self._looked = time.monotonic()

    def require(self, gpus: float) -> None:
        """Raise `ActorLost` if the cluster has fewer. It asks Ray only now and then."""
        if gpus and time.monotonic() >= self._looked + _LOOK_EVERY:
            self._looked = time.monotonic()
            if ray.cluster_resources().get("GPU", 0) < gpus:
                raise ActorLost("Ray lost a node with a GPU")
