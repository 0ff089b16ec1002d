"""Vilalta's measures of how the target varies among a row's neighbours, and how dense they are."""

from functools import partial
from typing import NamedTuple

import numpy as np

from sizeup import _core
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.measures.engine.citations import PYMFE
from sizeup.measures.engine.registry import intermediate
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.columns import normalise_target
from sizeup.measures.intermediates.geometry import euclidean
from sizeup.utils.arrays import FloatArray, IntArray

concept_measure = partial(vector_measure, citation=PYMFE)


class ConceptSums(NamedTuple):
    """Each row's weighted sums over the other rows, in the order that `_core` returns them.

    A target difference is 1 between classes, or a fraction of the target's range. A smooth weight
    falls to 0 at the maximum possible distance. A stepped weight halves at each integer distance.
    """

    smooth_weights: FloatArray
    smooth_differences: FloatArray
    smooth_distances: FloatArray
    stepped_weights: FloatArray
    stepped_differences: FloatArray


@intermediate(euclidean.points, normalise_target)
def compute_concept_sums(points: _core.Points, target: FloatArray | IntArray) -> ConceptSums:
    return ConceptSums(*points.compute_concept_sums(target.astype(np.float64)).T)


@concept_measure("concept.conceptvar", compute_concept_sums, tasks=SUPERVISED_TASKS)
def compute_concept_variation(sums: ConceptSums) -> FloatArray:
    """How far the target differs around each row, as a mean weighted by proximity."""
    return sums.smooth_differences / sums.smooth_weights


@concept_measure("concept.wg_dist", compute_concept_sums)
def compute_weighted_distances(sums: ConceptSums) -> FloatArray:
    """Each row's distance from the others, as a mean weighted by proximity."""
    return sums.smooth_distances / sums.smooth_weights


@concept_measure("concept.impconceptvar", compute_concept_sums, tasks=SUPERVISED_TASKS)
def get_improved_concept_variation(sums: ConceptSums) -> FloatArray:
    """How far the target differs around each row, as a sum that halves at each unit of distance."""
    return sums.stepped_differences


@concept_measure("concept.cohesiveness", compute_concept_sums)
def get_cohesiveness(sums: ConceptSums) -> FloatArray:
    """The rows around each row, in a count that halves at each unit of distance."""
    return sums.stepped_weights
