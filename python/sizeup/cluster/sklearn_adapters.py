"""scikit-learn's BIRCH, Gaussian mixtures and HDBSCAN, with parameters selected from the data."""

import numpy as np
from sklearn import cluster, mixture
from sklearn.exceptions import ConvergenceWarning

from sizeup.cluster.assignment import (
    assign_to_centres,
    compute_min_cluster_size,
    merge_small_clusters,
)
from sizeup.cluster.base import DEFAULT_MAX_CLUSTERS, AutoKClusterer
from sizeup.cluster.dendrogram_cuts import cut_dendrogram, select_cut_by_silhouette
from sizeup.cluster.hierarchy import linkage
from sizeup.cluster.kmeans import KMeans
from sizeup.learners.base import resolve_random_state
from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray, sample_row_indices, standardise_columns
from sizeup.utils.parallel import limit_blas_threads
from sizeup.utils.warning_filters import ignore_warnings

_SUBCLUSTER_COUNT = 100
_THRESHOLD_SAMPLE_SIZE = 30 * _SUBCLUSTER_COUNT
_MAX_STALE_STEPS = 3
_SEARCH_SAMPLE_SIZE = 10_000
"""Each component count is evaluated on this many rows, and only the best is fitted to all."""
_MIN_VARIANCE = 1e-3
"""Prevents an unbounded likelihood from a component on each value of a discrete column."""


