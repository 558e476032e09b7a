"""What can be said of an experiment without running it: its rule, and a glance at its start."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled
from autotelic.worlds.lenia import cppn, starts

_SIDE = 32
_SHAPE = 9


def preview(params: Any) -> list[float]:
    """Return the kind of experiment, the rule, and the shapes in the start that may live."""
    m, s, heights = float(params["m"]), float(params["s"]), params["b"][: params["rings"]].tolist()
    outward = sum(i * height for i, height in enumerate(heights)) / (sum(heights) or 1)
    rule = [params["R"], params["T"], m, s, s / (m + 1e-3), m + s, len(heights), outward]
    shapes = np.zeros(3 * _SHAPE)
    if params["start"] == starts.CPPN:
        shapes = _shapes(cppn.render(params["cppn"], _SIDE), m, s)
    cells = params["patch"]["noise"] if params["start"] == starts.PATCH else params["body"]
    amount = int(cells.sum()) / 255 / (m + 1e-3)
    small = [params["patch"]["width"] / params["R"], amount, amount / params["R"] ** 2]
    kind = len(heights) if params["start"] == starts.PATCH else -params["start"]
    return [kind, *rule, heights[0] / (max(heights) or 1), *small, *shapes.tolist()]


@compiled
def _shapes(state: NDArray[np.float32], m: float, s: float) -> NDArray[np.float64]:
    """Describe the cells above the band of growth's lower edge, its middle and its upper edge."""
    side, found = len(state), np.zeros((3, _SHAPE))
    for level in range(3):
        least = m + 1.18 * s * (level - 1)
        rows, columns = np.zeros(side), np.zeros(side)
        edges = around = spread = 0.0
        for y in range(side):
            for x in range(side):
                on = state[y, x] > least
                rows[y], columns[x] = rows[y] + on, columns[x] + on
                edges += (on != (state[y - 1, x] > least)) + (on != (state[y, x - 1] > least))
                if on and (y == 0 or x == 0):
                    around += state[-1 if y == 0 else y, -1 if x == 0 else x] > least
                spread += on * ((y - side / 2) ** 2 + (x - side / 2) ** 2)
        area, tall, wide = rows.sum(), np.count_nonzero(rows), np.count_nonzero(columns)
        found[level, :5] = area, edges, around, spread / (area + 1), edges * edges / (area + 1)
        found[level, 5:7] = max(tall, wide), min(tall, wide)
        found[level, 7:] = max(rows.min(), columns.min()), max(rows.max(), columns.max())
    return found.ravel()
