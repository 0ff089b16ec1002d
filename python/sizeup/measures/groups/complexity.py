"""Lorena's measures of how hard the classes are to separate: 0 is easy, 1 is hard."""

from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import sampled_rows
from sizeup.measures.engine.citations import LORENA_2019
from sizeup.measures.engine.registry import CLASSIFICATION, Undefined, measure
from sizeup.measures.groups import general, pca
from sizeup.measures.intermediates import class_pairs, geometry, neighbour_graph
from sizeup.measures.intermediates.columns import ALL_COLUMNS_VERSION, Columns, sampled_columns
from sizeup.measures.intermediates.geometry import Neighbours, requested_geometry
from sizeup.measures.intermediates.separability import PlaneScores, score_svm_planes
from sizeup.utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_entropy,
    compute_explained_fraction,
)

lorena_measure = partial(measure, tasks=CLASSIFICATION, citation=LORENA_2019)
lorena_pca_measure = partial(lorena_measure, unit_free=False, version=ALL_COLUMNS_VERSION)


@lorena_measure("complexity.f1", sampled_columns, sampled_rows, default=True)
def compute_f1(columns: Columns, sample: Sample) -> float:
    """The fraction of the best column's variance that lies within classes."""
    return 1 - float(compute_explained_fraction(columns.values, sample.labels).max())


@lorena_measure("complexity.f1v", class_pairs.compute_directional_fisher_ratios)
def compute_f1v(ratios: FloatArray) -> float:
    """1 / (1 + Fisher's ratio) along the best direction."""
    return float((1 / (1 + ratios)).mean())


@lorena_measure("complexity.f2", class_pairs.compute_overlap_volumes)
def compute_f2(volumes: FloatArray) -> float:
    """The volume of the box in which the classes overlap."""
    return float(volumes.mean())


@lorena_measure("complexity.f3", class_pairs.compute_overlap_fractions, default=True)
def compute_f3(fractions: FloatArray) -> float:
    """The fraction of rows that the best column leaves in the overlap."""
    return float(fractions.mean())


@lorena_measure("complexity.f4", class_pairs.compute_collective_overlap_fractions)
def compute_f4(fractions: FloatArray) -> float:
    """The fraction of rows that all columns, used in turn, leave in the overlap."""
    return float(fractions.mean())


@lorena_measure("complexity.l1", score_svm_planes)
def get_l1(scores: PlaneScores) -> float:
    """How far a linear support vector machine's errors lie beyond its plane."""
    return scores.loss


@lorena_measure("complexity.l2", score_svm_planes)
def get_l2(scores: PlaneScores) -> float:
    """The training error of a linear support vector machine."""
    return scores.training_error


@lorena_measure("complexity.l3", score_svm_planes)
def get_l3(scores: PlaneScores) -> float:
    """A linear support vector machine's error on points interpolated within a class."""
    return scores.interpolated_error


@lorena_measure("complexity.n1", requested_geometry.edges, sampled_rows, default=True)
def compute_n1(edges: IntArray, sample: Sample) -> float:
    """The fraction of rows on a class boundary, by the minimum spanning tree."""
    return float(geometry.compute_boundary_mask(edges, sample).mean())


@lorena_measure("complexity.n2", requested_geometry.neighbours, default=True)
def compute_n2(neighbours: Neighbours) -> float:
    """The distance to the nearest same-class row, over that plus the nearest enemy's."""
    same_class_sum, enemy_sum = geometry.sum_neighbour_distances(neighbours)
    return same_class_sum / (same_class_sum + enemy_sum)


@lorena_measure("complexity.n3", requested_geometry.neighbours, default=True)
def compute_n3(neighbours: Neighbours) -> float:
    """The fraction of rows whose nearest neighbour is of another class."""
    return float(neighbours.misclassified.mean())


@lorena_measure("complexity.n4", requested_geometry.interpolated_errors)
def compute_n4(error_mask: BoolArray) -> float:
    """The nearest neighbour's error on points interpolated within a class."""
    return float(error_mask.mean())


@lorena_measure(
    "complexity.t1", requested_geometry.points, requested_geometry.neighbours, sampled_rows
)
def compute_t1(points: _core.Points, neighbours: Neighbours, sample: Sample) -> float:
    """The number of single-class spheres needed to cover the rows, over the rows."""
    spheres = points.find_covering_spheres(sample.labels, neighbours.enemy_indices)
    return len(spheres) / len(sample)


@lorena_measure("complexity.lsc", requested_geometry.local_set_sizes)
def compute_lsc(sizes: IntArray) -> float:
    """The fraction of rows that are no nearer to a row than its nearest enemy is."""
    return 1 - float(sizes.mean()) / len(sizes)


@lorena_measure("complexity.density", neighbour_graph.compute_degrees)
def compute_density(degrees: FloatArray) -> float:
    """The fraction of pairs of rows that are not same-class neighbours."""
    return 1 - float(degrees.mean()) / (len(degrees) - 1)


@lorena_measure(
    "complexity.cls_coef", neighbour_graph.build_class_graphs, neighbour_graph.compute_degrees
)
def compute_cls_coef(graphs: list[_core.NeighbourGraph], degrees: FloatArray) -> float:
    """The fraction of pairs of a row's same-class neighbours that are not neighbours."""
    triple_count = float(degrees @ (degrees - 1) / 2)
    if not triple_count:
        raise Undefined("no row is near two others of its class")
    triangle_count = sum(graph.count_triangles() for graph in graphs)
    return 1 - 3 * triangle_count / triple_count


@lorena_measure("complexity.hubs", neighbour_graph.compute_hub_scores, sampled_rows)
def compute_hubs(scores: FloatArray, sample: Sample) -> float:
    """How few rows are well connected to the densest group of same-class neighbours."""
    return 1 - float(scores.sum()) / len(sample)


lorena_measure("complexity.t2", general.get_source_rows)(general.compute_features_per_row)


@lorena_pca_measure("complexity.t3", pca.compute_variance_percentages, general.get_source_rows)
def compute_t3(percentages: FloatArray, sample: Sample) -> float:
    """The principal components that explain 95% of the variance, over the rows."""
    return pca.compute_95_fraction(percentages) * len(percentages) / len(sample)


lorena_pca_measure("complexity.t4", pca.compute_variance_percentages)(pca.compute_95_fraction)


@lorena_measure("complexity.c1", general.compute_class_proportions)
def compute_c1(proportions: FloatArray) -> float:
    """How far the classes' entropy is below its maximum."""
    max_entropy = float(np.log2(len(proportions)))
    return max(0.0, 1 - compute_entropy(proportions) / max_entropy)


@lorena_measure("complexity.c2", general.compute_class_proportions)
def compute_c2(proportions: FloatArray) -> float:
    """The imbalance of the classes."""
    odds = proportions / (1 - proportions)
    imbalance_ratio = float((len(proportions) - 1) * odds.mean())
    return max(0.0, 1 - 1 / imbalance_ratio)
