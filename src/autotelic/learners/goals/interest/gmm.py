"""Progress from a Gaussian mixture over the newest (time, choice, competence)."""

import warnings
from typing import Any

import numpy as np

from autotelic.learners.goals.index import Floats, Index
from autotelic.learners.goals.interest.base import Interest, competence
from autotelic.seeds import Stream, generator


class Gmm(Interest):
    """Gaussians in which competence rises with time weigh most. Draws are for the near future."""

    def begin(self) -> None:
        self._settings = settings = self.settings.gmm
        rng = generator(self.seed, Stream.MIXTURE, 0)
        choices = rng.uniform(self.box[0], self.box[1], (settings.window, self.box.shape[1]))
        self._rows = np.column_stack([choices, rng.random(settings.window)])
        self._count, self._fitted = 0, -1

    def update(self, chosen: Floats, reached: Floats, errors: Floats) -> None:
        rows = np.column_stack([chosen, competence(errors, self.settings.competence, 1)])
        rows = rows[~np.isnan(errors)]
        self._count += len(rows)
        kept = self._settings.window + self._count % self._settings.every
        self._rows = np.concatenate([self._rows, rows])[-kept:]

    def choose(self, known: Index, first: int, count: int) -> Floats:
        if self._fitted != self._count // self._settings.every:
            self._fitted = self._count // self._settings.every
            self._fit(self._rows[: self._settings.window])
        points = np.empty((count, self.box.shape[1]))
        for i in range(count):
            rng = generator(self.seed, Stream.CHOICE, first + i)
            which = rng.choice(len(self._weights), p=self._weights)
            points[i] = self._means[which] + self._roots[which] @ rng.normal(size=points.shape[1])
        return np.clip(points, *self.box)

    def _fit(self, rows: Floats) -> None:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        data = np.column_stack([np.arange(len(rows)), rows])
        centre, scale = data.mean(axis=0), np.maximum(data.std(axis=0), 1e-12)
        seed = int(generator(self.seed, Stream.MIXTURE, 1 + self._fitted).integers(2**32))
        mixture: Any = GaussianMixture(
            self._settings.components, reg_covar=1e-3, init_params="k-means++", random_state=seed
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            mixture.fit((data - centre) / scale)
        means, covariances = mixture.means_, mixture.covariances_
        # Condition each Gaussian on a standardised time of 1, and drop the competence.
        variance, lead = covariances[:, 0, 0], 1 - means[:, 0]
        slopes = covariances[:, 1:-1, 0] / variance[:, None]
        spread = covariances[:, 1:-1, 1:-1] - slopes[:, :, None] * covariances[:, None, 0, 1:-1]
        logs = covariances[:, 0, -1] - lead**2 / (2 * variance) - np.log(variance) / 2
        weights = np.exp(logs - logs.max())
        self._weights = weights / weights.sum()
        self._means = centre[1:-1] + scale[1:-1] * (means[:, 1:-1] + slopes * lead[:, None])
        self._roots = scale[1:-1, None] * np.linalg.cholesky(spread)
