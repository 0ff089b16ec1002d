"""The search of correlation-based feature selection (Hall 1999). It needs no scikit-learn."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from sizeup.utils.arrays import (
    FloatArray,
    IntArray,
    compute_explained_fraction,
    standardise_columns,
)

_MAX_CANDIDATE_COUNT = 5
_MIN_MERIT_GAIN = 1e-5


class _Candidate(NamedTuple):
    columns: frozenset[int]
    merit: float


def select_columns(
    X: FloatArray,
    y: FloatArray | IntArray,
    max_stale_steps: int = 5,
    locally_predictive: bool = True,
) -> tuple[list[int], float]:
    """Return the selected column indices, and the search's best merit. Integer `y` is classes."""
    standardised = standardise_columns(X)
    if y.dtype.kind == "i":
        relevances = np.sqrt(compute_explained_fraction(standardised, y.astype(np.int64)))
    else:
        relevances = np.abs(standardise_columns(y.astype(np.float64)) @ standardised)
    is_constant = np.asarray(~standardised.any(axis=0))

    @cache
    def compute_redundancies(column: int) -> FloatArray:
        """Compute one row on demand: a wide table's correlation matrix would not fit in memory."""
        correlations = np.abs(standardised[:, column] @ standardised)
        return np.where(is_constant | is_constant[column], 1.0, correlations)

    selected, merit = _search_best_first(relevances, compute_redundancies, max_stale_steps)
    if locally_predictive:
        redundancy_rows = [np.zeros(len(relevances)), *map(compute_redundancies, selected)]
        max_redundancies = np.max(redundancy_rows, axis=0)
        for column in _argsort_descending(relevances).tolist():
            if column not in selected and max_redundancies[column] <= relevances[column] + 1e-9:
                selected |= {column}
                max_redundancies = np.maximum(max_redundancies, compute_redundancies(column))
    return sorted(selected), merit


def _search_best_first(
    relevances: FloatArray, compute_redundancies: Callable[[int], FloatArray], max_stale_steps: int
) -> _Candidate:
    """Maximise the sum of the relevances divided by the root of the sum of all redundancies."""
    best = _Candidate(frozenset(), 0.0)
    candidates = [best]
    stale_step_count = 0
    while candidates and stale_step_count < max_stale_steps:
        subset = candidates.pop(0).columns
        members = sorted(subset)
        redundancy_sums = sum(map(compute_redundancies, members), np.zeros(len(relevances)))
        merits = relevances[members].sum() + relevances
        merits /= np.sqrt(redundancy_sums[members].sum() + 2 * redundancy_sums + 1)
        merits[members] = -1
        extensions = [
            _Candidate(subset | {column}, float(merits[column]))
            for column in _argsort_descending(merits)[:_MAX_CANDIDATE_COUNT].tolist()
            if column not in subset
        ]
        candidates += extensions
        candidates.sort(key=lambda candidate: -round(candidate.merit, 9))
        del candidates[_MAX_CANDIDATE_COUNT:]
        stale_step_count += 1
        if extensions and extensions[0].merit > best.merit + _MIN_MERIT_GAIN:
            best = extensions[0]
            stale_step_count = 0
    return best


def _argsort_descending(values: FloatArray) -> IntArray:
    """Sort stably, with values that differ only by rounding error as ties."""
    return np.argsort(-values.round(9), kind="stable")
