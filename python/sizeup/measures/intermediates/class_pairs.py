"""Quantities that are defined for two classes, computed for each pair of classes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import MeasureRequest, request, sampled_rows
from sizeup.measures.engine.registry import Intermediate, intermediate
from sizeup.measures.intermediates.columns import Columns, sampled_columns
from sizeup.utils.arrays import (
    BoolArray,
    FloatArray,
    IntArray,
    compute_principal_axes,
    divide_or_zero,
)

MAX_PAIR_COUNT = 1225
"""The number of pairs of 50 classes. With more classes, this many pairs are sampled."""

type PairRows = tuple[IntArray, IntArray]
"""The row indices of each of two classes."""


@intermediate(sampled_rows, request)
def select_class_pairs(sample: Sample, request: MeasureRequest) -> list[tuple[int, int]]:
    pairs = list(combinations(range(sample.n_classes), 2))
    if len(pairs) <= MAX_PAIR_COUNT:
        return pairs
    rng = np.random.default_rng([request.seed, 2])
    return [pairs[index] for index in rng.choice(len(pairs), MAX_PAIR_COUNT, replace=False)]


@intermediate(sampled_rows, select_class_pairs)
def find_pair_rows(sample: Sample, pairs: list[tuple[int, int]]) -> list[PairRows]:
    class_rows = [np.flatnonzero(sample.labels == label) for label in range(sample.n_classes)]
    return [(class_rows[first], class_rows[second]) for first, second in pairs]


def concatenate_with_signs(first: IntArray, second: IntArray) -> tuple[IntArray, FloatArray]:
    """Return the row indices of two classes, and the sign 1 for `first` and -1 for `second`."""
    signs = np.repeat([1.0, -1.0], [len(first), len(second)])
    return np.concatenate([first, second]), signs


@dataclass(frozen=True, eq=False)
class ClassRows:
    """The rows of one class, and the range of each column in them."""

    values: FloatArray
    minimum: FloatArray
    maximum: FloatArray

    @classmethod
    def from_values(cls, values: FloatArray) -> ClassRows:
        return cls(values, values.min(axis=0), values.max(axis=0))

    def __len__(self) -> int:
        return len(self.values)

    def compute_overlap_mask(self, other: ClassRows) -> BoolArray:
        """Return whether each cell lies within its column's range in `other`."""
        return (self.values >= other.minimum) & (self.values <= other.maximum)

    def compute_deviations(self) -> FloatArray:
        """Return the deviations from the mean, which are exactly 0 in a constant column."""
        shifted = self.values - self.minimum
        return shifted - shifted.mean(axis=0)

    def select_rows(self, row_mask: BoolArray) -> FloatArray:
        """Return the values of the rows in `row_mask`, in column-major order."""
        return self.values.T.compress(row_mask, axis=1).T


@intermediate(sampled_columns, sampled_rows)
def split_by_class(columns: Columns, sample: Sample) -> list[ClassRows]:
    order = np.argsort(sample.labels, kind="stable")
    # Subtracting the first row removes any large offset, which would make the means imprecise.
    values = columns.values[order] - columns.values[0]
    boundaries = np.cumsum(np.bincount(sample.labels))[:-1]
    return [ClassRows.from_values(np.asfortranarray(part)) for part in np.split(values, boundaries)]


def declare_pairwise(compute: Callable[[ClassRows, ClassRows], float]) -> Intermediate[FloatArray]:
    """Declare an intermediate that holds the result of `compute` for each pair of classes."""

    def map_pairs(classes: list[ClassRows], pairs: list[tuple[int, int]]) -> FloatArray:
        return np.array([compute(classes[first], classes[second]) for first, second in pairs])

    return Intermediate(map_pairs, (split_by_class, select_class_pairs))


def _compute_mean_differences(first: ClassRows, second: ClassRows) -> FloatArray:
    return first.values.mean(axis=0) - second.values.mean(axis=0)


@declare_pairwise
def compute_fisher_ratios(first: ClassRows, second: ClassRows) -> float:
    """Compute the best column's squared mean difference over the sum of population variances."""
    squared_differences = _compute_mean_differences(first, second) ** 2
    first_variances = (first.compute_deviations() ** 2).mean(axis=0)
    second_variances = (second.compute_deviations() ** 2).mean(axis=0)
    variance_sums = first_variances + second_variances
    if ((variance_sums == 0) & (first.minimum != second.minimum)).any():
        return np.inf
    return float(divide_or_zero(squared_differences, variance_sums).max())


@declare_pairwise
def compute_directional_fisher_ratios(first: ClassRows, second: ClassRows) -> float:
    """Compute the squared Mahalanobis distance between the means, by the pseudo-inverse."""
    row_count = len(first) + len(second)
    stds = np.concatenate([first.values, second.values]).std(axis=0)
    varying_mask = (first.minimum != second.maximum) | (first.maximum != second.minimum)
    if not varying_mask.any():
        return 0.0
    weighted_deviations = [
        rows.compute_deviations() * np.sqrt(len(rows) / row_count / max(len(rows) - 1, 1))
        for rows in (first, second)
    ]
    deviations = np.concatenate(weighted_deviations)[:, varying_mask] / stds[varying_mask]
    differences = _compute_mean_differences(first, second)[varying_mask] / stds[varying_mask]
    variances, axes = compute_principal_axes(deviations)
    return float(((differences @ axes) ** 2 / variances).sum())


@declare_pairwise
def compute_overlap_volumes(first: ClassRows, second: ClassRows) -> float:
    """Compute the product, over columns, of the overlap as a fraction of the joint range."""
    overlap_start = np.maximum(first.minimum, second.minimum)
    overlap_end = np.minimum(first.maximum, second.maximum)
    overlaps = (overlap_end - overlap_start).clip(min=0)
    ranges = np.maximum(first.maximum, second.maximum) - np.minimum(first.minimum, second.minimum)
    return float(np.prod(overlaps[ranges > 0] / ranges[ranges > 0]))


@declare_pairwise
def compute_overlap_fractions(first: ClassRows, second: ClassRows) -> float:
    """Compute the minimum, over columns, of the fraction of rows in the overlap."""
    first_counts = first.compute_overlap_mask(second).sum(axis=0)
    second_counts = second.compute_overlap_mask(first).sum(axis=0)
    return float((first_counts + second_counts).min() / (len(first) + len(second)))


@declare_pairwise
def compute_collective_overlap_fractions(first: ClassRows, second: ClassRows) -> float:
    """Compute the fraction of rows left after each column, best first, drops those it separates."""
    row_count = len(first) + len(second)
    unused_mask = np.ones(first.values.shape[1], bool)
    while unused_mask.any():
        first_mask = first.compute_overlap_mask(second)
        second_mask = second.compute_overlap_mask(first)
        counts = np.count_nonzero(first_mask, axis=0) + np.count_nonzero(second_mask, axis=0)
        counts = np.where(unused_mask, counts, row_count + 1)
        best_column = counts.argmin()
        if counts[best_column] == len(first) + len(second):
            break
        unused_mask[best_column] = False
        first_values = first.select_rows(first_mask[:, best_column])
        second_values = second.select_rows(second_mask[:, best_column])
        if not len(first_values) or not len(second_values):
            return 0.0
        first = ClassRows.from_values(first_values)
        second = ClassRows.from_values(second_values)
    return (len(first) + len(second)) / row_count
