"""Vectorised evaluation of a numeric variable against every candidate threshold."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sizeup.rules.formatting import find_short_threshold
from sizeup.rules.relational.clauses import GREATER, LESS_OR_EQUAL, Constant, Literal
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray


class Thresholds(NamedTuple):
    """The thresholds between a variable's distinct values, for one of the two comparisons."""

    comparison: str
    distinct_values: FloatArray
    ranks: IntArray
    """Each binding's index in `distinct_values`. It passes the thresholds from that index on."""

    def count_passing(self, binding_mask: BoolArray, groups: IntArray | None = None) -> IntArray:
        """Count, for each threshold, the masked bindings that pass, or the `groups` with one."""
        value_count = len(self.distinct_values)
        ranks = self.ranks[binding_mask]
        if groups is not None and len(ranks):
            min_ranks = np.full(groups.max() + 1, value_count)
            np.minimum.at(min_ranks, groups[binding_mask], ranks)
            ranks = min_ranks
        return np.bincount(ranks, minlength=value_count).cumsum()[: value_count - 1]

    def build_literal(self, variable: int, threshold_index: int) -> Literal:
        lower, upper = sorted(self.distinct_values[threshold_index : threshold_index + 2].tolist())
        return Literal(self.comparison, (variable, Constant(find_short_threshold(lower, upper))))


def iter_thresholds(values: FloatArray) -> Iterator[Thresholds]:
    """Yield the thresholds of both comparisons, unless `values` are constant or contain NaN."""
    distinct_values, ranks = np.unique(values, return_inverse=True)
    if len(distinct_values) > 1 and not np.isnan(distinct_values[-1]):
        yield Thresholds(LESS_OR_EQUAL, distinct_values, ranks)
        yield Thresholds(GREATER, distinct_values[::-1], len(distinct_values) - 1 - ranks)
