"""Choosing among several candidates for an experiment, by a model of what has paid off so far."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from autotelic.learners.goals.experience import Experience
from autotelic.rows import Rows

_LEAST_ROWS, _MOST_ROWS, _NEIGHBOURS = 200, 6000, 2
_PLENTY = 0.8  # Rarity past this quantile of its niche adds nothing: a freak is one find.


class Screen:
    """Boosted trees predict, from a world's preview of an experiment, how rare its outcome will be,
    times the worth of its niche. No candidate is run but the one that is chosen.

    The model is a function of the history: it is fitted again as that grows, and never saved.
    """

    def __init__(self, experience: Experience, preview: Callable[[Any], Sequence[float]]) -> None:
        self._experience, self._preview = experience, preview
        self._previews = Rows()
        self._model: Any = None
        self._basis = (0, 0)

    @property
    def ready(self) -> bool:
        """Whether there is enough history to go by."""
        return len(self._experience.params) >= _LEAST_ROWS

    def choose(self, candidates: NDArray[Any]) -> NDArray[Any]:
        """Return the most promising in each row of `candidates`, shape (n, rivals).

        Only those whose preview starts as the first's does compete, so no kind takes over.
        """
        previews = np.array([[self._preview(one) for one in row] for row in candidates])
        promise = self._fitted().predict(previews.reshape(candidates.size, -1))
        promise = np.where(
            previews[..., 0] == previews[:, :1, 0], promise.reshape(candidates.shape), -np.inf
        )
        return candidates[np.arange(len(candidates)), promise.argmax(axis=1)]

    def _fitted(self) -> Any:
        from scipy.spatial import KDTree
        from sklearn.ensemble import HistGradientBoostingRegressor
        from threadpoolctl import threadpool_limits

        experience = self._experience
        step = 100 * 2 ** (len(experience.params) // 8000).bit_length()
        known = len(experience.params) // step * step
        if self._basis != (experience.moved, known):
            self._basis = experience.moved, known
            for params in experience.params.array[len(self._previews) : known]:
                self._previews.extend(np.array([self._preview(params)]))
            newest = slice(max(0, known - _MOST_ROWS), known)
            codes = experience.outcomes.points[:known]
            rarity = KDTree(codes).query(codes[newest], _NEIGHBOURS + 1)[0].sum(axis=1)
            niches, value = experience.niches(0)[newest], np.zeros(len(rarity))
            for niche in np.unique(niches):
                own = rarity[niches == niche]
                plenty = np.quantile(own, _PLENTY) or 1
                value[niches == niche] = (
                    experience.kinds[niche].worth * np.minimum(1, own / plenty) ** 2
                )
            self._model = HistGradientBoostingRegressor(
                max_iter=60, learning_rate=0.15, early_stopping=False
            )
            with threadpool_limits(1, "openmp"):
                self._model.fit(self._previews.array[newest], value)
        return self._model
