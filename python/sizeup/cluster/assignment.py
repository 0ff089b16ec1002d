"""Array functions that assign rows to clusters."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sizeup import _core
from sizeup.utils.arrays import FloatArray, IntArray


def run_lloyd(
    X: FloatArray, initial_centres: FloatArray, max_iterations: int = 500
) -> tuple[FloatArray, IntArray]:
    """Run k-means on one thread, and return the centres and the labels."""
    weights = np.ones(len(X))
    centres, labels, _, _ = _core.fit_kmeans(X, weights, [initial_centres], max_iterations, 0.0, 1)
    return centres, labels.astype(np.int64)


def assign_to_centres(X: FloatArray, centres: FloatArray) -> IntArray:
    """Return the index of each row's nearest centre."""
    _, labels = run_lloyd(X, centres, max_iterations=0)
    return labels


def find_nearest_rows(
    reference_rows: FloatArray, query_rows: FloatArray, thread_count: int = 1
) -> IntArray:
    """Return the index in `reference_rows` of the nearest neighbour of each query row."""
    column_count = reference_rows.shape[1]
    reference_rows = np.ascontiguousarray(reference_rows)
    points = _core.Points(reference_rows, column_count, "euclidean", thread_count)
    return points.find_nearest(np.ascontiguousarray(query_rows), 1)[0]


def sum_by_cluster(X: FloatArray, labels: NDArray[np.integer], cluster_count: int) -> FloatArray:
    """Sum the rows of each cluster."""
    column_starts = np.arange(len(X) + 1, dtype=np.int32)
    membership = sparse.csc_array((np.ones(len(X)), labels, column_starts), (cluster_count, len(X)))
    return membership @ X


def compute_min_cluster_size(row_count: int) -> int:
    """Compute the size below which a cluster counts as outliers, if k is not given."""
    return int(np.clip(row_count // 50, 2, max(20, row_count // 200)))


def merge_small_clusters(X: FloatArray, labels: IntArray, min_size: int = 1) -> IntArray:
    """Give noise (-1) and rows of small clusters the nearest other row's label; renumber from 0."""
    cluster_sizes = np.bincount(labels + 1)[labels + 1]
    is_retained = (labels >= 0) & (cluster_sizes >= min_size)
    if not is_retained.any():
        return np.zeros(len(X), np.int64)
    merged_labels = labels.astype(np.int64)
    if not is_retained.all():
        neighbours = find_nearest_rows(X[is_retained], X[~is_retained])
        merged_labels[~is_retained] = labels[is_retained][neighbours]
    return np.unique(merged_labels, return_inverse=True)[1]
