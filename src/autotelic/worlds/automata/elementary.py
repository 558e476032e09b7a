"""Wolfram's elementary automata: a ring of cells, each of which sees its two neighbours."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.compiled import compiled
from autotelic.errors import InputError
from autotelic.worlds.automata import bits
from autotelic.worlds.automata.bits import ONE, TOP, ZERO, Words, choose, last_bit, spread
from autotelic.worlds.automata.settings import ElementarySettings
from autotelic.worlds.automata.soup import SoupWorld


def simulate(
    initial: ArrayLike, rule: int, steps: int, *, history: bool = True
) -> NDArray[np.uint8]:
    """Return the space-time diagram of a ring, shape (steps + 1, W); or only its last row."""
    cells = bits.checked(initial, 1, steps)
    if rule not in range(256):
        raise InputError(f"rule must be a whole number from 0 to 255, not {rule!r}")
    rows = _evolve(bits.pack(cells), len(cells), int(rule), int(steps), history)
    return bits.unpack(rows if history else rows[steps % 2], len(cells))


@compiled
def _evolve(first: Words, width: int, rule: int, steps: int, history: bool) -> Words:
    words, end = len(first), last_bit(width)
    rows, ring = (
        np.empty((steps + 1 if history else 2, words), np.uint64),
        np.empty(words + 2, np.uint64),
    )
    for i in range(words):
        rows[0, i] = first[i]
    r0, r1, r2, r3 = spread(rule, 0), spread(rule, 1), spread(rule, 2), spread(rule, 3)
    r4, r5, r6, r7 = spread(rule, 4), spread(rule, 5), spread(rule, 6), spread(rule, 7)
    for step in range(steps):
        old, new = (step, step + 1) if history else (step & 1, ~step & 1)
        for i in range(words):
            ring[i + 1] = rows[old, i]
        # Put each end's neighbour beside it, in a spare word or in the last word's spare bits.
        ring[0], ring[words + 1] = ring[words] << (TOP - end), ring[1]
        if end < TOP:
            ring[words] = (ring[words] & (~ZERO >> (TOP - end))) | (ring[1] << (end + ONE))
        for i in range(words):
            own = ring[i + 1]
            left, right = (own << ONE) | (ring[i] >> TOP), (own >> ONE) | (ring[i + 2] << TOP)
            low = choose(own, choose(right, r0, r1), choose(right, r2, r3))
            high = choose(own, choose(right, r4, r5), choose(right, r6, r7))
            rows[new, i] = choose(left, low, high)
    return rows


class Elementary(SoupWorld):
    """An observation is a square space-time diagram, with time running down."""

    def __init__(self, settings: ElementarySettings | None = None) -> None:
        settings = settings or ElementarySettings()
        super().__init__(settings.size, 8, None if settings.rule == "auto" else settings.rule)

    def observe(self, params: Any) -> NDArray[np.uint8]:
        return simulate(self.soup(params, 1), int(params["rule"]), self.size - 1)

    def film(self, params: Any, frames: int | None = None) -> Iterator[NDArray[np.uint8]]:
        """Yield the diagram as it grows, and then as it scrolls."""
        rows = simulate(self.soup(params, 1), int(params["rule"]), (frames or self.size) - 1)
        for stop in range(1, len(rows) + 1):
            shown = 255 * rows[max(0, stop - self.size) : stop]
            yield np.pad(shown, ((0, self.size - len(shown)), (0, 0)))
