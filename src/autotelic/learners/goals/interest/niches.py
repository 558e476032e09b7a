"""Aiming again at rare outcomes, with a set share of the attention for each kind of outcome."""

from collections import defaultdict

import numpy as np

from autotelic.compiled import compiled
from autotelic.learners.goals.index import Floats, Index, Integers, Tree, search
from autotelic.learners.goals.interest.base import Interest
from autotelic.seeds import Stream, generator

_NEIGHBOURS = 5


class Niches(Interest):
    """Picks a niche, then a few of its rows, and aims at the one furthest from its neighbours.

    In some niches the few are of one family, and every family is as likely as any other. That
    keeps one prolific ancestor from crowding out the rest. A row counts for less with each child.
    """

    def begin(self) -> None:
        self._rows: dict[int, list[int]] = defaultdict(list)
        self._families: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        self._ancestors: list[int] = []
        self._children: list[int] = []

    def update(self, chosen: Floats, reached: Floats, errors: Floats) -> None:
        start = len(self._ancestors)
        niches, parents = self.experience.niches(start), self.experience.parents.array[start:]
        for row, (niche, parent) in enumerate(
            zip(niches.tolist(), parents.tolist(), strict=True), start
        ):
            self._ancestors.append(row if parent < 0 else self._ancestors[parent])
            self._children.append(0)
            if parent >= 0:
                self._children[parent] += 1
            if not np.isnan(reached[row - start, 0]):
                self._rows[niche].append(row)
                self._families[niche][self._ancestors[row]].append(row)

    def choose(self, known: Index, first: int, count: int) -> Floats:
        niches = sorted(self._rows)
        shares = np.array([self.experience.kinds[niche].share for niche in niches]) + 1e-9
        families = {niche: list(self._families[niche].values()) for niche in niches}
        picked = []
        for row in range(first, first + count):
            rng = generator(self.seed, Stream.CHOICE, row)
            niche = rng.choice(niches, p=shares / shares.sum())
            pool = self._rows[niche]
            if rng.random() < self.experience.kinds[niche].family:
                pool = families[niche][rng.integers(len(families[niche]))]
            rivals = [pool[i] for i in rng.integers(len(pool), size=self.settings.niches.rivals)]
            worn = 1 + self.settings.niches.wear * np.array([self._children[r] for r in rivals])
            picked.append(rivals[np.argmax(_sparsity(known.tree, np.array(rivals)) / worn)])
        return known.points[picked]


@compiled
def _sparsity(known: Tree, rivals: Integers) -> Floats:
    rows, squares = np.empty(_NEIGHBOURS + 1, np.int64), np.empty(_NEIGHBOURS + 1)
    sparsity = np.empty(len(rivals))
    for i, rival in enumerate(rivals):
        sparsity[i] = np.sqrt(
            squares[: search(known, known[3][rival], rows, squares, np.inf)]
        ).mean()
    return sparsity
