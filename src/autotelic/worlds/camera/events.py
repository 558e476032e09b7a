"""When and where things happen in the benchmark scene. No learner may import this."""

from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from autotelic.seeds import Stream, generator
from autotelic.worlds.camera.camera import Pose
from autotelic.worlds.camera.optics import direction

VIEWS = [Pose(pan, tilt, 30) for tilt in (-30, 0, 30) for pan in range(-180, 180, 30)]
SMOKE, FLASH = 16, 3  # Steps that each lasts.
_QUIET, _EVERY, _SEASON, _HOT, _HOT_SHARE = 360, 40, 4000, 3, 0.8


class Event(NamedTuple):
    """A plume or a flash, centred on a pan and tilt."""

    start: int
    length: int
    pan: float
    tilt: float


class Script:
    """Every event, as a function of the seed. The hot views change with each season."""

    def __init__(self, seed: int, spread: Literal["clustered", "even"]) -> None:
        self._seed, self._spread = seed, spread
        self._noisy = int(generator(seed, Stream.EVENTS, 0).integers(len(VIEWS)))
        self.distractor = VIEWS[self._noisy]
        self._season = lru_cache(2)(self._draw)

    def between(self, first: int, stop: int) -> list[Event]:
        """Return the events that start at or after step `first`, and before `stop`."""
        seasons = range(max(0, first) // _SEASON, (stop - 1) // _SEASON + 1)
        return [e for season in seasons for e in self._season(season) if first <= e.start < stop]

    def at(self, step: int) -> list[Event]:
        """Return the events under way."""
        return [e for e in self.between(step - SMOKE, step + 1) if step < e.start + e.length]

    def _draw(self, season: int) -> list[Event]:
        random = generator(self._seed, Stream.EVENTS, 1 + season)
        hot = random.choice(np.delete(range(len(VIEWS)), self._noisy), _HOT, replace=False)
        events = []
        for start in season * _SEASON + np.flatnonzero(random.random(_SEASON) < 1 / _EVERY):
            clustered = random.random() < _HOT_SHARE and self._spread == "clustered"
            view = VIEWS[random.choice(hot) if clustered else random.integers(len(VIEWS))]
            pan, tilt = direction(view, *random.uniform(-0.3, 0.3, 2))
            length = int(random.choice((SMOKE, FLASH)))
            if start >= _QUIET:
                events.append(Event(int(start), length, float(pan), float(tilt)))
        return events
