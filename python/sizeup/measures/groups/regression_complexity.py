"""Lorena's measures of how hard a target is to fit, with columns and target scaled to [0, 1]."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, request, sampled_rows
from sizeup.measures.engine.citations import LORENA_2018
from sizeup.measures.engine.registry import REGRESSION, Intermediate, intermediate, measure
from sizeup.measures.groups import general
from sizeup.measures.groups.discriminant import compute_orthonormal_basis
from sizeup.measures.intermediates.columns import normalise_columns
from sizeup.measures.intermediates.geometry import (
    Interpolation,
    Neighbours,
    NormalisedFeatures,
    euclidean,
    normalise_features,
)
from sizeup.measures.intermediates.ranks import (
    CentredRanks,
    compute_centred_ranks,
    compute_column_ranks,
    compute_correlations_with_last,
)
from sizeup.utils.arrays import FloatArray, IntArray, to_unit_range

lorena_measure = partial(measure, tasks=REGRESSION, citation=LORENA_2018)


@intermediate(sampled_rows)
def scale_target(sample: Sample) -> FloatArray:
    return to_unit_range(sample.y)


@intermediate(normalise_columns, sampled_rows)
def rank_columns_and_target(columns: FloatArray, sample: Sample) -> IntArray:
    """Compute one row of dense ranks for each column, and a last row for the target."""
    return compute_column_ranks(np.column_stack([columns, sample.y]))


centred_ranks = Intermediate(compute_centred_ranks, (rank_columns_and_target,))
rank_correlations = Intermediate(compute_correlations_with_last, (centred_ranks,))


@lorena_measure("regression_complexity.c1", rank_correlations)
def compute_c1(correlations: FloatArray) -> float:
    """The best column's rank correlation with the target. Higher is easier."""
    return float(correlations.max())


@lorena_measure("regression_complexity.c2", rank_correlations)
def compute_c2(correlations: FloatArray) -> float:
    """The columns' mean rank correlation with the target. Higher is easier."""
    return float(correlations.mean())


@lorena_measure("regression_complexity.c3", centred_ranks, rank_correlations, request)
def compute_c3(ranks: CentredRanks, correlations: FloatArray, request: MeasureRequest) -> float:
    """The fraction of rows to remove before some column's rank correlation reaches 0.9."""
    # A small count in an early column lets the search stop sooner in the others.
    best_first = ranks[np.argsort(-correlations)]
    removal_count = _core.count_min_removals(best_first, ranks[-1], request.thread_count)
    return removal_count / ranks.shape[1]


@lorena_measure(
    "regression_complexity.c4",
    normalise_columns,
    scale_target,
    rank_columns_and_target,
    rank_correlations,
)
def compute_c4(
    columns: FloatArray, y: FloatArray, dense_ranks: IntArray, correlations: FloatArray
) -> float:
    """The fraction of rows that no column's line, tried in turn, fits to within 0.1."""
    row_indices = np.arange(len(y))
    unused_mask = np.ones(columns.shape[1], bool)
    while unused_mask.any() and len(row_indices):
        best_column = np.where(unused_mask, correlations.round(12), -1).argmax()
        unused_mask[best_column] = False
        residuals = _compute_line_residuals(columns[row_indices, best_column], y[row_indices])
        unfitted_mask = np.abs(residuals) > 0.1 + 1e-9
        row_indices = row_indices[unfitted_mask]
        if len(row_indices) and not unfitted_mask.all():
            ranks = compute_centred_ranks(dense_ranks[:, row_indices])
            correlations = compute_correlations_with_last(ranks)
    return len(row_indices) / len(y)


def _compute_line_residuals(x: FloatArray, y: FloatArray) -> FloatArray:
    x = x - x.mean()
    y = y - y.mean()
    return y - x * (x @ y) / max(x @ x, 1e-25)


@intermediate(compute_orthonormal_basis, scale_target)
def compute_residuals(basis: FloatArray, y: FloatArray) -> FloatArray:
    """Compute the residuals of least squares on all columns."""
    centred = y - y.mean()
    return centred - basis @ (centred @ basis)


@lorena_measure("regression_complexity.l1", compute_residuals)
def compute_l1(residuals: FloatArray) -> float:
    """The mean absolute residual of least squares."""
    return float(np.abs(residuals).mean())


@lorena_measure("regression_complexity.l2", compute_residuals)
def compute_l2(residuals: FloatArray) -> float:
    """The mean squared residual of least squares."""
    return float((residuals**2).mean())


@dataclass(frozen=True, eq=False)
class TargetOrder:
    """The row indices sorted by target, and one interpolated point for each adjacent pair."""

    row_indices: IntArray
    interpolation: Interpolation

    def interpolate_rows(self, values: FloatArray, numeric_count: int = 1) -> FloatArray:
        points = self.interpolation.interpolate_rows(values.reshape(len(values), -1), numeric_count)
        return points[self.row_indices[:-1]]


@intermediate(sampled_rows, request)
def sort_by_target(sample: Sample, request: MeasureRequest) -> TargetOrder:
    row_indices = np.argsort(sample.y, kind="stable")
    successors = np.roll(row_indices, -1)[np.argsort(row_indices)]
    rng = np.random.default_rng([request.seed, 4])
    weights = rng.uniform(size=(len(row_indices), 1))
    return TargetOrder(row_indices, Interpolation(successors, weights))


@lorena_measure("regression_complexity.l3", compute_residuals, sort_by_target)
def compute_l3(residuals: FloatArray, order: TargetOrder) -> float:
    """The squared error of least squares on points interpolated between adjacent targets."""
    return float((order.interpolate_rows(residuals) ** 2).mean())


@lorena_measure("regression_complexity.s1", euclidean.edges, scale_target, default=True)
def compute_s1(edges: IntArray, y: FloatArray) -> float:
    """The sum of target differences along the minimum spanning tree, over the rows."""
    return float(np.abs(np.diff(y[edges])).sum() / len(y))


@lorena_measure("regression_complexity.s2", normalise_features, sort_by_target)
def compute_s2(features: NormalisedFeatures, order: TargetOrder) -> float:
    """The sum of distances between rows with adjacent targets, over the rows."""
    differences = np.abs(np.diff(features.values[order.row_indices], axis=0))
    differences = differences.clip(max=1)  # Any two levels differ by 1.
    return float(np.linalg.norm(differences, axis=1).sum() / len(order.row_indices))


@lorena_measure("regression_complexity.s3", euclidean.neighbours, scale_target, default=True)
def compute_s3(neighbours: Neighbours, y: FloatArray) -> float:
    """The mean squared error of predicting each row by its nearest neighbour."""
    return float(((y[neighbours.same_class_indices] - y) ** 2).mean())


@lorena_measure(
    "regression_complexity.s4", euclidean.points, normalise_features, scale_target, sort_by_target
)
def compute_s4(
    points: _core.Points, features: NormalisedFeatures, y: FloatArray, order: TargetOrder
) -> float:
    """The nearest neighbour's squared error on points interpolated between adjacent targets."""
    queries = order.interpolate_rows(features.values, features.numeric_count)
    query_targets = order.interpolate_rows(y)[:, 0]
    nearest_indices, _ = points.find_nearest(queries, 1)
    return float(((y[nearest_indices] - query_targets) ** 2).mean())


lorena_measure("regression_complexity.t2", general.get_source_rows)(
    general.compute_rows_per_feature
)
