"""How a camera run shares out its disk budget."""

import math
from dataclasses import dataclass

from autotelic.errors import InputError
from autotelic.learners.curiosity.examples import handed
from autotelic.recipes import CameraConfig
from autotelic.worlds.camera.settings import CameraSettings

_MB, _CYCLE_BYTES = 10**6, 1500


@dataclass(frozen=True)
class Allowances:
    """Bytes for alerts' pictures, retired models and the history, and the cycles to replay."""

    alerts: float
    retired: float
    replay: int
    history: float

    def for_camera(self, cameras: int, cycle: int) -> float:
        """Return one camera's share of the history. Journals and metrics grow at its expense."""
        return (self.history - cycle * _CYCLE_BYTES) / cameras


def _most_views(camera: CameraSettings) -> int:
    """A real camera's reach is not known yet, so this errs high."""
    fov, tall = min(camera.fov, 30), 180 if camera.real else 60
    pans, tilts = camera.pan[1] - camera.pan[0], min(tall, camera.tilt[1] - camera.tilt[0])
    return min(600, (math.ceil(pans / fov) + 1) * (math.ceil(tilts / fov) + 1))


def allowances(config: CameraConfig) -> Allowances:
    """Share out `disk`. Raises `InputError` if the checkpoints would leave too little."""
    budget, pixels, size = config.disk * _MB, config.side**2, config.population.size
    examples = 10 * pixels * handed(config)
    views = [_most_views(camera) for camera in config.named_cameras.values()]
    # Three checkpoints exist for a moment. Each slot's model is in up to four versions.
    cameras = 3 * sum(examples + (15 * pixels + 8000) * count + _MB // 10 for count in views)
    tokens = (config.model.image // config.model.patch) ** 2 if config.agent.layers else 1
    dreamt = config.agent.dreams * (config.agent.horizon + 1)
    dreams = dreamt * (2 * tokens * config.model.width + 48 * max(views))
    agent = 24 * config.agent.layers * config.agent.width**2
    models = (3 * size + 2) * (16 * (config.model.parameters + agent) + dreams)
    unthinned = 3 * pixels * config.population.cycle * (1 if config.has_networks else 5)
    fixed = cameras + unthinned + models * config.has_networks + 5 * _MB
    if (least := (fixed + 4 * examples) / 0.6) > budget:
        raise InputError(
            f"disk={config.disk:g} MB is too little: this run needs {math.ceil(least / _MB):,}"
        )
    spare = 0.8 * budget - fixed
    replay = min(config.model.replay, max(2, int(spare / 3 / max(1, examples))))
    return Allowances(0.1 * budget, 0.1 * budget, replay, spare - (replay + 2) * examples)
