"""Discretised columns and the co-occurrence of their levels, for count-based measures."""

from dataclasses import dataclass

import numpy as np

from sizeup.data.sample import Sample
from sizeup.measures.engine.cache import sampled_rows
from sizeup.measures.engine.registry import Undefined, intermediate
from sizeup.preprocessing.encoding import MAX_INDICATORS, to_level_codes
from sizeup.utils.arrays import FloatArray, IntArray

_MAX_PAIRED_COLUMNS = 64
"""Only the first columns are paired. Their order is canonical, and independent of the file's."""
_MAX_BIN_COUNT = 40


def discretise_column(column: FloatArray, is_categorical: bool) -> IntArray:
    """Encode a column as consecutive levels from 0. Missing values form a level of their own.

    Rare categories are merged into one level. Numbers go into equal-frequency bins, whose count is
    the cube root of the row count.
    """
    if is_categorical:
        codes = to_level_codes(column)
        most_frequent_first = np.argsort(-np.bincount(codes), kind="stable")
        frequency_ranks = np.argsort(most_frequent_first)
        return np.minimum(frequency_ranks[codes], MAX_INDICATORS - 1)
    sorted_values = np.sort(column[~np.isnan(column)])
    bin_count = min(int(len(column) ** (1 / 3)), _MAX_BIN_COUNT)
    upper_edges = sorted_values
    if len(sorted_values):
        edge_indices = np.arange(1, bin_count + 1) * (len(sorted_values) - 1) // bin_count
        upper_edges = sorted_values[edge_indices]
    codes = np.searchsorted(upper_edges, column)
    consecutive_codes = np.cumsum(np.bincount(codes) > 0) - 1
    return consecutive_codes[codes]


@intermediate(sampled_rows)
def discretise_columns(sample: Sample) -> list[IntArray]:
    return list(map(discretise_column, sample.values.T, sample.categorical, strict=True))


@dataclass(frozen=True, eq=False)
class CooccurrenceMatrix:
    """The fraction of rows that has each pair of levels, and the column index of each level."""

    fractions: FloatArray
    column_indices: IntArray

    @property
    def column_offsets(self) -> IntArray:
        """The index of each column's first level."""
        return np.flatnonzero(np.diff(self.column_indices, prepend=-1))


@intermediate(discretise_columns)
def compute_cooccurrences(column_codes: list[IntArray]) -> CooccurrenceMatrix:
    if len(column_codes) < 2:
        raise Undefined("it needs two columns")
    codes = np.array(column_codes[:_MAX_PAIRED_COLUMNS])
    level_counts = codes.max(axis=1) + 1
    offsets = np.cumsum(level_counts) - level_counts
    total_levels = level_counts.sum()
    global_codes = codes + offsets[:, None]
    counts = np.zeros((total_levels, total_levels))
    for index, (offset, level_count) in enumerate(zip(offsets, level_counts, strict=True)):
        pair_codes = global_codes[index:] + codes[index] * total_levels
        pair_counts = np.bincount(pair_codes.ravel(), minlength=level_count * total_levels)
        counts[offset : offset + level_count] = pair_counts.reshape(level_count, total_levels)
    fractions = np.maximum(counts, counts.T) / codes.shape[1]
    column_indices = np.repeat(np.arange(len(level_counts)), level_counts)
    return CooccurrenceMatrix(fractions, column_indices)
