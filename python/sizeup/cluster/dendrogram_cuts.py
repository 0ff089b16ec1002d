"""Cutting a linkage matrix into flat clusters."""

from collections.abc import Iterable

import numpy as np
from scipy.cluster import hierarchy

from sizeup.cluster.assignment import compute_min_cluster_size, merge_small_clusters
from sizeup.cluster.metrics import compute_silhouette
from sizeup.utils.arrays import FloatArray, IntArray


def cut_dendrogram(merges: FloatArray, cluster_count: int) -> IntArray:
    """Undo the last merges, leaving exactly `cluster_count` clusters even where heights tie."""
    if cluster_count > len(merges):
        return np.arange(cluster_count)
    ranked_merges = np.column_stack([merges[:, :2], np.arange(len(merges)), merges[:, 3]])
    threshold = len(merges) - cluster_count + 0.5
    return hierarchy.fcluster(ranked_merges, threshold, "distance") - 1


def cut_by_height_ratio(X: FloatArray, merges: FloatArray, max_clusters: int) -> IntArray:
    """Cut where the height falls by the largest ratio, among merges of two non-outlier clusters."""
    min_size = compute_min_cluster_size(len(X))
    cluster_sizes = np.concatenate([np.ones(len(X)), merges[:, 3]])
    smaller_child_sizes = cluster_sizes[merges[:, :2].astype(int)].min(axis=1)
    candidates = np.flatnonzero(smaller_child_sizes >= min_size)[::-1][:max_clusters]
    if not len(candidates):
        return np.zeros(len(X), np.int64)
    heights = np.append(merges[candidates, 2], np.median(merges[:, 2]))
    smoothed_heights = heights + 1e-3 * heights[0] + 1e-300
    ratios = smoothed_heights[:-1] / smoothed_heights[1:]
    lowest_undone_merge = int(candidates[np.argmax(ratios[: max_clusters - 1])])
    labels = cut_dendrogram(merges, len(X) - lowest_undone_merge)
    return merge_small_clusters(X, labels, min_size)


def select_cut_by_silhouette(X: FloatArray, cuts: Iterable[IntArray]) -> IntArray:
    """Select the labels with the highest silhouette, and merge their outliers into neighbours."""
    min_size = compute_min_cluster_size(len(X))
    candidates = (
        labels for labels in cuts if np.count_nonzero(np.bincount(labels) >= min_size) > 1
    )
    single_cluster = np.zeros(len(X), np.int64)
    best = max(candidates, key=lambda labels: compute_silhouette(X, labels), default=single_cluster)
    return merge_small_clusters(X, best, min_size)
