"""Detecting duplicate rows, as opposed to the chance repeats of a few discrete columns."""

import numpy as np
import pandas as pd

from sizeup.utils.arrays import FloatArray, HashArray, IntArray, hash_splitmix64

_MIN_DISTINCT_FRACTION = 0.1
"""Below this fraction of distinct rows, the table records the frequencies of a few combinations."""


def find_duplicate_groups(values: FloatArray) -> IntArray | None:
    """Return a group code for each row if rows repeat far more than by chance; otherwise None."""
    hashes = _hash_rows(values)
    if hashes is None:
        return None
    groups, distinct_hashes = pd.factorize(hashes)
    distinct_count = len(distinct_hashes)
    duplicate_count = len(values) - distinct_count
    if duplicate_count < 2 or distinct_count < max(10, _MIN_DISTINCT_FRACTION * len(values)):
        return None
    expected_count = _estimate_chance_duplicates(values)
    threshold = 2 * expected_count + 2 * np.sqrt(expected_count)
    return groups.astype(np.int64) if duplicate_count > threshold else None


def _update_hashes(hashes: HashArray, column: FloatArray) -> HashArray:
    words = np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)  # -0.0 becomes 0.0
    return hash_splitmix64(hashes + words + np.uint64(1))


def _hash_rows(values: FloatArray) -> HashArray | None:
    """Hash each row. Return None early if the most varied columns already distinguish all rows."""
    hashes = np.zeros(len(values), dtype=np.uint64)
    sorted_head = np.sort(values[:200], axis=0)
    distinct_counts = np.count_nonzero(sorted_head[1:] > sorted_head[:-1], axis=0)
    column_order = np.argsort(-distinct_counts, kind="stable")
    for hashed_count, column_index in enumerate(column_order, 1):
        hashes = _update_hashes(hashes, values[:, column_index])
        if hashed_count in (3, 6, 16) and np.diff(np.sort(hashes)).all():
            return None
    return hashes


def _count_values(column: FloatArray) -> IntArray:
    """Return sorted value counts, which are independent of row order, units and level names."""
    codes, _ = pd.factorize(column)
    return np.sort(np.bincount(codes + 1))


def _estimate_chance_duplicates(values: FloatArray) -> float:
    """Estimate how many rows repeat if each column is shuffled independently."""
    row_count = len(values)
    rng = np.random.default_rng(0)
    histograms = sorted(map(_count_values, values.T), key=np.ndarray.tobytes)
    order = rng.permutation(row_count)
    trial_count = max(1, min(10, 20_000 // row_count))
    duplicate_counts = []
    for _ in range(trial_count):
        hashes = np.zeros(row_count, dtype=np.uint64)
        for counts in histograms:
            rng.shuffle(order)
            column = np.repeat(np.arange(len(counts), dtype=float), counts)
            hashes = _update_hashes(hashes, column[order])
            if counts[-1] * 4 < row_count and len(pd.unique(hashes)) == row_count:
                break
        duplicate_counts.append(row_count - len(pd.unique(hashes)))
    return float(np.mean(duplicate_counts))
