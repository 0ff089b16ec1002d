"""The support of itemsets, with each level of each discretised column as an item."""

import numpy as np

from sizeup.measures.engine.citations import PYMFE
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.contingency import (
    CooccurrenceMatrix,
    compute_cooccurrences,
    discretise_columns,
)
from sizeup.utils.arrays import FloatArray, IntArray


@vector_measure("itemset.one_itemset", discretise_columns, citation=PYMFE)
def compute_item_support(column_codes: list[IntArray]) -> FloatArray:
    """The fraction of rows at each level of each column."""
    return np.concatenate([np.bincount(codes) / len(codes) for codes in column_codes])


@vector_measure("itemset.two_itemset", compute_cooccurrences, citation=PYMFE)
def compute_exclusive_support(cooccurrences: CooccurrenceMatrix) -> FloatArray:
    """For two levels of different columns, the fraction of rows that has exactly one."""
    marginals = np.diag(cooccurrences.fractions)
    exclusive_fractions = marginals + marginals[:, None] - 2 * cooccurrences.fractions
    column_indices = cooccurrences.column_indices
    return exclusive_fractions[column_indices[:, None] < column_indices]
