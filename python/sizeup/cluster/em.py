"""A Gaussian mixture whose component count is selected by cross-validation."""

from functools import partial
from typing import Self

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from sizeup.learners.base import resolve_random_state, validate_arrays
from sizeup.learners.gaussians import Gaussians, fit_random_kmeans
from sizeup.utils.argument_types import FrameLike, RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray, UnitRange
from sizeup.utils.parallel import map_in_threads, resolve_thread_count
from sizeup.utils.validation import check_count, check_number, check_optional_count

_FOLD_COUNT = 10
_KMEANS_RUN_COUNT = 10


class EM(ClusterMixin, BaseEstimator):
    """Gaussians with diagonal covariances, as in Weka's EM. It is invariant to the columns' units.

    Parameters
    ----------
    n_clusters : int, default=None
        If None, it increases from 1 while the ten-fold cross-validated likelihood does.
    max_clusters : int, default=30
        The upper bound on a selected number of clusters.
    max_iter : int, default=100
        The maximum number of iterations of one fit.
    tol : float, default=1e-6
        A fit stops when the mean log-likelihood increases by less.
    random_state : int or RandomState, default=None
        Seeds the folds, and the ten runs of k-means that initialise each fit.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    n_clusters_ : int
        The number of components.
    weights_, means_, stds_ : ndarray
        Each component's mixing weight, and its row of means and of standard deviations.
    labels_ : ndarray
        The most probable component of each training row.
    n_iter_ : int
        The number of iterations of the final fit.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        max_clusters: int = 30,
        max_iter: int = 100,
        tol: float = 1e-6,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.max_clusters = max_clusters
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: FrameLike, y: object = None) -> Self:
        """Cluster the rows of `X`. `y` is ignored."""
        check_optional_count("n_clusters", self.n_clusters)
        check_count("max_clusters", self.max_clusters, 1)
        check_count("max_iter", self.max_iter, 1)
        check_number("tol", self.tol, 0)
        rows = validate_arrays(self, X)
        rng = resolve_random_state(self.random_state)
        self.range_ = UnitRange.from_values(rows)
        scaled = self.range_.apply(rows)
        component_count = self.n_clusters or self._select_component_count(scaled, rng)
        mixture = self._fit_mixture(scaled, component_count, rng)
        self.gaussians_ = mixture
        self.n_clusters_ = len(mixture.weights)
        self.weights_ = mixture.weights
        self.means_ = self.range_.invert(mixture.means)
        self.stds_ = self.range_.invert(mixture.means + np.sqrt(mixture.variances)) - self.means_
        self.labels_ = mixture.compute_log_joint(scaled).argmax(axis=1)
        self.n_iter_ = mixture.iteration_count
        return self

    def predict_proba(self, X: FrameLike) -> FloatArray:
        """Return the posterior probability of each component for each row."""
        check_is_fitted(self)
        scaled = self.range_.apply(validate_arrays(self, X, reset=False)).clip(-1e6, 1e6)
        return softmax(self.gaussians_.compute_log_joint(scaled), axis=1)

    def predict(self, X: FrameLike) -> IntArray:
        """Return the most probable component of each row."""
        return self.predict_proba(X).argmax(axis=1)

    def _fit_mixture(
        self, X: FloatArray, component_count: int, rng: np.random.RandomState
    ) -> Gaussians:
        run_count = _KMEANS_RUN_COUNT if component_count > 1 else 1
        labels = fit_random_kmeans(X, component_count, run_count, rng)
        return Gaussians.fit(X, labels, self.max_iter, self.tol)

    def _select_component_count(self, X: FloatArray, rng: np.random.RandomState) -> int:
        if len(X) < _FOLD_COUNT:
            return 1
        fold_indices = rng.permutation(len(X)) % _FOLD_COUNT
        fold_seeds = rng.randint(2**31 - 1, size=_FOLD_COUNT)
        fold_rngs = [np.random.RandomState(seed) for seed in fold_seeds]

        def score_fold(component_count: int, fold: int) -> float:
            """Compute the mean log-likelihood of the held-out rows."""
            holdout_mask = fold_indices == fold
            mixture = self._fit_mixture(X[~holdout_mask], component_count, fold_rngs[fold])
            return float(logsumexp(mixture.compute_log_joint(X[holdout_mask]), axis=1).mean())

        thread_count = resolve_thread_count(self.n_jobs)
        best_score = -np.inf
        for component_count in range(1, self.max_clusters + 1):
            fold_scores = map_in_threads(
                partial(score_fold, component_count), range(_FOLD_COUNT), thread_count
            )
            score = float(np.mean(fold_scores))
            if score <= best_score + 1e-6:
                return component_count - 1
            best_score = score
        return self.max_clusters
