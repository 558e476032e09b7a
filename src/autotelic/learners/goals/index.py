"""Nearest neighbours among points that keep arriving: a k-d tree that splits its full leaves."""

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled, inner, summing
from autotelic.rows import grown

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Tree = tuple[Integers, Floats, Floats, Floats, Integers]
"""Nodes, their cuts, the box around each one's points, every row's point, and the counters."""

_LEAF = 16
# The columns of a node. A leaf has no low child, and lists its rows from _ROWS on.
_AXIS, _LOW, _SIZE, _ROWS = range(4)
# The counters.
_COUNT, _STORED, _USED, _DEPTH, _MOST_LEAVES = range(5)


class Index:
    """Answers depend on the points alone: of equally near rows, the earliest comes first.

    A row that repeats an earlier one, or is not finite, is never an answer. A search is exact
    unless it would look into more than `most_leaves` leaves, which bounds its cost in many
    dimensions.
    """

    def __init__(self, dimensions: int, most_leaves: int = 2**62) -> None:
        self._counters = np.array([0, 0, 1, 0, most_leaves])
        nodes, boxes = np.zeros((1, _ROWS + _LEAF), np.int64), np.zeros((1, 2, dimensions))
        self.tree: Tree = nodes, np.zeros(1), boxes, np.zeros((0, dimensions)), self._counters

    def __len__(self) -> int:
        return int(self._counters[_COUNT])

    @property
    def stored(self) -> int:
        """How many rows can be answers."""
        return int(self._counters[_STORED])

    @property
    def points(self) -> Floats:
        """The point of each row."""
        return self.tree[3][: len(self)]

    @property
    def extent(self) -> Floats:
        """The lows and highs of the points, shape (2, d)."""
        return self.tree[2][0]

    def add(self, points: Floats) -> None:
        """Append `points`, shape (n, d), as the next rows."""
        while (done := _insert(self.tree, points)) < len(points):
            points = points[done:]
            nodes, cuts, boxes, stored, counters = self.tree
            if len(self) == len(stored):
                stored = grown(stored, len(points))
            else:
                nodes, cuts, boxes = (grown(array, 2) for array in (nodes, cuts, boxes))
            self.tree = nodes, cuts, boxes, stored, counters

    def nearest(self, goals: Floats) -> Integers:
        """Return the row nearest to each of `goals`, shape (n, d)."""
        return _nearest(self.tree, goals, 1)[:, 0]

    def neighbours(self, goals: Floats, count: int) -> Integers:
        """Return the `count` rows nearest to each goal, in order, or all if there are fewer."""
        return _nearest(self.tree, goals, min(count, self.stored))


@summing
def squared_distance(points: Floats, row: int, goal: Floats) -> float:
    """Return that between one row of `points` and `goal`."""
    total = 0.0
    for axis in range(len(goal)):
        total += (points[row, axis] - goal[axis]) ** 2
    return total


@inner
def span(tree: Tree) -> float:
    """Return the diagonal of the box around all points: the scale of what has been reached."""
    return float(np.sqrt(squared_distance(tree[2][0], 0, tree[2][0, 1])))


@inner
def stored(tree: Tree) -> int:
    """Return how many rows can be answers."""
    return int(tree[4][_STORED])


@compiled
def _insert(tree: Tree, new: Floats) -> int:
    """Insert points while there is room, and return how many that was."""
    nodes, cuts, boxes, points, counters = tree
    for i, point in enumerate(new):
        row = counters[_COUNT]
        if row == len(points) or counters[_USED] + 2 > len(nodes):
            return i
        counters[_COUNT] += 1
        for axis in range(len(point)):
            points[row, axis] = point[axis]
        if squared_distance(points, row, point) != 0:  # It is not finite.
            continue
        node = depth = 0
        while nodes[node, _LOW]:
            _enclose(boxes, node, point, False)
            node, depth = nodes[node, _LOW] + (point[nodes[node, _AXIS]] > cuts[node]), depth + 1
        repeat = False  # A leaf full of repeats could not be split.
        for slot in range(nodes[node, _SIZE]):
            repeat |= squared_distance(points, nodes[node, _ROWS + slot], point) == 0
        if not repeat:
            _append(tree, node, row)
            counters[_STORED] += 1
            if nodes[node, _SIZE] == _LEAF:
                _split(tree, node)
                counters[_DEPTH] = max(counters[_DEPTH], depth + 1)
    return len(new)


@inner
def _enclose(boxes: Floats, node: int, point: Floats, first: bool) -> None:
    for axis, value in enumerate(point):
        boxes[node, 0, axis] = value if first else min(boxes[node, 0, axis], value)
        boxes[node, 1, axis] = value if first else max(boxes[node, 1, axis], value)


@inner
def _append(tree: Tree, node: int, row: int) -> None:
    nodes, _, boxes, points, _ = tree
    _enclose(boxes, node, points[row], nodes[node, _SIZE] == 0)
    nodes[node, _ROWS + nodes[node, _SIZE]] = row
    nodes[node, _SIZE] += 1


@inner
def _split(tree: Tree, node: int) -> None:
    """Cut a leaf across the middle of its widest axis."""
    nodes, cuts, boxes, points, counters = tree
    axis = np.argmax(boxes[node, 1] - boxes[node, 0])
    least, most = boxes[node, 0, axis], boxes[node, 1, axis]
    middle = (least + most) / 2
    nodes[node, _AXIS], cuts[node] = axis, middle if middle < most else least
    nodes[node, _LOW] = counters[_USED]
    counters[_USED] += 2
    for row in nodes[node, _ROWS:]:
        _append(tree, nodes[node, _LOW] + (points[row, axis] > cuts[node]), row)


@inner
def search(tree: Tree, goal: Floats, rows: Integers, squares: Floats, limit: float) -> int:
    """Fill `rows` with the nearest within `limit`, in order, and `squares` with their squared
    distances. Returns how many were found."""
    nodes, cuts, boxes, points, counters = tree
    waiting = np.empty(counters[_DEPTH] + 2, np.int64)
    waiting[0], top, found, leaves = 0, 1, 0, 0
    worst, last = limit * limit, len(rows) - 1
    while top and leaves < counters[_MOST_LEAVES]:
        top -= 1
        node, bound = waiting[top], 0.0
        for axis, value in enumerate(goal):
            bound += max(boxes[node, 0, axis] - value, value - boxes[node, 1, axis], 0.0) ** 2
        if bound > worst * (1 + 1e-12):  # The two sums may round differently.
            continue
        if nodes[node, _LOW]:
            high = goal[nodes[node, _AXIS]] > cuts[node]
            waiting[top], waiting[top + 1] = nodes[node, _LOW] + 1 - high, nodes[node, _LOW] + high
            top += 2
            continue
        leaves += 1
        for slot in range(nodes[node, _SIZE]):
            row = nodes[node, _ROWS + slot]
            square = squared_distance(points, row, goal)
            if square > worst or (square == worst and found > last and row > rows[last]):
                continue
            i = min(found, last)
            while i and (
                squares[i - 1] > square or (squares[i - 1] == square and rows[i - 1] > row)
            ):
                rows[i], squares[i] = rows[i - 1], squares[i - 1]
                i -= 1
            rows[i], squares[i] = row, square
            found = min(found, last) + 1
            if found > last:
                worst = squares[last]
    return found


@compiled
def _nearest(tree: Tree, goals: Floats, count: int) -> Integers:
    found, square = np.zeros((len(goals), count), np.int64), np.empty(count)
    for i, goal in enumerate(goals):
        search(tree, goal, found[i], square, np.inf)
    return found
