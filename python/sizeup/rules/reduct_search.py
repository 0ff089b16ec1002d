"""Reducts: the minimal sets of columns that discern the rows as well as all columns do."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import combinations
from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.io.read_options import TableLike
from sizeup.rules.discretisation import (
    DiscretisationOptionsWithY,
    DiscretisedTable,
    discretise_continuous_columns,
)
from sizeup.rules.partitions import (
    Codes,
    compute_positive_region,
    compute_precision,
    count_conflicts,
    count_pairs_within_blocks,
    iter_leave_one_out_partitions,
    partition_rows,
    refine_partition,
)
from sizeup.rules.search_limits import build_limit_error
from sizeup.utils.arrays import IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.validation import check_count

DEFAULT_COLUMN_SET_LIMIT = 5000
_MAX_COMPARED_PAIRS = 1000

type ColumnSet = frozenset[int]


@entry_point
def reducts(
    table: TableLike | DiscretisedTable,
    target: str | int | None = None,
    *,
    task: str | None = None,
    beta: float = 0,
    greedy: bool = False,
    limit: int = DEFAULT_COLUMN_SET_LIMIT,
    **options: Unpack[DiscretisationOptionsWithY],
) -> list[frozenset[str]]:
    """Find every reduct (Pawlak 1991).

    Parameters
    ----------
    table : Table or any source of `sizeup.read`
    target : str or int, default=None
        The decision, whose dependency on the columns a reduct must preserve. Without a target, a
        reduct must discern every pair of different rows.
    task : str, default=None
        As in `sizeup.read`.
    beta : float, default=0
        A block determines a decision if at most this fraction of its rows has another one
        (Ziarko 1993).
    greedy : bool, default=False
        Whether to find only one reduct, in time linear in the rows and for any number of columns.
        With `beta` it reaches at least the dependency of all columns, and need not be minimal.
    limit : int, default=5000
        The maximum number of candidate sets of columns.
    **options
        Passed to `discretise`. Only numeric columns with more than ten distinct values are binned.

    Returns
    -------
    reducts : list of frozenset of str
        Sets of column names, the smallest first.

    Raises
    ------
    InputError
        If the search exceeds `limit`.
    """
    check_count("limit", limit, 1)
    discretised = discretise_continuous_columns(table, target=target, task=task, **options)
    system = _DecisionSystem(discretised, compute_precision(beta))
    if greedy:
        column_sets = [system.find_greedy_reduct()]
    elif beta and discretised.target:
        column_sets = system.find_reducts_exhaustively(limit)
    else:
        column_sets = system.find_minimal_hitting_sets(limit)
    column_sets.sort(key=lambda columns: (len(columns), sorted(columns)))
    return [_get_column_names(discretised, columns) for columns in column_sets]


@entry_point
def core(
    table: TableLike | DiscretisedTable,
    target: str | int | None = None,
    *,
    task: str | None = None,
    beta: float = 0,
    limit: int = DEFAULT_COLUMN_SET_LIMIT,
    **options: Unpack[DiscretisationOptionsWithY],
) -> frozenset[str]:
    """Find the columns that are in every reduct.

    Parameters
    ----------
    table, target, task, beta, limit, **options
        As in `reducts`. `limit` applies only if `beta` is above 0.

    Returns
    -------
    names : frozenset of str
    """
    if beta:  # Dependency is then not monotone, so removing one column at a time is not enough.
        all_reducts = reducts(table, target, task=task, beta=beta, limit=limit, **options)
        return frozenset.intersection(*all_reducts)
    discretised = discretise_continuous_columns(table, target=target, task=task, **options)
    columns = _DecisionSystem(discretised, Fraction(1)).find_indispensable_columns()
    return _get_column_names(discretised, columns)


def _get_column_names(table: DiscretisedTable, columns: Iterable[int]) -> frozenset[str]:
    return frozenset(table.attributes[column].column.name for column in columns)


def _build_column_set_limit_error(limit: int) -> InputError:
    return build_limit_error("sets of columns", limit, "Set greedy for one reduct, drop columns")


class _DecisionSystem:
    """The codes of a table's columns, and the decisions that a reduct must preserve."""

    def __init__(self, table: DiscretisedTable, precision: Fraction) -> None:
        dtype = np.min_scalar_type(max(len(attribute.texts) for attribute in table.attributes))
        self._columns = np.array([attribute.codes for attribute in table.attributes], dtype)
        self._row_count = len(table.index)
        finest_blocks = partition_rows(self._columns, self._row_count)
        self._precision = precision if table.target else Fraction(1)
        self._decisions: Codes = finest_blocks if table.target is None else table.target.codes
        is_positive = compute_positive_region(finest_blocks, self._decisions, self._precision)
        self._full_positive_count = int(is_positive.sum())
        # With the boundary rows as one more class, preserving the dependency is equivalent to
        # discerning the classes.
        self._classes = np.where(is_positive, self._decisions + 1, 0)

    def find_indispensable_columns(self) -> list[int]:
        """Find the columns without which the others do not discern the classes."""
        partitions = enumerate(iter_leave_one_out_partitions(self._columns))
        return [column for column, blocks in partitions if count_conflicts(blocks, self._classes)]

    def find_greedy_reduct(self) -> ColumnSet:
        """Add the columns that leave the fewest conflicts, then remove redundant ones."""
        is_exact = self._precision == 1
        selected_columns: list[int] = []
        blocks = np.zeros(self._row_count, np.int64)
        columns = self._columns
        classes = self._classes if is_exact else self._decisions
        while len(blocks) and (is_exact or not self._is_sufficient(selected_columns)):
            class_blocks = pd.factorize(refine_partition(blocks, classes))[0]
            conflict_counts = {
                column: count_pairs_within_blocks(refine_partition(blocks, codes))
                - count_pairs_within_blocks(refine_partition(class_blocks, codes))
                for column, codes in enumerate(columns)
                if column not in selected_columns
            }
            best_column = min(conflict_counts, key=conflict_counts.__getitem__)
            selected_columns.append(best_column)
            blocks = refine_partition(blocks, columns[best_column])
            # Discard the rows without conflicts. Sort the others, so that counting stays in cache.
            row_indices = np.flatnonzero(~compute_positive_region(blocks, classes, Fraction(1)))
            row_indices = row_indices[np.argsort(blocks[row_indices], kind="stable")]
            blocks = pd.factorize(blocks[row_indices])[0]
            columns = columns.take(row_indices, axis=1)
            classes = classes[row_indices]
        return frozenset(self._remove_redundant_columns(selected_columns))

    def find_minimal_hitting_sets(self, limit: int) -> list[ColumnSet]:
        """Find the minimal sets that intersect the discerning columns of every conflicting pair.

        Only the pairs of rows that a candidate fails to discern are examined, so the time is
        linear in the rows.
        """
        confirmed: list[ColumnSet] = []
        pending: list[ColumnSet] = [frozenset()]
        while pending:
            candidate = pending.pop()
            discerning = self._find_counterexample(candidate)
            if discerning is None:
                confirmed.append(candidate)
                continue
            refuted = [candidate, *(columns for columns in pending if not columns & discerning)]
            pending = [columns for columns in pending if columns & discerning]
            # Only these can be subsets of a refuted set that gains one discerning column.
            single_hits = [
                columns for columns in (*confirmed, *pending) if len(columns & discerning) == 1
            ]
            for column in sorted(discerning):
                remainders = [columns - {column} for columns in single_hits if column in columns]
                pending += [
                    columns | {column}
                    for columns in refuted
                    if not any(map(columns.issuperset, remainders))
                ]
                if len(pending) + len(confirmed) > limit:
                    raise _build_column_set_limit_error(limit)
        return confirmed

    def find_reducts_exhaustively(self, limit: int) -> list[ColumnSet]:
        """Test every set of columns, in ascending order of size."""
        column_sets: list[ColumnSet] = []
        for tested_count, columns in enumerate(self._iter_column_sets()):
            if tested_count == limit:
                raise _build_column_set_limit_error(limit)
            is_minimal = not any(map(columns.issuperset, column_sets))
            if is_minimal and self._count_positive_rows(columns) == self._full_positive_count:
                column_sets.append(columns)
        return column_sets

    def _iter_column_sets(self) -> Iterator[ColumnSet]:
        column_count = len(self._columns)
        for size in range(column_count + 1):
            yield from map(frozenset, combinations(range(column_count), size))

    def _partition_rows(self, columns: Iterable[int]) -> IntArray:
        return partition_rows((self._columns[column] for column in columns), self._row_count)

    def _count_positive_rows(self, columns: Iterable[int]) -> int:
        blocks = self._partition_rows(columns)
        return int(compute_positive_region(blocks, self._decisions, self._precision).sum())

    def _is_sufficient(self, columns: Iterable[int]) -> bool:
        if self._precision < 1:
            return self._count_positive_rows(columns) >= self._full_positive_count
        return count_conflicts(self._partition_rows(columns), self._classes) == 0

    def _remove_redundant_columns(self, columns: list[int]) -> list[int]:
        """Remove columns, the last first, while the others are sufficient."""
        retained_columns = columns
        for column in reversed(columns):
            other_columns = [other for other in retained_columns if other != column]
            if self._is_sufficient(other_columns):
                retained_columns = other_columns
        return retained_columns

    def _find_counterexample(self, columns: ColumnSet) -> ColumnSet | None:
        """Find a conflicting pair of rows that agree on `columns`, and return where they differ.

        A pair that differs in few columns is preferred. Return None if there is no such pair.
        """
        blocks = self._partition_rows(columns)
        representatives = np.zeros(blocks.max() + 1, np.int64)
        representatives[blocks] = np.arange(self._row_count)
        partner_rows = representatives[blocks]
        has_conflict = self._classes != self._classes[partner_rows]
        row_indices = np.flatnonzero(has_conflict)[:_MAX_COMPARED_PAIRS]
        if not len(row_indices):
            return None
        differs = self._columns[:, row_indices] != self._columns[:, partner_rows[row_indices]]
        closest_pair = differs.sum(axis=0).argmin()
        return frozenset(np.flatnonzero(differs[:, closest_pair]).tolist())
