"""Distances between rows: nearest neighbours, spanning trees and interpolated points."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, request, sampled_rows
from sizeup.measures.engine.registry import Intermediate, Undefined, intermediate
from sizeup.measures.intermediates.columns import scale_to_unit_grid, write_numeric_columns
from sizeup.preprocessing.encoding import to_level_codes
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class NormalisedFeatures:
    """`numeric_count` columns scaled to [0, 1], and then the level codes of the categories."""

    values: FloatArray
    numeric_count: int


@intermediate(sampled_rows)
def normalise_features(sample: Sample) -> NormalisedFeatures:
    values = np.empty(sample.values.shape, order="F")
    scale_factors = write_numeric_columns(sample, values)
    numeric_count = len(scale_factors)
    values[:, :numeric_count] = scale_to_unit_grid(values[:, :numeric_count])
    values[:, numeric_count:] = to_level_codes(sample.values[:, sample.categorical])
    return NormalisedFeatures(np.ascontiguousarray(values), numeric_count)


@dataclass(frozen=True, eq=False)
class Interpolation:
    """One new point for each row, on the segment from that row to its partner row."""

    partner_indices: IntArray
    weights: FloatArray

    def interpolate_rows(self, values: FloatArray, numeric_count: int) -> FloatArray:
        """Return the new points. A category takes the level of the nearer endpoint."""
        partners = values[self.partner_indices]
        points = values + self.weights * (partners - values)
        points[:, numeric_count:] = np.where(
            self.weights < 0.5, values[:, numeric_count:], partners[:, numeric_count:]
        )
        return points


@intermediate(sampled_rows, request)
def draw_interpolation(sample: Sample, request: MeasureRequest) -> Interpolation:
    """Pair each row with another random row of its class."""
    rng = np.random.default_rng([request.seed, 1])
    order = np.argsort(sample.labels, kind="stable")
    counts = np.bincount(sample.labels)
    class_sizes = counts[sample.labels]
    class_offsets = (np.cumsum(counts) - counts)[sample.labels]
    indices_in_class = np.argsort(order) - class_offsets
    shifts = 1 + rng.integers(np.maximum(class_sizes - 1, 1))
    partner_indices = order[class_offsets + (indices_in_class + shifts) % class_sizes]
    return Interpolation(partner_indices, rng.uniform(size=(len(sample), 1)))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Each row's nearest same-class neighbour and nearest enemy; -1 if it has none.

    Without classes, all rows count as one class.
    """

    same_class_indices: IntArray
    same_class_distances: FloatArray
    enemy_indices: IntArray
    enemy_distances: FloatArray
    misclassified: BoolArray


# Manhattan distance is Gower's times the column count, and no measure depends on that factor.
_METRICS: dict[str, Literal["manhattan", "euclidean"]] = {
    "gower": "manhattan",
    "euclidean": "euclidean",
}


class Geometry:
    """The intermediates of one distance. If `distance` is None, the request's is used."""

    def __init__(self, distance: str | None) -> None:
        def build_points(features: NormalisedFeatures, request: MeasureRequest) -> _core.Points:
            metric = _METRICS[distance or request.distance]
            return _core.Points(
                features.values, features.numeric_count, metric, request.thread_count
            )

        self.points = Intermediate(build_points, (normalise_features, request))
        self.neighbours = Intermediate(_find_neighbours, (self.points, sampled_rows))
        self.edges = Intermediate(_find_spanning_tree_edges, (self.points,))
        self.local_set_sizes = Intermediate(
            _count_local_sets, (self.points, self.neighbours, sampled_rows)
        )
        self.interpolated_errors = Intermediate(
            _find_interpolated_errors,
            (self.points, normalise_features, draw_interpolation, sampled_rows),
        )


def _find_neighbours(points: _core.Points, sample: Sample) -> Neighbours:
    labels = sample.labels if sample.task == "classification" else np.zeros(len(sample), np.int64)
    same_class_neighbours, enemies, misclassified = points.find_nearest_by_class(labels)
    return Neighbours(*same_class_neighbours, *enemies, misclassified)


def _find_spanning_tree_edges(points: _core.Points) -> IntArray:
    edges, _ = points.build_spanning_tree()
    return edges


def _count_local_sets(points: _core.Points, neighbours: Neighbours, sample: Sample) -> IntArray:
    return points.count_local_sets(sample.labels, neighbours.enemy_indices)


def _find_interpolated_errors(
    points: _core.Points, features: NormalisedFeatures, interpolation: Interpolation, sample: Sample
) -> BoolArray:
    queries = interpolation.interpolate_rows(features.values, features.numeric_count)
    nearest_indices, _ = points.find_nearest(queries, 1)
    return sample.labels[nearest_indices] != sample.labels


gower = Geometry("gower")
euclidean = Geometry("euclidean")
requested_geometry = Geometry(None)


def compute_boundary_mask(edges: IntArray, sample: Sample) -> BoolArray:
    """Return whether the minimum spanning tree joins each row to another class."""
    endpoint_labels = sample.labels[edges]
    crossing_edges = edges[endpoint_labels[:, 0] != endpoint_labels[:, 1]]
    return np.bincount(crossing_edges.ravel(), minlength=len(sample)) > 0


def sum_neighbour_distances(neighbours: Neighbours) -> tuple[float, float]:
    """Sum the same-class and the enemy distances, over rows that have a same-class neighbour."""
    has_neighbour = neighbours.same_class_indices >= 0
    same_class_sum = float(neighbours.same_class_distances[has_neighbour].sum())
    enemy_sum = float(neighbours.enemy_distances[has_neighbour].sum())
    if same_class_sum == 0 and enemy_sum == 0:
        raise Undefined("no row is any distance from a friend or an enemy")
    return same_class_sum, enemy_sum
