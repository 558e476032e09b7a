"""Conway's Game of Life and its 262,143 siblings, on a torus."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autotelic.compiled import compiled, inner
from autotelic.worlds.automata import bits
from autotelic.worlds.automata.bits import ONE, TOP, ZERO, Words, choose, last_bit, spread
from autotelic.worlds.automata.settings import LifeSettings, parse_rule, rule_name
from autotelic.worlds.automata.soup import SoupWorld


def simulate(initial: ArrayLike, rule: str = "B3/S23", steps: int = 1) -> NDArray[np.uint8]:
    """Return the state, of 0 and 1, after `steps` updates of `initial`, shape (H, W)."""
    cells = bits.checked(initial, 2, steps)
    columns = np.ascontiguousarray(bits.pack(cells).T)
    _evolve(columns, cells.shape[1], parse_rule(rule), int(steps))
    return bits.unpack(np.ascontiguousarray(columns.T), cells.shape[1])


def to_rle(cells: NDArray[Any], rule: str) -> str:
    """Return a whole torus in the run-length format that Golly reads."""
    height, width = cells.shape
    runs = []
    for row in (cells != 0).tolist():
        line = [(len(list(run)), "bo"[on]) for on, run in groupby(row)]
        runs += [f"{n if n > 1 else ''}{tag}" for n, tag in line[: -1 if not row[-1] else None]]
        runs.append("$")
    # Lines may be 70 long, and may not part a count from its tag.
    lines = [""]
    for run in [*runs[:-1], "!"]:
        lines[-1:] = [lines[-1], run] if len(lines[-1]) + len(run) > 70 else [lines[-1] + run]
    return "\n".join([f"x = {width}, y = {height}, rule = {rule}:T{width},{height}", *lines, ""])


@inner
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """Add three bits, 64 times at once: the ones, and the twos."""
    return a ^ b ^ c, choose(a ^ b, a, c)


@inner
def _lookup(mask: int, ones: Any, twos: Any, fours: Any, eights: Any) -> Any:
    """Return the bit of `mask` at each count from 0 to 9."""
    m0, m2 = (
        choose(ones, spread(mask, 0), spread(mask, 1)),
        choose(ones, spread(mask, 2), spread(mask, 3)),
    )
    m4, m6 = (
        choose(ones, spread(mask, 4), spread(mask, 5)),
        choose(ones, spread(mask, 6), spread(mask, 7)),
    )
    below = choose(fours, choose(twos, m0, m2), choose(twos, m4, m6))
    return choose(eights, below, choose(ones, spread(mask, 8), spread(mask, 9)))


@compiled
def _evolve(columns: Words, width: int, rule: int, steps: int) -> None:
    """`columns` has shape (words, H), so that the inner loops run along y with no special case."""
    words, height = columns.shape
    end, birth, survival = last_bit(width), rule & 511, rule >> 9
    ones, twos = np.empty((words, height + 2), np.uint64), np.empty((words, height + 2), np.uint64)
    for _ in range(steps):
        for i in range(words):  # The sum of each cell and the two beside it.
            before, after = (i - 1) % words, (i + 1) % words
            down, up = end if i == 0 else TOP, end if i == words - 1 else TOP
            for y in range(height):
                own = columns[i, y]
                left = (own << ONE) | ((columns[before, y] >> down) & ONE)
                right = (own >> ONE) | ((columns[after, y] & ONE) << up)
                ones[i, y + 1], twos[i, y + 1] = _add(left, own, right)
            ones[i, 0], ones[i, height + 1] = ones[i, height], ones[i, 1]
            twos[i, 0], twos[i, height + 1] = twos[i, height], twos[i, 1]
        for i in range(words):  # The sum of three of those counts the cell itself too.
            real = ~ZERO >> (TOP - end) if i == words - 1 else ~ZERO
            for y in range(height):
                one, carry = _add(ones[i, y], ones[i, y + 1], ones[i, y + 2])
                two, four = _add(twos[i, y], twos[i, y + 1], twos[i, y + 2])
                count = one, two ^ carry, four ^ (two & carry), four & two & carry
                born, kept = _lookup(birth, *count), _lookup(survival << 1, *count)
                columns[i, y] = choose(columns[i, y], born, kept) & real


class Life(SoupWorld):
    """An observation is the last frame."""

    def __init__(self, settings: LifeSettings | None = None) -> None:
        self.settings = settings = settings or LifeSettings()
        super().__init__(
            settings.size, 18, None if settings.rule == "auto" else parse_rule(settings.rule)
        )

    def observe(self, params: Any) -> NDArray[np.uint8]:
        return simulate(self.soup(params, 2), rule_name(params["rule"]), self.settings.frames - 1)

    def film(self, params: Any, frames: int | None = None) -> Iterator[NDArray[np.uint8]]:
        """Yield the frames of one experiment, as observations, and beyond its end if asked."""
        state = self.soup(params, 2).astype(np.uint8)
        for _ in range(frames or self.settings.frames):
            yield 255 * state
            state = simulate(state, rule_name(params["rule"]))
