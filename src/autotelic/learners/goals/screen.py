"""Choosing among several candidates for an experiment, by a model of what has paid off so far."""

import pickle

import numpy as np

from autotelic.learners.goals.experience import Experience

_LEAST_ROWS, _MOST_ROWS, _NEIGHBOURS = 200, 6000, 2
_PLENTY = 0.8  # Rarity past this quantile of its niche adds nothing: a freak is one find.


class Screen:
    """Boosted trees predict, from a world's preview of an experiment, how rare its outcome will be,
    times the worth of its niche. No candidate is run but the one that is chosen.

    The model is a function of the history: it is fitted again as that grows, and never saved.
    """

    def __init__(self, experience: Experience) -> None:
        self._experience, self._basis = experience, (0, 0)
        self._judge: bytes | None = None

    def judge(self) -> bytes | None:
        """Return the model, pickled for a `Breeder`; or None, with too little history to go by."""
        rows = len(self._experience.params)
        step = 100 * 2 ** (rows // 8000).bit_length()
        basis = self._experience.moved, rows // step * step
        if rows >= _LEAST_ROWS and basis != self._basis:
            self._basis, self._judge = basis, pickle.dumps(self._fitted(basis[1]))
        return self._judge

    def _fitted(self, known: int) -> object:
        from scipy.spatial import KDTree
        from sklearn.ensemble import HistGradientBoostingRegressor
        from threadpoolctl import threadpool_limits

        experience, newest = self._experience, slice(max(0, known - _MOST_ROWS), known)
        codes = experience.outcomes.points[:known]
        rarity = KDTree(codes).query(codes[newest], _NEIGHBOURS + 1)[0].sum(axis=1)
        niches, value = experience.niches(0)[newest], np.zeros(len(rarity))
        for niche in np.unique(niches):
            own = rarity[niches == niche]
            plenty = np.quantile(own, _PLENTY) or 1
            worth = experience.kinds[niche].worth
            value[niches == niche] = worth * np.minimum(1, own / plenty) ** 2
        previews = np.frombuffer(b"".join(experience.params.array["preview"][newest]))
        model = HistGradientBoostingRegressor(max_iter=60, learning_rate=0.15, early_stopping=False)
        with threadpool_limits(1, "openmp"):
            return model.fit(previews.reshape(len(value), -1), value)
