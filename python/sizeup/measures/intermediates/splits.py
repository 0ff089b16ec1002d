"""The accuracy of the best splits on one column and on two, averaged over pairs of classes."""

import numpy as np

from sizeup import _core
from sizeup.measures.engine.cache import MeasureRequest, request
from sizeup.measures.engine.registry import intermediate
from sizeup.measures.intermediates.class_pairs import (
    PairRows,
    concatenate_with_signs,
    find_pair_rows,
)
from sizeup.measures.intermediates.columns import normalise_columns
from sizeup.measures.intermediates.ranks import compute_column_ranks
from sizeup.utils.arrays import FloatArray, IntArray

_MAX_PAIRED_COLUMNS = 32
"""Only the columns with the best single splits are paired."""


def _count_correct_by_best_split(ranks: IntArray, signs: FloatArray) -> FloatArray:
    """Count, for each column, the rows that its best split classifies correctly."""
    correct_minus_incorrect = []
    for column in ranks:
        left_sums = np.bincount(column, signs).cumsum()
        correct_minus_incorrect.append(np.abs(2 * left_sums - signs.sum()).max())
    return (len(signs) + np.array(correct_minus_incorrect)) / 2


@intermediate(normalise_columns, find_pair_rows)
def compute_split_accuracy(columns: FloatArray, pairs: list[PairRows]) -> float:
    ranks = compute_column_ranks(columns)
    accuracies = []
    for first, second in pairs:
        row_indices, signs = concatenate_with_signs(first, second)
        correct_counts = _count_correct_by_best_split(ranks[:, row_indices], signs)
        accuracies.append(correct_counts.max() / len(row_indices))
    return float(np.mean(accuracies))


@intermediate(normalise_columns, find_pair_rows, request)
def compute_column_pair_accuracy(
    columns: FloatArray, pairs: list[PairRows], request: MeasureRequest
) -> float:
    accuracies = []
    for first, second in pairs:
        row_indices, signs = concatenate_with_signs(first, second)
        ranks = compute_column_ranks(columns[row_indices])
        correct_counts = _count_correct_by_best_split(ranks, signs)
        best_columns = np.argsort(-correct_counts, kind="stable")[:_MAX_PAIRED_COLUMNS]
        correct_count = _core.score_best_column_pair(
            ranks[best_columns].astype(np.int32), signs.astype(np.int32), request.thread_count
        )
        accuracies.append(correct_count / len(row_indices))
    return float(np.mean(accuracies))
