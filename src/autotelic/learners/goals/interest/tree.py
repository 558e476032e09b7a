"""The interest tree of SAGG-RIAC: regions that split as they fill, picked by their progress."""

import math
from typing import get_args

import numpy as np

from autotelic.compiled import compiled, inner
from autotelic.dice import Dice, below, roll, uniform, within
from autotelic.learners.goals.index import Floats, Index, Integers
from autotelic.learners.goals.interest.base import Interest, competence
from autotelic.learners.goals.settings import Cut, Progress, Sampling
from autotelic.rows import grown

# The columns of `links`. A leaf has no low child; the high child follows the low one.
_PARENT, _LOW, _DEPTH, _SEEN = range(4)
# The columns of `values`. _BEST is the highest _VALUE in the region or below it.
_CUT, _VOLUME, _PROGRESS, _VALUE, _BEST = range(5)
_RANDOM_CUT, _MEDIAN, _MIDDLE, _DIFFERENCE, _PRODUCT = range(5)
_COVARIANCE, _ENDS, _HALVES = range(3)
_RANDOM, _GREEDY, _EPSILON_GREEDY, _SOFTMAX = range(4)

Regions = tuple[Integers, Floats, Floats, Integers, Floats, Floats]
"""Links, values, boxes and a ring of newest points for each region; each point and competence."""
Growing = tuple[int, int, int, int, bool, bool]
Picking = tuple[int, float, float, bool, bool, bool]


class RegionTree(Interest):
    """Axes take turns with depth. An update or a choice costs no more as the tree grows."""

    def begin(self) -> None:
        tree, axes = self.settings.tree, self.box.shape[1]
        cut, progress = get_args(Cut).index(tree.cut), get_args(Progress).index(tree.progress)
        self._growing = tree.depth, tree.window, cut, progress, tree.volume, tree.multiscale
        sampling = (
            get_args(Sampling).index(tree.sampling),
            float(tree.epsilon),
            float(tree.temperature),
        )
        self._picking = *sampling, tree.relative, tree.volume, tree.multiscale
        links, values = (
            np.array([[-1, 0, 0, 0]]),
            np.array([[0, np.prod(np.ptp(self.box, 0)), 0, 0, 0]]),
        )
        rings = np.zeros((1, tree.leaf), np.int64)
        boxes = self.box[None].copy()
        self._regions: Regions = links, values, boxes, rings, np.zeros((0, axes)), np.zeros(0)
        self._used, self._points = 1, 0
        if tree.relative or not 0 < values[0, _VOLUME] < np.inf:
            values[0, _VOLUME] = 1  # Only ratios matter then, and many axes would overflow.

    def update(self, chosen: Floats, reached: Floats, errors: Floats) -> None:
        scores, done = competence(errors, self.settings.competence, 10), 0
        while True:
            done, self._used, self._points = _add(
                self._regions,
                self._growing,
                chosen,
                scores,
                done,
                self._used,
                self._points,
                self.key,
            )
            if done == len(scores):
                return
            links, values, boxes, rings, points, past = self._regions
            if self._points == len(past):
                points, past = grown(points, len(scores)), grown(past, len(scores))
            else:
                links, values, boxes, rings = (grown(part, 2) for part in self._regions[:4])
            self._regions = links, values, boxes, rings, points, past

    def choose(self, known: Index, first: int, count: int) -> Floats:
        return _choose(self._regions, self._picking, self._used, self.key, first, count)

    def leaves(self) -> tuple[Floats, Floats]:
        """Return the box, shape (n, 2, d), and the progress of each region that has not split."""
        links, values, boxes = (part[: self._used] for part in self._regions[:3])
        return boxes[links[:, _LOW] == 0], values[links[:, _LOW] == 0, _PROGRESS]


@inner
def _progress(scores: Floats, window: int, measure: int) -> float:
    """Measure the newest of `scores`, which are in order of time."""
    scores = scores[-window:]
    count = len(scores)
    if count < 2:
        return 0.0
    if measure == _ENDS:
        return float(abs(scores[-1] - scores[0]) / (count - 1))
    change, half = 0.0, count // 2
    for i, score in enumerate(scores):
        if measure == _COVARIANCE:
            weight = (i - (count - 1) / 2) / (count - 1)
        else:
            weight = -1 / half if i < half else 1 / (count - half)
        change += weight * (score - scores[0])
    return abs(change)


@inner
def _members(regions: Regions, node: int) -> Integers:
    """Return a region's newest points, oldest first."""
    ring, seen = regions[3][node], regions[0][node, _SEEN]
    members = np.empty(min(seen, len(ring)), np.int64)
    at = (seen - len(members)) % len(ring)
    for i in range(len(members)):
        members[i], at = ring[at], at + 1 if at + 1 < len(ring) else 0
    return members


@inner
def _push(regions: Regions, node: int, point: int) -> None:
    links, rings = regions[0], regions[3]
    rings[node, links[node, _SEEN] % rings.shape[1]] = point
    links[node, _SEEN] += 1


