"""The base class of clusterers that select their cluster count, and the wrapper `OnSample`."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone
from sklearn.utils.validation import check_is_fitted

from sizeup.cluster.assignment import find_nearest_rows
from sizeup.cluster.validation import check_cluster_count, validate_rows
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray, IntArray, sample_row_indices
from sizeup.utils.entry_points import entry_point
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count

DEFAULT_MAX_CLUSTERS = 20


class AutoKClusterer(ClusterMixin, BaseEstimator):
    """Sets `n_clusters_`, and consecutive `labels_` from 0, by calling `_compute_labels`."""

    def fit(self, X: FrameLike, y: object = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        X = validate_rows(self, X)
        check_cluster_count(getattr(self, "n_clusters", None), len(X))
        check_count("max_clusters", getattr(self, "max_clusters", 2), 2)
        used_labels, self.labels_ = np.unique(self._compute_labels(X), return_inverse=True)
        self.n_clusters_ = len(used_labels)
        return self

    def _compute_labels(self, X: FloatArray) -> IntArray:
        raise NotImplementedError


class OnSample(ClusterMixin, BaseEstimator):
    """A clusterer fitted to a random sample. Other rows get the label of the nearest sampled row.

    Parameters
    ----------
    clusterer : estimator
        Takes a numeric array, and sets `labels_`.
    max_rows : int, default=5000
        The size of the sample.
    n_jobs : int, default=None
        The number of threads for assigning rows. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    clusterer_ : estimator
        The fitted clone of `clusterer`.
    sample_ : ndarray
        The sampled rows.
    labels_ : ndarray
        The cluster of each training row, sampled or not.
    """

    def __init__(
        self, clusterer: BaseEstimator, max_rows: int = 5000, *, n_jobs: int | None = None
    ) -> None:
        self.clusterer = clusterer
        self.max_rows = max_rows
        self.n_jobs = n_jobs

    @entry_point
    def fit(self, X: FrameLike, y: object = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        check_count("max_rows", self.max_rows, 2)
        X = validate_rows(self, X)
        self.sample_ = X[sample_row_indices(len(X), self.max_rows)]
        self.clusterer_ = clone(self.clusterer).fit(self.sample_)
        self.labels_ = self.clusterer_.labels_ if len(X) <= self.max_rows else self.assign_rows(X)
        return self

    @entry_point
    def predict(self, X: FrameLike) -> IntArray:
        """Return the cluster of the nearest sampled row, for each row of `X`."""
        check_is_fitted(self)
        return self.assign_rows(validate_rows(self, X, reset=False))

    def assign_rows(self, X: FloatArray) -> IntArray:
        """Return the result of `predict` for an array that is already validated."""
        neighbours = find_nearest_rows(self.sample_, X, resolve_thread_count(self.n_jobs))
        return self.clusterer_.labels_[neighbours]
