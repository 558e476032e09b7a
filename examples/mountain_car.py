"""A Gymnasium task with no reward: autotelic run world=examples/mountain_car.py:mountain_car"""

import gymnasium
import numpy as np

import autotelic

environment = gymnasium.make("MountainCarContinuous-v0")


@autotelic.world(bounds=[(-1, 1)] * 8, outcome_bounds={"position": (-1.2, 0.6), "speed": (-1, 1)})
def mountain_car(pushes):
    """Hold each push for 15 steps, and return the car's last position and speed."""
    environment.reset(seed=0)
    for push in np.repeat(pushes, 15):
        (position, speed), _, arrived, _, _ = environment.step([push])
        if arrived:
            break
    return position, speed / 0.07  # Goals are compared by distance, so give the axes like sizes.