@inner
def _rate(regions: Regions, growing: Growing, node: int) -> None:
    """Bring a region's values up to date, after those of its children."""
    links, values, _, _, _, scores = regions
    _, window, _, measure, by_volume, multiscale = growing
    low, value = links[node, _LOW], -1.0
    if multiscale or not low:
        values[node, _PROGRESS] = _progress(scores[_members(regions, node)], window, measure)
        value = values[node, _PROGRESS] * (values[node, _VOLUME] if by_volume else 1)
    values[node, _VALUE] = value
    values[node, _BEST] = max(value, values[low, _BEST], values[low + 1, _BEST]) if low else value


@inner
def _place_cut(
    places: Floats, scores: Floats, middle: float, growing: Growing, dice: Dice
) -> float:
    _, window, cut, measure, _, _ = growing
    ordered = np.sort(places)
    if cut == _RANDOM_CUT:
        return float(ordered[0] + uniform(dice) * (ordered[-1] - ordered[0]))
    if cut == _MEDIAN:
        return float(ordered[len(places) // 2] + ordered[(len(places) - 1) // 2]) / 2
    best, chosen = -1.0, middle
    for i in range(0 if cut == _MIDDLE else len(places) - 1):
        candidate = (ordered[i] + ordered[i + 1]) / 2
        low, high = scores[places <= candidate], scores[places > candidate]
        a, b = _progress(low, window, measure), _progress(high, window, measure)
        fitness = len(low) * len(high) * (abs(a - b) if cut == _DIFFERENCE else a * b)
        if fitness > best:
            best, chosen = fitness, candidate
    return chosen


@inner
def _split(regions: Regions, growing: Growing, node: int, low: int, dice: Dice) -> None:
    links, values, boxes, _, points, scores = regions
    axis, members = links[node, _DEPTH] % points.shape[1], _members(regions, node)
    least, most = boxes[node, 0, axis], boxes[node, 1, axis]
    cut = _place_cut(points[:, axis][members], scores[members], (least + most) / 2, growing, dice)
    cut = min(max(cut, least), most)
    links[node, _LOW], values[node, _CUT] = low, cut
    share = (cut - least) / (most - least) if most > least else 0.5
    for side in range(2):
        links[low + side, _PARENT], links[low + side, _DEPTH] = node, links[node, _DEPTH] + 1
        values[low + side, _VOLUME] = values[node, _VOLUME] * (1 - share if side else share)
        for other in range(points.shape[1]):
            boxes[low + side, 0, other] = boxes[node, 0, other]
            boxes[low + side, 1, other] = boxes[node, 1, other]
        boxes[low + side, 1 - side, axis] = cut
    for member in members:
        _push(regions, low + (points[member, axis] > cut), member)
    for child in range(low, low + 2):
        _rate(regions, growing, child)


@compiled
def _add(
    regions: Regions,
    growing: Growing,
    chosen: Floats,
    new_scores: Floats,
    start: int,
    used: int,
    point: int,
    key: int,
) -> tuple[int, int, int]:
    """Add rows from `start` on while there is room. Returns the next row, region and point."""
    links, values, _, rings, points, scores = regions
    for i in range(start, len(new_scores)):
        if point == len(scores) or used + 2 > len(links):
            return i, used, point
        if np.isnan(new_scores[i]):
            continue
        scores[point] = new_scores[i]
        for axis in range(points.shape[1]):
            points[point, axis] = chosen[i, axis]
        node, may_split = 0, True
        while True:
            full = links[node, _SEEN] >= rings.shape[1] and links[node, _DEPTH] < growing[0]
            if may_split and full and not links[node, _LOW]:
                _split(regions, growing, node, used, roll(key, -used))
                used, may_split = used + 2, False
            _push(regions, node, point)
            if not links[node, _LOW]:
                break
            high = chosen[i, links[node, _DEPTH] % points.shape[1]] > values[node, _CUT]
            node = links[node, _LOW] + high
        while node >= 0:
            _rate(regions, growing, node)
            node = links[node, _PARENT]
        point += 1
    return len(new_scores), used, point


@inner
def _pick(regions: Regions, picking: Picking, used: int, dice: Dice) -> int:
    links, values = regions[0], regions[1]
    sampling, epsilon, temperature, relative, by_volume, _ = picking
    best = values[0, _BEST]
    if sampling == _SOFTMAX and best > 0:
        while True:  # By rejection, so that no weight but the drawn one is ever computed.
            node = below(dice, used)
            lack = (best - values[node, _VALUE]) / (temperature * (best if relative else 1))
            if values[node, _VALUE] >= 0 and uniform(dice) < math.exp(-lack):
                return node
    if sampling == _RANDOM or (sampling != _GREEDY and uniform(dice) < epsilon):
        while not by_volume:
            node = below(dice, used)
            if not links[node, _LOW]:
                return node
        return 0  # Leaves drawn by their volume make a uniform draw from the whole box.
    node = 0
    while values[node, _VALUE] < best:
        node = links[node, _LOW] + (values[links[node, _LOW], _BEST] < best)
    return node


@compiled
def _choose(
    regions: Regions, picking: Picking, used: int, key: int, first: int, count: int
) -> Floats:
    boxes = regions[2]
    points = np.empty((count, boxes.shape[2]))
    for i in range(count):
        dice = roll(key, first + i)
        within(dice, boxes[_pick(regions, picking, used, dice)], points[i])
    return points
