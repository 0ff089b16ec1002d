"""k-means on the Rust core."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from sizeup import _core
from sizeup.cluster.validation import check_cluster_count, validate_centres
from sizeup.data.limits import check_shape
from sizeup.learners.base import resolve_random_state
from sizeup.utils.argument_types import FrameLike, RandomStateLike
from sizeup.utils.arrays import MAX_SQUARABLE, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_number
from sizeup.utils.warning_filters import warn_user


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):
    """k-means by Lloyd's algorithm, with the parameters and attributes of scikit-learn's.

    From the same initial centres it finds the same clusters. The result does not depend on the
    number of threads, and large offsets in the columns cause no loss of precision.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    init : {"k-means++", "random"}, array-like or callable, default="k-means++"
        The initialisation method, the initial centres, or `init(X, n_clusters, random_state)`.
    n_init : int or "auto", default="auto"
        The number of initialisations. "auto" is 1 for k-means++ and arrays, and otherwise 10.
    max_iter : int, default=300
        The maximum number of iterations of one run.
    tol : float, default=1e-4
        A run stops when the centres' squared shifts sum to this fraction of the mean variance.
    random_state : int or RandomState, default=None
        Seeds the initialisations. None draws a fresh seed, and leaves NumPy's global state as is.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    cluster_centers_ : ndarray
        A row for each cluster.
    labels_ : ndarray
        The cluster of each training row.
    inertia_ : float
        The weighted sum of the squared distances from the rows to their centres.
    n_iter_ : int
        The number of iterations of the best run.
    """

    cluster_centers_: FloatArray

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: FrameLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of `X`, weighted by `sample_weight`. `y` is ignored."""
        check_count("n_clusters", self.n_clusters, 1)
        check_count("max_iter", self.max_iter, 1)
        check_number("tol", self.tol, 0)
        rows, mean_variance = self._validate_rows(X, reset=True)
        weights = _validate_weights(sample_weight, len(rows))
        check_cluster_count(self.n_clusters, len(rows))
        thread_count = resolve_thread_count(self.n_jobs)
        initialisations = self._build_initialisations(rows, weights, thread_count)
        centres, self.labels_, self.inertia_, self.n_iter_ = _core.fit_kmeans(
            rows, weights, initialisations, self.max_iter, self.tol * mean_variance, thread_count
        )
        self.cluster_centers_ = centres.astype(rows.dtype)
        self._n_features_out = self.n_clusters
        used_count = np.count_nonzero(np.bincount(self.labels_))
        if used_count < self.n_clusters:
            warn_user(
                f"Found {used_count} clusters, not {self.n_clusters}: too few rows are distinct.",
                ConvergenceWarning,
            )
        return self

    def predict(self, X: FrameLike) -> NDArray[np.int32]:
        """Return the index of each row's nearest centre."""
        labels, _ = self._assign_rows(X, None)
        return labels

    def score(
        self, X: FrameLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the negated inertia of `X`, weighted by `sample_weight`. `y` is ignored."""
        _, inertia = self._assign_rows(X, sample_weight)
        return -inertia

    def transform(self, X: FrameLike) -> FloatArray:
        """Return the distance from each row to each centre."""
        check_is_fitted(self)
        rows, _ = self._validate_rows(X, reset=False)
        return cdist(rows, self.cluster_centers_).astype(rows.dtype, copy=False)

    def _assign_rows(
        self, X: FrameLike, sample_weight: ArrayLike | None
    ) -> tuple[NDArray[np.int32], float]:
        """Return the labels and the inertia of `X`."""
        check_is_fitted(self)
        rows, _ = self._validate_rows(X, reset=False)
        centres = np.ascontiguousarray(self.cluster_centers_, dtype=np.float64)
        weights = _validate_weights(sample_weight, len(rows))
        thread_count = resolve_thread_count(self.n_jobs)
        _, labels, inertia, _ = _core.fit_kmeans(rows, weights, [centres], 0, 0.0, thread_count)
        return labels, inertia

    def _validate_rows(self, X: FrameLike, reset: bool) -> tuple[FloatArray, float]:
        """Return `X` as a dense, aligned array (float32 stays so), and its mean variance."""
        try:
            rows = validate_data(
                self,
                X,
                reset=reset,
                accept_sparse="csr",
                dtype=[np.float64, np.float32],
                order="C",
                ensure_all_finite=False,  # The moments below detect it, without an extra pass.
            )
        except ValueError as error:
            raise InputError(str(error)) from error
        if sparse.issparse(rows):
            check_shape(*rows.shape)
            rows = rows.toarray(order="C")
        rows = np.require(rows, requirements="A")
        means, variances = _core.compute_moments(rows, resolve_thread_count(self.n_jobs)).T[:2]
        if not (np.abs(means).max() < MAX_SQUARABLE and variances.max() < MAX_SQUARABLE**2):
            raise InputError("X contains NaN, infinity, or a value too large to square.")
        return rows, float(variances.mean())

    def _build_initialisations(
        self, X: FloatArray, weights: FloatArray, thread_count: int
    ) -> list[FloatArray]:
        """Return the initial centres of each run."""
        init = self.init
        k = self.n_clusters
        method = init if isinstance(init, str) else None
        if method not in (None, "k-means++", "random"):
            raise InputError(
                f"init must be 'k-means++', 'random', centres or a function, not {init!r}."
            )
        if self.n_init == "auto":
            run_count = 1 if method == "k-means++" else 10
        else:
            check_count("n_init", self.n_init, 1)
            run_count = int(self.n_init)
        if method is None and not callable(init):
            return [validate_centres(init, k, X.shape[1])]
        rng = resolve_random_state(self.random_state)

        def draw_centres() -> ArrayLike:
            if callable(init):
                return init(X, k, random_state=rng)
            if method == "k-means++":
                return draw_kmeans_plus_plus_centres(X, weights, k, rng, thread_count)
            needs_replacement = bool(np.count_nonzero(weights) < k)
            return X[rng.choice(len(X), k, needs_replacement, weights / weights.sum())]

        return [validate_centres(draw_centres(), k, X.shape[1]) for _ in range(run_count)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def draw_kmeans_plus_plus_centres(
    X: FloatArray, weights: FloatArray, k: int, rng: np.random.RandomState, thread_count: int
) -> FloatArray:
    """Draw `k` rows of `X` by greedy k-means++."""
    candidate_count = 2 + int(np.log(k))
    draws = rng.uniform(size=(k, candidate_count))
    return X[_core.select_initial_centres(X, weights, draws, thread_count)]


def _validate_weights(sample_weight: ArrayLike | None, row_count: int) -> FloatArray:
    if sample_weight is None:
        return np.ones(row_count)
    weights = np.asarray(sample_weight, dtype=float)
    weights = np.full(row_count, weights) if weights.ndim == 0 else np.ascontiguousarray(weights)
    if weights.shape != (row_count,):
        raise InputError(f"sample_weight must have the shape {(row_count,)}, not {weights.shape}.")
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.max() > 0):
        raise InputError("sample_weight must be finite, not negative, and not all zero.")
    return weights
