"""Naive implementations of measures, from their definitions and with full distance matrices."""

from itertools import combinations

import numpy as np
from scipy.optimize import linprog
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist


def scale_to_unit_range(X):
    return (X - X.min(axis=0)) / np.ptp(X, axis=0)


def compute_distances(numbers, levels=None, metric="cityblock"):
    """Return the distance matrix with an infinite diagonal. `levels` differ by 0 or 1."""
    scaled = scale_to_unit_range(numbers)
    power = 2 if metric == "euclidean" else 1
    sums = cdist(scaled, scaled, metric) ** power
    if levels is not None:
        sums += (levels[:, None] != levels[None]).sum(axis=2)
    np.fill_diagonal(sums, np.inf)
    return sums ** (1 / power)


def find_tree_edges(distances):
    # SciPy reads 0 as a missing edge. Adding 1 to every edge does not change the tree.
    return minimum_spanning_tree(np.where(np.isinf(distances), 0, distances + 1)).nonzero()


def compute_neighbourhood_measures(distances, y):
    same_class_mask = y[:, None] == y
    starts, ends = find_tree_edges(distances)
    crossing_mask = y[starts] != y[ends]
    same_class_sum = np.where(same_class_mask, distances, np.inf).min(axis=1).sum()
    enemy_sum = np.where(same_class_mask, np.inf, distances).min(axis=1).sum()
    return {
        "n1": len({*starts[crossing_mask], *ends[crossing_mask]}) / len(y),
        "n2": same_class_sum / (same_class_sum + enemy_sum),
        "n3": np.mean(y[distances.argmin(axis=1)] != y),
    }


def list_class_pairs(X, y):
    return [(X[y == first], X[y == second]) for first, second in combinations(np.unique(y), 2)]


def find_overlap_bounds(first, second):
    lower_bounds = np.maximum(first.min(axis=0), second.min(axis=0))
    upper_bounds = np.minimum(first.max(axis=0), second.max(axis=0))
    return lower_bounds, upper_bounds


def compute_overlap_mask(first, second):
    rows = np.vstack([first, second])
    lower_bounds, upper_bounds = find_overlap_bounds(first, second)
    return (lower_bounds <= rows) & (rows <= upper_bounds)


def compute_overlap_volume(first, second):
    lower_bounds, upper_bounds = find_overlap_bounds(first, second)
    lengths = (upper_bounds - lower_bounds).clip(min=0)
    return np.prod(lengths / np.ptp(np.vstack([first, second]), axis=0))


def compute_collective_overlap(first, second):
    row_count = len(first) + len(second)
    unused_columns = list(range(first.shape[1]))
    while unused_columns and len(first) and len(second):
        overlap_mask = compute_overlap_mask(first, second)
        best_column = min(unused_columns, key=lambda column: overlap_mask[:, column].sum())
        unused_columns.remove(best_column)
        first_mask, second_mask = np.split(overlap_mask[:, best_column], [len(first)])
        first = first[first_mask]
        second = second[second_mask]
    return (len(first) + len(second)) / row_count if len(first) and len(second) else 0.0


def compute_directional_ratio(first, second):
    scatter = len(first) * np.cov(first.T) + len(second) * np.cov(second.T)
    pooled_covariance = scatter / (len(first) + len(second))
    difference = first.mean(axis=0) - second.mean(axis=0)
    return difference @ np.linalg.solve(np.atleast_2d(pooled_covariance), difference)


def compute_min_slack(first, second):
    """Solve Smith's linear programme in its primal form."""
    positive_rows = np.c_[first, np.ones(len(first))]
    negative_rows = -np.c_[second, np.ones(len(second))]
    signed_rows = np.vstack([positive_rows, negative_rows])
    row_count, weight_count = signed_rows.shape
    solution = linprog(
        np.r_[np.zeros(weight_count), np.ones(row_count)],
        A_ub=np.hstack([-signed_rows, -np.eye(row_count)]),
        b_ub=-np.ones(row_count),
        bounds=[(None, None)] * weight_count + [(0, None)] * row_count,
    )
    return solution.fun / row_count


def compute_histogram(values):
    """Return the centres and frequencies of ten bins closed on the right, as MATLAB's `hist`."""
    edges = np.linspace(values.min(), values.max(), 11)
    bin_indices = np.searchsorted(edges[1:-1], values, side="left")
    centres = (edges[:-1] + edges[1:]) / 2
    return centres, np.bincount(bin_indices, minlength=10) / len(values)
