"""Partitions of rows into blocks of equal values: the indiscernibility classes of rough sets.

A partition is an array with the block number of each row. The numbers need not be consecutive.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.errors import InputError
from sizeup.utils.validation import check_number

_MAX_BLOCK_NUMBERS_PER_ROW = 8
"""Blocks are renumbered if their numbers may exceed this multiple of the row count."""

type Codes = NDArray[np.integer]


def partition_rows(
    columns: Iterable[Codes], row_count: int, initial_blocks: IntArray | None = None
) -> IntArray:
    """Partition the rows by `columns`, within `initial_blocks` if they are given."""
    blocks = np.zeros(row_count, np.int64) if initial_blocks is None else initial_blocks
    block_bound = int(blocks.max(initial=0)) + 1
    for codes in columns:
        code_bound = int(codes.max(initial=0)) + 1
        # Renumbering is the expensive step, so it is deferred until the numbers would overflow.
        if block_bound * code_bound >= 2**63:
            blocks, distinct_blocks = pd.factorize(blocks)
            block_bound = len(distinct_blocks)
        blocks = blocks * code_bound + codes
        block_bound *= code_bound
    if block_bound > _MAX_BLOCK_NUMBERS_PER_ROW * row_count:
        return pd.factorize(blocks)[0]
    return blocks


def refine_partition(blocks: IntArray, codes: Codes) -> IntArray:
    """Split `blocks` by one more column."""
    return partition_rows([codes], len(blocks), blocks)


def iter_leave_one_out_partitions(
    columns: Codes, initial_blocks: IntArray | None = None
) -> Iterator[IntArray]:
    """For each column, yield the partition by all the others. Bisection takes n log n steps."""
    row_count = columns.shape[1]
    if len(columns) == 1:
        yield partition_rows((), row_count, initial_blocks)
        return
    first_half, second_half = np.array_split(columns, 2)
    for half, other_half in ((first_half, second_half), (second_half, first_half)):
        blocks = partition_rows(other_half, row_count, initial_blocks)
        yield from iter_leave_one_out_partitions(half, blocks)


def compute_block_sizes(blocks: IntArray) -> IntArray:
    """Compute the size of each row's block."""
    return np.bincount(blocks)[blocks]


def count_pairs_within_blocks(blocks: IntArray) -> int:
    """Count the ordered pairs of rows in the same block, including each row with itself."""
    sizes = np.bincount(blocks)
    return int(sizes @ sizes)


def count_conflicts(blocks: IntArray, decisions: Codes) -> int:
    """Count the ordered pairs of rows that have the same block and different decisions."""
    pair_count = count_pairs_within_blocks(blocks)
    return pair_count - count_pairs_within_blocks(refine_partition(blocks, decisions))


def compute_precision(beta: float) -> Fraction:
    """Compute 1 - β as an exact fraction, undoing the rounding error of `beta`."""
    check_number("beta", beta, 0, 0.5)
    if beta == 0.5:
        raise InputError("beta must be below 0.5.")
    return 1 - Fraction(beta).limit_denominator(10**6)


def satisfies_precision(counts: IntArray, totals: IntArray, precision: Fraction) -> BoolArray:
    """Test `counts / totals >= precision` in exact arithmetic."""
    return counts * precision.denominator >= totals * precision.numerator


def compute_positive_region(blocks: IntArray, decisions: Codes, precision: Fraction) -> BoolArray:
    """Mark the rows of the blocks in which one decision has a fraction of at least `precision`."""
    decision_counts = compute_block_sizes(refine_partition(blocks, decisions))
    is_majority = satisfies_precision(decision_counts, compute_block_sizes(blocks), precision)
    return np.bincount(blocks, is_majority)[blocks] > 0
