"""Steps by relative and timed moves, whose true sizes are learned from what they do."""

import numpy as np

from autotelic.worlds.camera.onvif.motors import Motors
from autotelic.worlds.camera.onvif.scale import AXES, Aim
from autotelic.worlds.camera.onvif.survey import CONTINUOUS, RELATIVE

SMALL = np.array([1, 1, 0.02])  # A change of each axis that any head should manage.
_ZOOM_SPEED = 0.3
_SHORTEST_RUN = 0.15  # Seconds. The network's jitter would spoil a shorter one.


class Stepper:
    """Keeps a gain, what is moved over what is asked, for each way, pace and axis."""

    def __init__(self, motors: Motors, speed: tuple[float, float]) -> None:
        self._motors, self.speed = motors, np.array([*speed, _ZOOM_SPEED])
        self._gains = {way: np.full((2, 3), np.nan) for way in (RELATIVE, CONTINUOUS)}
        self._crawl = np.full(3, 0.2)
        self._way, self._slow, self._asked = RELATIVE, np.zeros(3, int), np.zeros(3)

    def step(self, way: str, part: str, step: Aim, cautious: bool) -> Aim:
        """Move a part by a step, or less, and return how far it should have gone.

        A `cautious` step is short while its gain is not known, so that it can't leave the range.
        """
        axes, gains = AXES[part], self._gains[way]
        fast = np.nan_to_num(gains[0], nan=1)
        slow = (way == CONTINUOUS) & (abs(step / fast) < _SHORTEST_RUN * self.speed)
        known = np.where(slow, gains[1], gains[0])
        gain = np.where(np.isnan(known), fast, known)
        longest = np.where(np.isnan(known) & cautious, np.where(slow, 2, 10) * SMALL, np.inf)
        wanted, asked = np.clip(step / gain, -longest, longest), np.zeros(3)
        if way == RELATIVE:
            asked[axes] = self._motors.relative(part, wanted[axes])
        else:
            pace = np.where(slow, self._crawl, 1)
            velocity, seconds = np.sign(wanted) * pace, abs(wanted) / (pace * self.speed)
            ran = self._motors.timed(part, velocity[axes], seconds[axes])
            asked[axes] = (velocity * self.speed)[axes] * ran
        self._way, self._slow, self._asked = way, slow.astype(int), asked
        return asked * gain

    def learn(self, moved: Aim) -> None:
        """Take in how far the last step went. NaN is for an axis that tells nothing."""
        gains = self._gains[self._way]
        for axis in np.flatnonzero((abs(self._asked) > SMALL / 4) & np.isfinite(moved)):
            pace, gain = self._slow[axis], moved[axis] / self._asked[axis]
            if abs(moved[axis]) < SMALL[axis] / 20:
                if pace:  # Too slow for this motor to start.
                    self._crawl[axis] = min(2 * self._crawl[axis], 1)
            elif np.isnan(old := gains[pace, axis]):
                gains[pace, axis] = gain
            else:
                gains[pace, axis] = old * np.clip(gain / old, 0.67, 1.5)
