"""Ranks of columns in any subset of the rows, without sorting again."""

import numpy as np
from numpy.typing import NDArray

from sizeup.utils.arrays import FloatArray, IntArray, compute_dense_ranks, divide_or_zero

type CentredRanks = NDArray[np.int32]


def compute_column_ranks(values: FloatArray) -> IntArray:
    """Return the dense ranks, from 0, of each column of `values` as one row of the result."""
    return np.array([compute_dense_ranks(column) for column in values.T])


def compute_centred_ranks(dense_ranks: IntArray) -> CentredRanks:
    """Return twice each value's average rank, minus twice the mean rank: integers that sum to 0."""
    column_count, row_count = dense_ranks.shape
    rank_count = dense_ranks.max() + 1
    flat_indices = dense_ranks + rank_count * np.arange(column_count)[:, None]
    flat_counts = np.bincount(flat_indices.ravel(), minlength=rank_count * column_count)
    counts = flat_counts.reshape(-1, rank_count)
    ranks = 2 * counts.cumsum(axis=1) - counts - row_count
    return np.ascontiguousarray(ranks.astype(np.int32).ravel()[flat_indices])


def compute_correlations_with_last(ranks: CentredRanks) -> FloatArray:
    """Compute the absolute Spearman correlation of each row with the last; 0 with a constant."""
    values = ranks.astype(np.float64)
    squares = np.einsum("ij,ij->i", values, values)
    return divide_or_zero(np.abs(values[:-1] @ values[-1]), np.sqrt(squares[:-1] * squares[-1]))
