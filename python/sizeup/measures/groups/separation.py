"""Cluster validity indices of the classes, by Euclidean distance in the columns' original units."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from sizeup import _core
from sizeup.cluster.metrics import compute_mean_silhouette
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, request, sampled_rows
from sizeup.measures.engine.citations import PYMFE
from sizeup.measures.engine.histograms import OVERFLOW_REASON
from sizeup.measures.engine.registry import CLASSIFICATION, Undefined, intermediate, measure
from sizeup.measures.intermediates.columns import Columns, normalise_target, sampled_columns
from sizeup.utils.arrays import FloatArray, IntArray

separation_measure = partial(measure, tasks=CLASSIFICATION, citation=PYMFE, unit_free=False)

_MIN_LEVEL_DISTANCE = 1e-100
"""Relative to the numbers, a smaller distance is negligible. The bound keeps squares finite."""


@dataclass(frozen=True, eq=False)
class ScaledPoints:
    """The rows minus the first row, divided by one scale factor: the largest difference."""

    values: FloatArray
    scale_factor: float


@intermediate(sampled_columns, sampled_rows)
def scale_points(columns: Columns, sample: Sample) -> ScaledPoints:
    if sample.n_classes == len(sample):
        raise Undefined("no class has two rows")
    max_factor = columns.scale_factors.max()
    values = (columns.values - columns.values[0]) * (columns.scale_factors / max_factor)
    max_difference = np.abs(values).max()
    if not max_difference:
        raise Undefined("no column varies")
    with np.errstate(over="ignore"):
        scale_factor = float(max_factor * max_difference)
    return ScaledPoints(np.ascontiguousarray(values / max_difference), scale_factor)


@dataclass(frozen=True, eq=False)
class Distances:
    """Summaries of each row's distances to its own class and to the other classes.

    `_core.Points.summarise_class_distances` returns the fields after `class_size`, in this order.
    """

    class_size: IntArray
    same_class_sum: FloatArray
    same_class_max: FloatArray
    other_class_sum: FloatArray
    other_class_min: FloatArray
    min_class_mean: FloatArray
    sum_of_class_means: FloatArray


@intermediate(scale_points, sampled_columns, sampled_rows, request)
def summarise_distances(
    points: ScaledPoints, columns: Columns, sample: Sample, request: MeasureRequest
) -> Distances:
    # One code replaces the indicators of a category that has several. Two levels are √2 apart.
    blocks = [block for block in columns.categories if len(block) > 1]
    codes = [columns.values[:, block].argmax(axis=1) for block in blocks]
    level_distance = max(np.sqrt(2) / points.scale_factor, _MIN_LEVEL_DISTANCE) if blocks else 1.0
    indicator_indices = [index for block in blocks for index in block]
    numeric_values = np.delete(points.values, indicator_indices, axis=1) / level_distance
    rows = np.ascontiguousarray(np.column_stack([numeric_values, *codes]))
    space = _core.Points(rows, numeric_values.shape[1], "euclidean", request.thread_count)
    summaries = level_distance * space.summarise_class_distances(sample.labels).T
    class_sizes = np.bincount(sample.labels)[sample.labels]
    return Distances(class_sizes, *summaries)


@separation_measure("separation.silhouette", summarise_distances)
def compute_class_silhouette(distances: Distances) -> float:
    """How much nearer a row is to its own class than to the next, from -1 to 1."""
    return compute_mean_silhouette(
        distances.same_class_sum, distances.min_class_mean, distances.class_size
    )


@separation_measure("separation.dunn", summarise_distances)
def compute_dunn_index(distances: Distances) -> float:
    """The minimum distance between classes, over the maximum within one."""
    if not distances.same_class_max.any():
        raise Undefined("it is infinite: each class is one point")
    return float(distances.other_class_min.min() / distances.same_class_max.max())


@separation_measure("separation.between_classes", summarise_distances, scale_points, sampled_rows)
def compute_between_class_distance(
    distances: Distances, points: ScaledPoints, sample: Sample
) -> float:
    """The mean distance between two classes' rows, averaged over pairs of classes."""
    pair_count = sample.n_classes * (sample.n_classes - 1)
    total = float((distances.sum_of_class_means / distances.class_size).sum())
    mean = total / pair_count * points.scale_factor
    if np.isinf(mean):
        raise Undefined(OVERFLOW_REASON)
    return mean


@separation_measure("separation.point_biserial", summarise_distances, scale_points)
def compute_point_biserial(distances: Distances, points: ScaledPoints) -> float:
    """The correlation, over pairs of rows, of their distance with their having the same class."""
    row_count = len(points.values)
    pair_count = row_count * (row_count - 1)
    same_class_count = (distances.class_size - 1).sum()
    same_class_total = distances.same_class_sum.sum()
    mean = (same_class_total + distances.other_class_sum.sum()) / pair_count
    variance = 2 * points.values.var(axis=0, ddof=1).sum() - mean**2
    if variance < 1e-12 * mean**2:
        raise Undefined("all rows are equally far apart")
    same_class_mean = same_class_total / same_class_count
    same_class_odds = same_class_count / (pair_count - same_class_count)
    return float((same_class_mean - mean) * np.sqrt(same_class_odds / variance))


@separation_measure("separation.calinski_harabasz", scale_points, normalise_target)
def compute_calinski_harabasz(points: ScaledPoints, labels: IntArray) -> float:
    """The variance between classes, over that within them."""
    from sklearn.metrics import calinski_harabasz_score

    _, first_index_of_class = np.unique(labels, return_index=True)
    if np.array_equal(points.values, points.values[first_index_of_class[labels]]):
        raise Undefined("it is infinite: each class is one point")
    return float(calinski_harabasz_score(points.values, labels))


@separation_measure("separation.davies_bouldin", scale_points, normalise_target)
def compute_davies_bouldin(points: ScaledPoints, labels: IntArray) -> float:
    """Two classes' radii over the distance of their means, for each class's worst pair."""
    from sklearn.metrics import davies_bouldin_score

    return float(davies_bouldin_score(points.values, labels))
