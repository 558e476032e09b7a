"""Exact nearest neighbours among points that keep arriving: a k-d tree that splits full leaves."""

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner
from autotelic.rows import Rows

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]

_LEAF = 16
# The columns of the node table. A leaf has no children, and lists its rows from _ROWS on.
_AXIS, _LOW, _SIZE, _ROWS = range(4)


class Index:
    """Answers depend on the points alone: of equally near rows, the earliest wins."""

    def __init__(self) -> None:
        self._points = Rows()
        self._nodes = np.zeros((1, _ROWS + _LEAF), np.int64)
        self._cuts = np.zeros(1)
        self._used = 1

    def add(self, points: NDArray[np.floating]) -> None:
        """Append finite `points`, shape (n, d), as the next rows."""
        first = len(self._points)
        self._points.extend(points.astype(float))
        while first < len(self._points):
            if self._used + 2 > len(self._nodes):
                more = len(self._nodes) + 2
                self._nodes = np.pad(self._nodes, ((0, more), (0, 0)))
                self._cuts = np.pad(self._cuts, (0, more))
            tree = self._nodes, self._cuts, self._points.array
            first, self._used = _insert(*tree, first, self._used)

    def nearest(self, goals: Floats) -> Integers:
        """Return the row nearest to each of `goals`, shape (n, d)."""
        return _nearest(self._nodes, self._cuts, self._points.array, goals)


@inner
def _distance(points: Floats, row: int, goal: Floats) -> float:
    total = 0.0
    for axis in range(len(goal)):
        total += (points[row, axis] - goal[axis]) ** 2
    return total


@compiled
def _insert(
    nodes: Integers, cuts: Floats, points: Floats, first: int, used: int
) -> tuple[int, int]:
    """Insert rows from `first` on while there is room. Returns the next row, and the nodes used."""
    for row in range(first, len(points)):
        if used + 2 > len(nodes):
            return row, used
        node = 0
        while nodes[node, _LOW]:
            node = nodes[node, _LOW] + (points[row, nodes[node, _AXIS]] > cuts[node])
        # A repeat could never win, and a leaf full of them could not be split.
        repeat = False
        for i in range(nodes[node, _SIZE]):
            repeat |= _distance(points, nodes[node, _ROWS + i], points[row]) == 0
        if not repeat:
            _append(nodes, node, row)
            if nodes[node, _SIZE] == _LEAF:
                _split(nodes, cuts, points, node, used)
                used += 2
    return len(points), used


@inner
def _append(nodes: Integers, node: int, row: int) -> None:
    nodes[node, _ROWS + nodes[node, _SIZE]] = row
    nodes[node, _SIZE] += 1


@inner
def _split(nodes: Integers, cuts: Floats, points: Floats, node: int, low: int) -> None:
    """Cut a leaf across the middle of its widest axis."""
    widest = 0.0
    for axis in range(points.shape[1]):
        least, most = np.inf, -np.inf
        for row in nodes[node, _ROWS:]:
            least, most = min(least, points[row, axis]), max(most, points[row, axis])
        if most - least > widest:
            widest, middle = most - least, (least + most) / 2
            nodes[node, _AXIS], cuts[node] = axis, middle if middle < most else least
    nodes[node, _LOW] = low
    for row in nodes[node, _ROWS:]:
        _append(nodes, low + (points[row, nodes[node, _AXIS]] > cuts[node]), row)


@compiled
def _nearest(nodes: Integers, cuts: Floats, points: Floats, goals: Floats) -> Integers:
    found = np.empty(len(goals), np.int64)
    for n, goal in enumerate(goals):
        best, found[n] = np.inf, -1
        waiting = [(0, 0.0)]
        while waiting:
            node, bound = waiting.pop()
            if bound > best:
                continue
            while nodes[node, _LOW]:
                gap = goal[nodes[node, _AXIS]] - cuts[node]
                waiting.append((nodes[node, _LOW] + (gap <= 0), max(bound, gap * gap)))
                node = nodes[node, _LOW] + (gap > 0)
            for i in range(nodes[node, _SIZE]):
                row = nodes[node, _ROWS + i]
                distance = _distance(points, row, goal)
                if distance < best or (distance == best and row < found[n]):
                    best, found[n] = distance, row
    return found
