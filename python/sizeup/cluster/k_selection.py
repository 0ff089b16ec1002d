"""Running k-means for each k, and selecting among the results."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from sizeup import _core
from sizeup.cluster.assignment import assign_to_centres
from sizeup.cluster.base import DEFAULT_MAX_CLUSTERS, AutoKClusterer
from sizeup.cluster.kmeans import KMeans, draw_kmeans_plus_plus_centres
from sizeup.cluster.metrics import SILHOUETTE_SAMPLE_SIZE, compute_silhouette
from sizeup.cluster.validation import validate_rows
from sizeup.cluster.xmeans import XMeans
from sizeup.learners.base import resolve_random_state
from sizeup.rendering import plots
from sizeup.utils.argument_types import FrameLike, PathLike, RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray, sample_row_indices
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import build_unknown_name_error
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SEARCH_SAMPLE_SIZE = 2000
_CANDIDATE_SAMPLE_SIZE = 20_000
_SELECTION_SAMPLE_SIZE = 20_000
_RESTART_COUNT = 3
_MAX_ITERATIONS = 300
_TOLERANCE = 1e-4
_NOISE_DECREASE_ROWS = 6
"""Even in noise, one more centre removes the distortion of about this many rows."""
_METHODS = ("elbow", "silhouette", "xmeans")


@dataclass(frozen=True, eq=False)
class Elbow:
    """The result of `elbow`.

    Attributes
    ----------
    distortions : pandas.Series
        For each k, the mean squared distance from a row to its centre.
    centres : dict of int to ndarray
        For each k, the centres.
    """

    distortions: pd.Series
    centres: dict[int, FloatArray]
    _sample: FloatArray
    _row_count: int

    @cached_property
    def sharpness(self) -> pd.Series:
        """For each k, the ratio of the distortion's relative decrease to the largest later one."""
        log_distortions = np.log(self.distortions + 1e-12 * self.distortions.iloc[0] + 1e-300)
        decreases = -np.diff(log_distortions)
        max_later_decreases = np.maximum.accumulate(decreases[::-1])[::-1][1:]
        # With few rows a decrease can be small by chance, and the last k have few successors.
        k_values = self.distortions.index[1:-1]
        noise_decreases = _NOISE_DECREASE_ROWS / (self._row_count - k_values.to_numpy())
        lower_bounds = np.maximum(1e-3, noise_decreases)
        return pd.Series(decreases[:-1] / np.maximum(max_later_decreases, lower_bounds), k_values)

    @property
    def k(self) -> int:
        """The k of the highest sharpness. Below a sharpness of about 1.5 there is no elbow."""
        k_values = self.distortions.index
        is_exact_fit = self.distortions <= 1e-20 * self.distortions.iloc[0]
        if is_exact_fit.any():
            return int(k_values[is_exact_fit][0])
        if self.sharpness.empty:
            return int(k_values[-1])
        return int(self.sharpness.argmax()) + 2

    @cached_property
    def silhouettes(self) -> pd.Series:
        """For each k, the mean silhouette of a sample of the rows."""
        sample = self._sample
        return pd.Series(
            {k: compute_silhouette(sample, self.assign_labels(sample, k)) for k in self.centres}
        )

    def assign_labels(self, X: ArrayLike, k: int) -> IntArray:
        """Return the index in `centres[k]` of the nearest centre to each row of `X`."""
        return assign_to_centres(np.ascontiguousarray(X, float), self.centres[k])

    def plot(self, path: PathLike | None = None) -> Figure:
        """Plot the distortions, with the elbow marked.

        Parameters
        ----------
        path : str or path-like, default=None
            A file to write, whose suffix sets the format.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        return plots.draw_and_save(lambda: plots.plot_curve(self.distortions, self.k), path)


@entry_point
def elbow(
    X: FrameLike,
    max_clusters: int = 15,
    *,
    random_state: RandomStateLike = 0,
    n_jobs: int | None = None,
) -> Elbow:
    """Run k-means for each k from 1 to `max_clusters`.

    Each k starts from the best of several runs on a sample, some of which extend the centres of
    the previous k. The run on all rows thus needs few iterations, and a false elbow is rare.

    Parameters
    ----------
    X : frame or array
        Finite numbers.
    max_clusters : int, default=15
        The largest k.
    random_state : int, RandomState or None, default=0
        Seeds the initialisations.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.

    Returns
    -------
    curve : Elbow
    """
    check_count("max_clusters", max_clusters, 1)
    X = validate_rows(KMeans(), X)
    rng = resolve_random_state(random_state)
    thread_count = resolve_thread_count(n_jobs)
    weights = np.ones(len(X))
    sample = X[sample_row_indices(len(X), _SEARCH_SAMPLE_SIZE)]
    sample_weights = weights[: len(sample)]
    candidate_indices = sample_row_indices(len(X), _CANDIDATE_SAMPLE_SIZE)
    tolerance = _TOLERANCE * _core.compute_moments(X, thread_count)[:, 1].mean()
    centres = {}
    distortions = {}
    initialisations = [X[:1].copy()]
    for k in range(1, min(max_clusters, len(X)) + 1):
        for _ in range(_RESTART_COUNT):
            initialisations.append(draw_kmeans_plus_plus_centres(sample, sample_weights, k, rng, 1))
        sample_centres, _, _, _ = _core.fit_kmeans(
            sample, sample_weights, initialisations, _MAX_ITERATIONS, tolerance, 1
        )
        centres[k], labels, inertia, _ = _core.fit_kmeans(
            X, weights, [sample_centres], _MAX_ITERATIONS, tolerance, thread_count
        )
        distortions[k] = inertia / len(X)
        initialisations = _extend_centres(
            centres[k], X[candidate_indices], labels[candidate_indices], rng
        )
    curve = pd.Series(distortions, name="distortion").rename_axis("k")
    return Elbow(curve, centres, X[sample_row_indices(len(X), SILHOUETTE_SAMPLE_SIZE)], len(X))


def _extend_centres(
    centres: FloatArray, candidates: FloatArray, labels: np.ndarray, rng: np.random.RandomState
) -> list[FloatArray]:
    """Return two copies of `centres`, each with a candidate row drawn by its squared distance."""
    costs = ((candidates - centres[labels]) ** 2).sum(axis=1) + 1e-300
    drawn_indices = rng.choice(len(candidates), 2, p=costs / costs.sum())
    return [np.vstack([centres, candidates[index]]) for index in drawn_indices]


class AutoKMeans(AutoKClusterer):
    """k-means that selects k.

    Parameters
    ----------
    n_clusters : int, default=None
        If given, k is fixed, and the best of ten initialisations is retained.
    method : {"elbow", "silhouette", "xmeans"}, default="elbow"
        Selects k at the elbow of the distortion, at the highest silhouette, or by `XMeans`.
    max_clusters : int, default=20
        The upper bound on a selected number of clusters.
    random_state : int or RandomState, default=None
        Seeds the initialisations.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    cluster_centers_ : ndarray
        A row for each cluster.
    labels_ : ndarray
        The cluster of each training row.
    n_clusters_ : int
        The number of clusters.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        method: str = "elbow",
        max_clusters: int = DEFAULT_MAX_CLUSTERS,
        random_state: RandomStateLike = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.max_clusters = max_clusters
        self.random_state = random_state
        self.n_jobs = n_jobs

    def predict(self, X: FrameLike) -> IntArray:
        """Return the index of each row's nearest centre."""
        check_is_fitted(self)
        return assign_to_centres(validate_rows(self, X, reset=False), self.cluster_centers_)

    def _compute_labels(self, X: FloatArray) -> IntArray:
        if self.method not in _METHODS:
            raise build_unknown_name_error("method", self.method, _METHODS)
        if self.n_clusters is None:
            centres = self._select_centres(X[sample_row_indices(len(X), _SELECTION_SAMPLE_SIZE)])
            model = KMeans(
                len(centres), init=centres, random_state=self.random_state, n_jobs=self.n_jobs
            )
        else:
            model = KMeans(
                self.n_clusters, n_init=10, random_state=self.random_state, n_jobs=self.n_jobs
            )
        used_labels, labels = np.unique(model.fit_predict(X), return_inverse=True)
        self.cluster_centers_ = model.cluster_centers_[used_labels]
        return labels

    def _select_centres(self, X: FloatArray) -> FloatArray:
        """Select k by `method`, and return its centres."""
        max_k = max(2, min(self.max_clusters, len(X) // 3))
        if self.method == "xmeans":
            return XMeans(2, max_k, random_state=self.random_state).fit(X).cluster_centers_
        if self.method == "elbow":
            # The sharpness at k needs the distortion at k + 1.
            curve = elbow(X, max_k + 1, random_state=self.random_state, n_jobs=self.n_jobs)
            return curve.centres[min(curve.k, max_k)]
        curve = elbow(X, max_k, random_state=self.random_state, n_jobs=self.n_jobs)
        return curve.centres[int(curve.silhouettes.argmax()) + 1]
