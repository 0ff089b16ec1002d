"""Divisive hierarchical clustering by bisecting k-means."""

import heapq

import numpy as np

from sizeup.cluster.assignment import run_lloyd
from sizeup.utils.arrays import FloatArray, IntArray

_POWER_ITERATION_COUNT = 5


def compute_divisive_linkage(X: FloatArray) -> FloatArray:
    """Repeatedly bisect the cluster with the largest sum of squares; return a linkage matrix."""
    merges = np.empty((len(X) - 1, 4))
    heap: list[tuple[float, int, IntArray, tuple[int, int]]] = []

    def push_cluster(
        row_indices: IntArray, parent_cell: tuple[int, int], parent_squares: float
    ) -> None:
        """Queue a cluster. `parent_cell` is the cell of `merges` that will hold its id."""
        if len(row_indices) == 1:
            merges[parent_cell] = row_indices[0]
            return
        sum_of_squares = float(X[row_indices].var(axis=0).sum()) * len(row_indices)
        priority = -min(parent_squares, sum_of_squares)
        heapq.heappush(heap, (priority, int(row_indices[0]), row_indices, parent_cell))

    # The root has no parent, and its first child overwrites this cell.
    push_cluster(np.arange(len(X)), (-1, 0), np.inf)
    for merge_index in reversed(range(len(merges))):
        priority, _, row_indices, parent_cell = heapq.heappop(heap)
        sum_of_squares = -priority
        merges[parent_cell] = len(X) + merge_index
        merges[merge_index, 2] = np.sqrt(2 * sum_of_squares)
        merges[merge_index, 3] = len(row_indices)
        labels = _bisect_cluster(X[row_indices])
        for label in (0, 1):
            push_cluster(row_indices[labels == label], (merge_index, label), sum_of_squares)
    merges[:, :2].sort()
    return merges


def _bisect_cluster(X: FloatArray) -> IntArray:
    """Label rows 0 or 1 by 2-means, started on both sides of the mean along the principal axis."""
    alternating_labels = np.arange(len(X)) % 2
    if len(X) <= 2:
        return alternating_labels
    centred = X - X.mean(axis=0)
    if not centred.any():
        return alternating_labels
    centred /= np.abs(centred).max()
    direction = centred[(centred**2).sum(axis=1).argmax()]
    for _ in range(_POWER_ITERATION_COUNT):
        direction = centred @ direction @ centred
        direction /= np.linalg.norm(direction)
    offset = direction * (centred @ direction).std()
    _, labels = run_lloyd(centred, np.array([offset, -offset]))
    return labels if 0 < labels.sum() < len(X) else alternating_labels
