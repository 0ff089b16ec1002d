"""Clusters as Gaussians with diagonal covariances, on columns of unit range."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from sizeup import _core
from sizeup.utils.arrays import FloatArray, IntArray


def fit_random_kmeans(
    X: FloatArray, cluster_count: int, start_count: int, rng: np.random.RandomState
) -> IntArray:
    """Return consecutive labels from the best of `start_count` runs initialised at random rows."""
    centre_count = min(cluster_count, len(X))
    initial_centres = [
        X[rng.choice(len(X), centre_count, replace=False)] for _ in range(start_count)
    ]
    labels = _core.fit_kmeans(X, np.ones(len(X)), initial_centres, 500, 0.0, 1)[1]
    _, consecutive_labels = np.unique(labels, return_inverse=True)
    return consecutive_labels.astype(np.int64)


@dataclass(frozen=True, eq=False)
class Gaussians:
    """A mixture with a weight, a row of means and a row of variances for each cluster."""

    weights: FloatArray
    means: FloatArray
    variances: FloatArray
    iteration_count: int = 0

    @classmethod
    def fit(
        cls, X: FloatArray, labels: IntArray, max_iterations: int, tolerance: float = 0
    ) -> Gaussians:
        """Fit by EM from hard labels. A cluster constant in a column gets the column's variance."""
        column_variances = X.var(axis=0)
        fallback_variances = np.where(column_variances > 1e-12, column_variances, 1.0)
        return cls(
            *_core.fit_gaussian_mixture(X, labels, fallback_variances, max_iterations, tolerance)
        )

    def compute_log_joint(self, X: FloatArray) -> FloatArray:
        """Return the logarithm of each cluster's weight times its density, at each row."""
        squared_distances = np.hstack(
            [
                cdist(X, [mean], "sqeuclidean", w=1 / variances)
                for mean, variances in zip(self.means, self.variances, strict=True)
            ]
        )
        log_normalisers = np.log(2 * np.pi * self.variances).sum(axis=1)
        return np.log(self.weights) - (squared_distances + log_normalisers) / 2
