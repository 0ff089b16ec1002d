"""The base class of clusterers whose model is a set of centres."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from sizeup.cluster.assignment import assign_to_centres
from sizeup.learners.base import resolve_random_state, validate_arrays
from sizeup.utils.argument_types import FrameLike, RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray, compute_scale_factors


class CentroidClusterer(ClusterMixin, BaseEstimator):
    """Assigns each row to the nearest centre of `_compute_centres`, by Euclidean distance."""

    random_state: RandomStateLike

    def fit(self, X: FrameLike, y: object = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        rows = validate_arrays(self, X)
        self.scale_factor_ = float(compute_scale_factors(rows).max())
        scaled = rows / self.scale_factor_
        centres = self._compute_centres(scaled, resolve_random_state(self.random_state))
        labels = assign_to_centres(scaled, centres)
        used_labels, self.labels_ = np.unique(labels, return_inverse=True)
        self.cluster_centers_ = centres[used_labels] * self.scale_factor_
        self.n_clusters_ = len(used_labels)
        return self

    def predict(self, X: FrameLike) -> IntArray:
        """Return the index of each row's nearest centre."""
        check_is_fitted(self)
        rows = validate_arrays(self, X, reset=False)
        scaled = (rows / self.scale_factor_).clip(-1e100, 1e100)
        return assign_to_centres(scaled, self.cluster_centers_ / self.scale_factor_)

    def _compute_centres(self, X: FloatArray, rng: np.random.RandomState) -> FloatArray:
        raise NotImplementedError
