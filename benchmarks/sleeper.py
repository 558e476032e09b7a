"""A world that waits in place of computing, so that many shards fit on a small machine."""

import time

import autotelic

SECONDS = 0.5


@autotelic.world(bounds=[(0, 1), (0, 1)])
def sleeper(params):
    time.sleep(SECONDS)
    return params
