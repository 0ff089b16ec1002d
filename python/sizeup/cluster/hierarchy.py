"""Hierarchical clustering, as SciPy's linkage matrices."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from scipy.cluster import hierarchy
from sklearn.utils.validation import check_is_fitted

from sizeup import _core
from sizeup.cluster.base import DEFAULT_MAX_CLUSTERS, AutoKClusterer
from sizeup.cluster.dendrogram_cuts import (
    cut_by_height_ratio,
    cut_dendrogram,
    select_cut_by_silhouette,
)
from sizeup.cluster.divisive import compute_divisive_linkage
from sizeup.cluster.validation import validate_rows
from sizeup.rendering import plots
from sizeup.utils.argument_types import FrameLike, PathLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.memory import get_available_memory
from sizeup.utils.parallel import resolve_thread_count

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHODS = ("single", "complete", "average", "centroid", "ward", "divisive")
_BYTES_PER_PAIR = 16
"""SciPy stores every distance twice."""


@entry_point
def linkage(X: FrameLike, method: str = "ward", *, n_jobs: int | None = None) -> FloatArray:
    """Cluster rows hierarchically by Euclidean distance.

    Parameters
    ----------
    X : frame or array
        Finite numbers.
    method : {"single", "complete", "average", "centroid", "ward", "divisive"}, default="ward"
        "single", "ward" and "divisive" need memory linear in the rows. The others are SciPy's, and
        store every distance. "divisive" bisects the cluster with the largest sum of squares by
        2-means; its heights are the square root of twice that sum.
    n_jobs : int, default=None
        The number of threads for single linkage. If None, `OMP_NUM_THREADS` or every core.

    Returns
    -------
    merges : ndarray of shape (n_rows - 1, 4)
        In the format of `scipy.cluster.hierarchy.linkage`.

    Raises
    ------
    InputError
        If the distances that `method` stores exceed the available memory.
    """
    if method not in _METHODS:
        raise build_unknown_name_error("linkage", method, _METHODS)
    X = validate_rows(Agglomerative(), X)
    if len(X) < 2:
        return np.empty((0, 4))
    if method == "single":
        points = _core.Points(X, X.shape[1], "euclidean", resolve_thread_count(n_jobs))
        return points.compute_single_linkage()
    if method == "ward":
        return _core.compute_ward_linkage(X)
    if method == "divisive":
        return compute_divisive_linkage(X)
    required_bytes = _BYTES_PER_PAIR * len(X) ** 2 / 2
    available_bytes = get_available_memory()
    if required_bytes > available_bytes:
        raise InputError(
            f"{method.capitalize()} linkage of {len(X):,} rows needs {required_bytes / 1e9:,.0f} "
            f"GB, and {available_bytes / 1e9:,.0f} GB are available. Use 'ward' or 'single', which "
            "need linear memory, or Birch."
        )
    return hierarchy.linkage(X, method)


class Agglomerative(AutoKClusterer):
    """Hierarchical clustering, cut into flat clusters.

    Parameters
    ----------
    n_clusters : int, default=None
        If None, single linkage is cut at the largest ratio of merge heights, and the others at the
        highest silhouette. Small clusters of outliers then join their nearest rows.
    linkage : str, default="ward"
        A method of `sizeup.cluster.linkage`.
    max_clusters : int, default=20
        The upper bound on a selected number of clusters.
    n_jobs : int, default=None
        The number of threads for single linkage. If None, `OMP_NUM_THREADS` or every core.

    Attributes
    ----------
    linkage_ : ndarray
        SciPy's linkage matrix.
    labels_ : ndarray
        The cluster of each training row.
    n_clusters_ : int
        The number of clusters.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        linkage: str = "ward",
        max_clusters: int = DEFAULT_MAX_CLUSTERS,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.max_clusters = max_clusters
        self.n_jobs = n_jobs

    def _compute_labels(self, X: FloatArray) -> IntArray:
        self.linkage_ = linkage(X, self.linkage, n_jobs=self.n_jobs)
        if self.n_clusters is not None or len(X) < 4:
            return cut_dendrogram(self.linkage_, self.n_clusters or 1)
        if self.linkage == "single":
            return cut_by_height_ratio(X, self.linkage_, self.max_clusters)
        max_k = min(self.max_clusters, len(X) // 2)
        cuts = (cut_dendrogram(self.linkage_, k) for k in range(2, max_k + 1))
        return select_cut_by_silhouette(X, cuts)

    def dendrogram(
        self, path: PathLike | None = None, labels: Iterable[object] | None = None
    ) -> Figure:
        """Plot the last merges.

        Parameters
        ----------
        path : str or path-like, default=None
            A file to write, whose suffix sets the format.
        labels : list, default=None
            The name of each row. With names, up to 120 leaves are shown.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        check_is_fitted(self)
        return plots.draw_and_save(lambda: plots.plot_dendrogram(self.linkage_, labels), path)
