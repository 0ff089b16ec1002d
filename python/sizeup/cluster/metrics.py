"""The silhouette coefficient. Plain `recommend` loads this module, so it imports no SciPy."""

import numpy as np

from sizeup import _core
from sizeup.utils.arrays import FloatArray, IntArray, divide_or_zero, sample_row_indices

SILHOUETTE_SAMPLE_SIZE = 1000


def compute_mean_silhouette(
    own_sums: FloatArray, nearest_means: FloatArray, sizes: IntArray
) -> float:
    """Compute the mean silhouette from the distances of each row.

    `own_sums` is the sum of the distances to the row's own cluster, `sizes` the size of that
    cluster, and `nearest_means` the mean distance to the nearest other cluster.
    """
    own_means = divide_or_zero(own_sums, sizes - 1)
    silhouettes = divide_or_zero(nearest_means - own_means, np.maximum(nearest_means, own_means))
    return float((silhouettes * (sizes > 1)).mean())


def compute_silhouette(
    X: FloatArray,
    labels: IntArray,
    numeric_count: int | None = None,
    max_rows: int = SILHOUETTE_SAMPLE_SIZE,
) -> float:
    """Compute the mean silhouette of at most `max_rows` rows, or -1 for a single cluster.

    The columns after the first `numeric_count` hold level codes.
    """
    row_indices = sample_row_indices(len(X), max_rows)
    _, labels = np.unique(labels[row_indices], return_inverse=True)
    if not labels.any():
        return -1.0
    if numeric_count is None:
        numeric_count = X.shape[1]
    sample = np.ascontiguousarray(X[row_indices], float)
    points = _core.Points(sample, numeric_count, "euclidean", 1)
    own_sums, _, _, _, nearest_means, _ = points.summarise_class_distances(labels).T
    return compute_mean_silhouette(own_sums, nearest_means, np.bincount(labels)[labels])
