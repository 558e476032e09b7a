"""Gray-Scott reaction-diffusion: autotelic run world=examples/gray_scott.py:gray_scott"""

import numpy as np

import autotelic

SIZE = 64


def laplacian(field):
    neighbours = sum(np.roll(field, step, axis) for step in (1, -1) for axis in (0, 1))
    return neighbours - 4 * field


@autotelic.world(bounds={"feed": (0.01, 0.08), "kill": (0.04, 0.07)}, outcome_bounds=(0, 0.5))
def gray_scott(params, rng):
    """Drop one chemical into a dish of the other, and return the picture that they make."""
    feed, kill = params.tolist()
    u, v = np.ones((SIZE, SIZE), "f4"), np.zeros((SIZE, SIZE), "f4")
    v[24:40, 24:40] = rng.uniform(0.2, 0.6, (16, 16))
    for _ in range(1500):
        reaction = u * v * v
        u += 0.16 * laplacian(u) - reaction + feed * (1 - u)
        v += 0.08 * laplacian(v) + reaction - (feed + kill) * v
        v[v < 1e-9] = 0  # Subnormal numbers are slow.
    return v
