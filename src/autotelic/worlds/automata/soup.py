"""What both automata share as worlds: a rule of bits, and a random soup in the middle to start."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.worlds import bands
from autotelic.worlds.world import Schema


class SoupWorld(ABC):
    """Parameters are the `rule`, and the soup's `width`, `density` and `seed`.

    Args:
        bits: How many bits a rule has.
        only: The one rule to keep to, if any.
    """

    def __init__(self, size: int, bits: int, only: int | None) -> None:
        self.size, self._bits, self._only = size, bits, only
        self.schema = Schema(
            params=np.dtype([("rule", "i4"), ("width", "i4"), ("density", "f8"), ("seed", "i8")]),
            outcome=np.dtype(
                [("observation", "u1", (size, size)), ("traits", "f4", (bands.SCALES + 1,))]
            ),
            axes={"observation": ("y", "x"), "traits": ("trait",)},
            torus=True,
        )

    @abstractmethod
    def observe(self, params: Any) -> NDArray[np.uint8]:
        """Return one experiment's picture, of 0 and 1."""

    def sample(self, rng: np.random.Generator, row: int = -1) -> Any:
        """Draw a rule and a density uniformly, and a width uniformly in its logarithm."""
        rule = rng.integers(2**self._bits) if self._only is None else self._only
        soup = round(self.size ** rng.random()), rng.random(), rng.integers(2**63)
        return np.array([(rule, *soup)], self.schema.params)[0]

    def mutate(self, params: Any, outcome: Any, rng: np.random.Generator, scale: float = 1) -> Any:
        """Flip one bit of the rule on average, shift the width and the density, and stir."""
        flips = (rng.random(self._bits) < scale / self._bits) @ 2 ** np.arange(self._bits)
        rule = params["rule"] ^ flips if self._only is None else self._only
        width = np.clip(
            round(params["width"] * rng.lognormal(0, scale / 2) + rng.normal()), 1, self.size
        )
        soup = width, np.clip(rng.normal(params["density"], scale / 10), 0, 1), rng.integers(2**63)
        return np.array([(rule, *soup)], self.schema.params)[0]

    def soup(self, params: Any, axes: int) -> NDArray[np.bool_]:
        """Return the initial state. Its middle cell is always on."""
        width, rng = int(params["width"]), np.random.default_rng(int(params["seed"]))
        cells = rng.random((width,) * axes) < params["density"]
        cells[(width // 2,) * axes] = True
        return np.pad(cells, ((self.size - width) // 2, (self.size - width + 1) // 2))

    def run(self, params: NDArray[Any], first: int | None = None) -> NDArray[Any]:
        """Return the outcome of each row: an `observation` of 0 and 255, and its `traits`."""
        rows = self.schema.require_records(params)
        outcomes = [self._outcome(255 * self.observe(row)) for row in rows]
        return np.array(outcomes, self.schema.outcome)

    def resembling(self, picture: NDArray[np.uint8]) -> NDArray[Any]:
        """Return the outcome, shape (1,), that has this observation."""
        return np.array([self._outcome(picture)], self.schema.outcome)

    def _outcome(self, picture: NDArray[np.uint8]) -> tuple[Any, Any]:
        return picture, [*bands.traits(picture), np.log10(picture.mean() / 255 + 1e-5)]
