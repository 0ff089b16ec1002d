"""Ho and Basu's measures in their original orientation, with Euclidean distance."""

from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import sampled_rows
from sizeup.measures.engine.citations import HO_BASU
from sizeup.measures.engine.registry import CLASSIFICATION, Undefined, measure
from sizeup.measures.groups import complexity, general
from sizeup.measures.intermediates import class_pairs, geometry, splits
from sizeup.measures.intermediates.geometry import Neighbours, euclidean
from sizeup.measures.intermediates.separability import PlaneScores, score_min_slack_planes
from sizeup.utils.arrays import FloatArray, IntArray

ho_measure = partial(measure, tasks=CLASSIFICATION, citation=HO_BASU)

_NESTING_TOLERANCE = 1e-8
"""Exceeds the rounding error of `scale_to_unit_grid` in a distance over up to 30,000 columns."""


@ho_measure("ho.f1", class_pairs.compute_fisher_ratios)
def compute_f1(ratios: FloatArray) -> float:
    """Fisher's ratio in the best column. Higher is easier."""
    if np.isinf(ratios).any():
        raise Undefined("it is infinite: a column is constant in each of two classes, and differs")
    return float(ratios.mean())


@ho_measure("ho.f1v", class_pairs.compute_directional_fisher_ratios)
def compute_f1v(ratios: FloatArray) -> float:
    """Fisher's ratio along the best direction. Higher is easier."""
    return float(ratios.mean())


ho_measure("ho.f2", class_pairs.compute_overlap_volumes)(complexity.compute_f2)


@ho_measure("ho.f3", class_pairs.compute_overlap_fractions)
def compute_f3(fractions: FloatArray) -> float:
    """The fraction of rows that the best column separates. Higher is easier."""
    return 1 - float(fractions.mean())


@ho_measure("ho.f4", class_pairs.compute_collective_overlap_fractions)
def compute_f4(fractions: FloatArray) -> float:
    """The fraction of rows that all columns, used in turn, separate. Higher is easier."""
    return 1 - float(fractions.mean())


@ho_measure("ho.l1", score_min_slack_planes)
def get_l1(scores: PlaneScores) -> float:
    """The minimum mean slack of a separating plane; 0 if the classes are linearly separable."""
    return scores.loss


@ho_measure("ho.l2", score_min_slack_planes)
def get_l2(scores: PlaneScores) -> float:
    """The training error of the plane of minimum slack."""
    return scores.training_error


@ho_measure("ho.l3", score_min_slack_planes)
def get_l3(scores: PlaneScores) -> float:
    """The error of the plane of minimum slack on points interpolated within a class."""
    return scores.interpolated_error


ho_measure("ho.n1", euclidean.edges, sampled_rows)(complexity.compute_n1)


@ho_measure("ho.n2", euclidean.neighbours)
def compute_n2(neighbours: Neighbours) -> float:
    """The distance to the nearest same-class row, over that to the nearest enemy."""
    same_class_sum, enemy_sum = geometry.sum_neighbour_distances(neighbours)
    if enemy_sum == 0:
        raise Undefined("it is infinite: every row has a copy in another class")
    return same_class_sum / enemy_sum


ho_measure("ho.n3", euclidean.neighbours)(complexity.compute_n3)
ho_measure("ho.n4", euclidean.interpolated_errors)(complexity.compute_n4)


@ho_measure("ho.t1", euclidean.points, euclidean.neighbours, sampled_rows)
def compute_t1(points: _core.Points, neighbours: Neighbours, sample: Sample) -> float:
    """The fraction of spheres, grown to the nearest enemy, that lie in no other."""
    sphere_count = points.count_outermost_spheres(
        sample.labels, neighbours.enemy_indices, _NESTING_TOLERANCE
    )
    return sphere_count / len(sample)


ho_measure("ho.t2", general.get_source_rows)(general.compute_rows_per_feature)
ho_measure(
    "ho.best_cut",
    splits.compute_split_accuracy,
    meaning="The accuracy of the best split of one column.",
)(float)
ho_measure(
    "ho.best_pair",
    splits.compute_column_pair_accuracy,
    meaning="The accuracy of the best two-level tree of two columns.",
)(float)


@ho_measure("ho.fullest_spheres", euclidean.local_set_sizes, sampled_rows)
def compute_fullest_sphere_fraction(sizes: IntArray, sample: Sample) -> float:
    """The fraction of rows in each class's fullest sphere, grown to the nearest enemy."""
    max_sizes = np.zeros(sample.n_classes)
    np.maximum.at(max_sizes, sample.labels, sizes)
    return float(max_sizes.sum()) / len(sample)
