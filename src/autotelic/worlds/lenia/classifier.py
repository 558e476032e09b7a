"""Dead, animal or non-animal (Reinke et al. 2020).

Cells of at least 0.1 within R of each other form a group. An animal is a group that does not close
on itself around the torus, and holds 80% of the mass in each of the last two frames. Linking works
on horizontal runs of cells, of which a frame has far fewer than it has cells.
"""

import math

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner

CLASSES = ("dead", "animal", "non-animal")
DEAD, ANIMAL, NON_ANIMAL = range(3)
_ALIVE = np.float32(0.1)
_SHARE = 0.8

Integers = NDArray[np.int64]


def classify(last: NDArray[np.float32], previous: NDArray[np.float32], R: float) -> int:
    """Return the index in `CLASSES` of a pattern with these last two frames."""
    if last.max() == 0 or last.min() == 1:
        return DEAD
    starts, runs = _find_runs(last)
    groups = _finite_groups(starts, runs, last.shape[1], float(R))
    if groups.max(initial=-1) >= 0 and all(
        _heaviest(frame, starts, runs, groups) >= _SHARE * frame.sum() for frame in (last, previous)
    ):
        return ANIMAL
    return NON_ANIMAL


@compiled
def _find_runs(frame: NDArray[np.float32]) -> tuple[Integers, Integers]:
    """Return where each row's runs start, and each run's first column and the one past its end."""
    height, width = frame.shape
    starts = np.zeros(height + 1, np.int64)
    edges = np.empty(height * (width + 1) + 2, np.int64)
    count = 0
    for y in range(height):
        inside = False
        for x in range(width):
            alive = frame[y, x] >= _ALIVE
            edges[count] = x
            count += alive != inside
            inside = alive
        edges[count] = width
        count += inside
        starts[y + 1] = count // 2
    return starts, edges[:count].reshape(count // 2, 2)


@inner
def _root(parents: Integers, run: int) -> int:
    while parents[run] != run:
        parents[run] = parents[parents[run]]
        run = parents[run]
    return run


@compiled
def _finite_groups(starts: Integers, runs: Integers, width: int, R: float) -> Integers:
    """Return each run's group on the torus, or -1 if that group is infinite."""
    height, count = len(starts) - 1, len(runs)
    parents, groups = np.arange(count), count
    flat = parents
    looped = np.zeros(count, np.bool_)
    for crossing in (False, True):  # First the links within the grid, then those over an edge.
        if crossing:
            flat = np.array([_root(parents, run) for run in range(count)], np.int64)
        for dy in range(min(int(R), height) + 1):
            if groups == 1 and (not crossing or looped.any()):
                break
            reach = int(math.sqrt(R * R - dy * dy))
            for y in range(height):
                other = (y + dy) % height
                for shift in (-width, 0, width):
                    if (shift != 0 or y + dy >= height) != crossing:
                        continue
                    first, end = starts[other], starts[other + 1]
                    for a in range(starts[y], starts[y + 1]):
                        low, high = runs[a, 0] - reach - shift, runs[a, 1] + reach - shift
                        if high <= 0 or low >= width:
                            continue
                        while first < end and runs[first, 1] <= low:
                            first += 1
                        for b in range(first, end):
                            if runs[b, 0] >= high:
                                break
                            if crossing and flat[a] == flat[b]:
                                looped[a] = True
                            if parents[a] != parents[b]:
                                root_a, root_b = _root(parents, a), _root(parents, b)
                                parents[max(root_a, root_b)] = min(root_a, root_b)
                                groups -= root_a != root_b
    infinite = np.zeros(count, np.bool_)
    for run in range(count):
        parents[run] = _root(parents, run)
        infinite[parents[run]] |= looped[run]
    for run in range(count):
        if infinite[parents[run]]:
            parents[run] = -1
    return parents


@compiled
def _heaviest(
    frame: NDArray[np.float32], starts: Integers, runs: Integers, groups: Integers
) -> float:
    """Return the most mass that `frame` has on the cells of one finite group."""
    masses = np.zeros(len(runs))
    for y in range(len(frame)):
        for run in range(starts[y], starts[y + 1]):
            if groups[run] >= 0:
                masses[groups[run]] += frame[y, runs[run, 0] : runs[run, 1]].sum()
    return float(masses.max())
