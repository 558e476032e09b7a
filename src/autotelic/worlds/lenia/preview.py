"""What can be said of an experiment without running it: its rule, and a glance at its start."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.compiled import compiled
from autotelic.worlds.lenia import cppn, starts

_SIDE = 32
_SHAPE = 9


def preview(params: NDArray[Any]) -> NDArray[np.float64]:
    """Return, for each row, the kind of experiment, the rule, and the shapes that may live."""
    R, m, s, rings, start = (params[name] for name in ("R", "m", "s", "rings", "start"))
    b, drawn = params["b"], start == starts.CPPN
    outward = (b * np.arange(b.shape[1])).sum(axis=1) / (b.sum(axis=1) + 1e-30)
    rule = R, params["T"], m, s, s / (m + 1e-3), m + s, rings, outward
    shapes, cells = np.zeros((len(params), 3 * _SHAPE)), np.zeros(len(params))
    if drawn.any():
        shapes[drawn] = _shapes(cppn.render(params["cppn"][drawn], _SIDE), m[drawn], s[drawn])
    if not drawn.all():
        cells += params["patch"]["noise"].sum(axis=1) + params["body"].sum((1, 2), np.uint32)
    amount = cells / 255 / (m + 1e-3)
    small = params["patch"]["width"] / R, amount, amount / R**2
    kind = np.where(start == starts.PATCH, rings, -start)
    return np.column_stack([kind, *rule, b[:, 0] / (b.max(axis=1) + 1e-30), *small, shapes])


@compiled
def _shapes(
    states: NDArray[np.float32], m: NDArray[np.float64], s: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Describe the cells above the band of growth's lower edge, its middle and its upper edge."""
    found, last = np.zeros((len(states), 3, _SHAPE)), _SIDE - 1
    # With the last row and column again before the first, no loop need wrap, and all vectorise.
    on = np.empty((_SIDE + 1, _SIDE + 1), np.int32)
    rows, columns = np.empty(_SIDE, np.int32), np.empty(_SIDE, np.int32)
    for i in range(len(states)):
        for level in range(3):
            least = m[i] + 1.18 * s[i] * (level - 1)
            for y in range(_SIDE + 1):
                line = np.uint64((y + last) % _SIDE)
                on[y, 0] = states[i, line, last] > least
                for x in range(_SIDE):
                    on[y, x + 1] = states[i, line, x] > least
            edges, around, spread = 0, on[0, 0] * on[1, 1], 0
            columns[:] = 0
            for y in range(_SIDE):
                row = 0
                for x in range(_SIDE):
                    cell = on[y + 1, x + 1]
                    row, columns[x] = row + cell, columns[x] + cell
                    edges += (cell ^ on[y, x + 1]) + (cell ^ on[y + 1, x])
                rows[y] = row
            for j in range(_SIDE):
                if j:
                    around += on[0, j + 1] * on[1, j + 1] + on[j + 1, 0] * on[j + 1, 1]
                spread += (rows[j] + columns[j]) * (j - _SIDE // 2) ** 2
            area, tall, wide = rows.sum(), np.count_nonzero(rows), np.count_nonzero(columns)
            shape = found[i, level]
            shape[:3] = area, edges, around
            shape[3:5] = spread / (area + 1), edges * edges / (area + 1)
            shape[5:7] = max(tall, wide), min(tall, wide)
            shape[7:] = max(rows.min(), columns.min()), max(rows.max(), columns.max())
    return found.reshape(len(states), 3 * _SHAPE)
