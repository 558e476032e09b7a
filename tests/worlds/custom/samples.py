"""Users' functions, good and bad."""

import os
import re
import time

import numpy as np

import autotelic

SQUARE = [(0, 1), (0, 1)]


@autotelic.world(SQUARE)
def vector(params):
    return np.nan * params if params[0] > 0.9 else params**2 + 0.01 * np.random.randn(2)


@autotelic.world({"radius": (1, 8), "light": (0, 300)})
def picture(params, rng):
    if params[1] > 270:
        raise OverflowError("too bright")
    y, x = np.mgrid[-10:10, -12:12]
    return params[1] * (np.hypot(y, x) < params[0])[..., None] * rng.random(3)


@autotelic.world(SQUARE, (0, 1))
def unruly(params):
    print("chatter")
    if params[0] < 0.1:
        raise ValueError("too low")
    if params[0] < 0.15:
        time.sleep(1000)
    if params[0] < 0.22:
        os._exit(1)
    return [np.inf, 0] if params[0] < 0.3 else params


@autotelic.world([(-1, 1)] * 3000)
def wide(params):
    return params.reshape(2, -1).mean(axis=1)


@autotelic.world(SQUARE)
def scalar(params):
    return params.sum()


@autotelic.world(SQUARE)
def broken(params):
    return params[0] + undefined  # noqa: F821


@autotelic.world(SQUARE)
def cube(params):
    return np.zeros((5, 5, 5))


@autotelic.world(SQUARE)
def silent(params):
    pass


@autotelic.world(SQUARE)
def shifting(params):
    return np.zeros(2 + (params[0] > 0.8))


@autotelic.world(SQUARE)
def stuck(params):
    return re.match("(a*)*b", "a" * 99)


def bare(params):
    return params