class Birch(AutoKClusterer):
    """BIRCH (Zhang et al. 1996): one pass builds subclusters, which Ward's method merges.

    Parameters
    ----------
    n_clusters : int, default=None
        If None, the number with the highest silhouette.
    threshold : float, default=None
        The maximum radius of a subcluster. If None, one that gives some hundreds of them.
    max_clusters : int, default=20
        The upper bound on a selected number of clusters.

    Attributes
    ----------
    labels_ : ndarray
        The cluster of each training row.
    n_clusters_ : int
        The number of clusters.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        threshold: float | None = None,
        max_clusters: int = DEFAULT_MAX_CLUSTERS,
    ) -> None:
        self.n_clusters = n_clusters
        self.threshold = threshold
        self.max_clusters = max_clusters

    def _compute_labels(self, X: FloatArray) -> IntArray:
        X = X - X.mean(axis=0)  # BIRCH's sums of squares lose precision with an offset.
        threshold = self.threshold or self._estimate_threshold(X)
        model = cluster.Birch(threshold=threshold, n_clusters=None, compute_labels=False).fit(X)
        centres = model.subcluster_centers_
        subclusters = assign_to_centres(X, centres)
        merges = linkage(centres, "ward")
        if self.n_clusters is not None:
            return cut_dendrogram(merges, min(self.n_clusters, len(centres)))[subclusters]
        max_k = min(self.max_clusters, len(centres))
        cuts = (cut_dendrogram(merges, k)[subclusters] for k in range(2, max_k + 1))
        return select_cut_by_silhouette(X, cuts)

    def _estimate_threshold(self, X: FloatArray) -> float:
        """Compute the root mean square radius of many k-means clusters of a sample."""
        sample = X[sample_row_indices(len(X), _THRESHOLD_SAMPLE_SIZE)]
        k = max(self.n_clusters or 1, min(_SUBCLUSTER_COUNT, len(sample) // 4))
        with ignore_warnings(ConvergenceWarning):
            kmeans = KMeans(min(k, len(sample)), random_state=0, max_iter=10, n_jobs=1).fit(sample)
        radius = float(np.sqrt(kmeans.inertia_ / len(sample)))
        return max(radius, 1e-6 * np.abs(sample).max(), 1e-100)


class Mixture(AutoKClusterer):
    """Gaussians with full covariances, or with diagonal ones if there are too few rows.

    Parameters
    ----------
    n_clusters : int, default=None
        If None, the number, from 2, with the lowest Bayesian information criterion on at most
        10,000 rows.
    max_clusters : int, default=20
        The upper bound on a selected number of clusters.
    random_state : int or RandomState, default=None
        Seeds the runs of k-means that initialise the mixture.

    Attributes
    ----------
    mixture_ : sklearn.mixture.GaussianMixture
        Fitted to the standardised columns.
    labels_ : ndarray
        The cluster of each training row.
    n_clusters_ : int
        The number of clusters.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_clusters: int = DEFAULT_MAX_CLUSTERS,
        random_state: RandomStateLike = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.random_state = random_state

    def _compute_labels(self, X: FloatArray) -> IntArray:
        if len(X) < 4:
            return np.arange(len(X)) % (self.n_clusters or 1)
        X = standardise_columns(X) * np.sqrt(len(X))
        seed = resolve_random_state(self.random_state).randint(2**31)
        # NumPy and SciPy each have a BLAS thread pool, which busy-waits while the other runs.
        with limit_blas_threads(), ignore_warnings(ConvergenceWarning):
            if self.n_clusters:
                self.mixture_ = _fit_mixture(X, self.n_clusters, seed)
            else:
                sample = X[sample_row_indices(len(X), _SEARCH_SAMPLE_SIZE)]
                self.mixture_ = self._select_mixture(sample, seed)
                if len(X) > len(sample):
                    self.mixture_.set_params(warm_start=True).fit(X)
        return self.mixture_.predict(X)

    def _select_mixture(self, X: FloatArray, seed: int) -> mixture.GaussianMixture:
        best_model = _fit_mixture(X, 2, seed)
        best_bic = best_model.bic(X)
        for k in range(3, min(self.max_clusters, len(X) // 4) + 1):
            model = _fit_mixture(X, k, seed)
            bic = model.bic(X)
            if bic < best_bic:
                best_model = model
                best_bic = bic
            elif k >= best_model.n_components + _MAX_STALE_STEPS:
                break
        return best_model


def _fit_mixture(X: FloatArray, k: int, seed: int) -> mixture.GaussianMixture:
    """Fit `k` components, initialised by k-means with its pooled variance."""
    row_count, column_count = X.shape
    kmeans = KMeans(k, n_init=3, random_state=seed, n_jobs=1).fit(X)
    covariance_type = "full" if row_count >= 2 * column_count**2 else "diag"
    precisions = np.full(column_count, 1 / (kmeans.inertia_ / X.size + _MIN_VARIANCE))
    if covariance_type == "full":
        precisions = np.diag(precisions)
    return mixture.GaussianMixture(
        k,
        covariance_type=covariance_type,
        reg_covar=_MIN_VARIANCE,
        means_init=kmeans.cluster_centers_,
        weights_init=(np.bincount(kmeans.labels_, minlength=k) + 1) / (row_count + k),
        precisions_init=[precisions] * k,
        random_state=seed,
    ).fit(X)


class Density(AutoKClusterer):
    """HDBSCAN (Campello et al. 2013), after which each noise row joins its nearest cluster.

    Parameters
    ----------
    min_cluster_size : int, default=None
        If None, 2% of the rows, from 5 up to 20; or 0.5% of the rows if that is more.

    Attributes
    ----------
    noise_ : ndarray of bool
        Whether HDBSCAN labelled each row as noise.
    labels_ : ndarray
        The cluster of each training row.
    n_clusters_ : int
        The number of clusters.
    """

    def __init__(self, min_cluster_size: int | None = None) -> None:
        self.min_cluster_size = min_cluster_size

    def _compute_labels(self, X: FloatArray) -> IntArray:
        min_size = self.min_cluster_size or max(5, compute_min_cluster_size(len(X)))
        labels = np.full(len(X), -1)
        if len(X) >= 2 * min_size:
            model = cluster.HDBSCAN(min_size, min_samples=min(min_size, 10), copy=True)
            labels = model.fit_predict(X)
        self.noise_ = labels < 0
        return merge_small_clusters(X, labels.clip(min=-1))
