"""Conversion of each column of a table to a few named values, for every rule learner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sizeup.data.frames import find_columns
from sizeup.data.notes import Note, remove_pipeline_notes
from sizeup.data.schema import Column
from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.rules.formatting import find_short_threshold, format_equality, format_range
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.arrays import FloatArray, IntArray, compute_entropy
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote, quote_list
from sizeup.utils.parallel import map_in_threads, resolve_thread_count
from sizeup.utils.validation import check_count, check_optional_count

DEFAULT_BIN_COUNT = 3
_MAX_DISCRETE_VALUE_COUNT = 10
_MAX_SERIAL_ROW_COUNT = 20_000

type Cuts = Mapping[str, Sequence[float]]


class DiscretisationOptions(ReadOptions, total=False):
    """The keyword arguments of `discretise` that do not concern the target."""

    bins: int
    cuts: Cuts | None
    max_distinct_values: int
    max_columns: int | None


class DiscretisationOptionsWithY(DiscretisationOptions, total=False):
    """For functions that name `target` and `task` as parameters, but not `y`."""

    y: VectorLike | str | None


class TableOptions(DiscretisationOptionsWithY, total=False):
    """All the keyword arguments of `discretise`."""

    target: str | int | None
    task: str | None


@dataclass(frozen=True, eq=False)
class Attribute:
    """A discretised column: a code for each row, and the text of each code's condition.

    Missing values have the last code.
    """

    column: Column
    codes: NDArray[np.int32]
    texts: list[str]
    edges: FloatArray | None = None
    """For a numeric column, code i stands for `edges[i] < value <= edges[i + 1]`."""


@dataclass(frozen=True, eq=False)
class DiscretisedTable:
    """A table of attributes. `target` is not among `attributes`."""

    attributes: list[Attribute]
    target: Attribute | None
    index: pd.Index
    notes: list[Note]

    @property
    def all_attributes(self) -> list[Attribute]:
        """The attributes, followed by the target if there is one."""
        if self.target is None:
            return list(self.attributes)
        return [*self.attributes, self.target]

    @property
    def target_name(self) -> str | None:
        return None if self.target is None else self.target.column.name

    def require_target(self) -> Attribute:
        """Return the target, or raise `InputError` if there is none."""
        if self.target is None:
            names = quote_list((attribute.column.name for attribute in self.attributes), 12)
            raise InputError(f"target (--target) is required, and must be one of {names}.")
        return self.target

    def frame(self) -> pd.DataFrame:
        """Return a frame that holds the text of each value's condition."""
        texts = {
            attribute.column.name: np.array(attribute.texts, object)[attribute.codes]
            for attribute in self.all_attributes
        }
        return pd.DataFrame(texts, self.index)


@entry_point
def discretise(
    table: TableLike | DiscretisedTable,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    bins: int = DEFAULT_BIN_COUNT,
    cuts: Cuts | None = None,
    max_distinct_values: int = 0,
    max_columns: int | None = None,
    **read_options: Unpack[ReadOptions],
) -> DiscretisedTable:
    """Divide each numeric column, including the target, into equal-frequency bins.

    Parameters
    ----------
    table : Table or any source of `sizeup.read`
        A table that is already discretised is returned unchanged.
    y : array-like, default=None
        The target, if it is not a column of `table`.
    target, task : default=None
        As in `sizeup.read`.
    bins : int, default=3
        The number of bins. A column with at most this many distinct values is not binned.
    cuts : mapping, default=None
        By column name, the upper edges of all bins but the last.
    max_distinct_values : int, default=0
        A column with at most this many distinct values is not binned either.
    max_columns : int, default=None
        With a target, retain only this many columns: those with the strongest univariate
        association with it.
    **read_options
        Passed to `sizeup.read`.

    Returns
    -------
    table : DiscretisedTable

    Raises
    ------
    InputError
        If `cuts` names a categorical column, or has a value that is not a finite number.
    """
    if isinstance(table, DiscretisedTable):
        if y is not None or cuts or target not in (None, table.target_name):
            raise InputError(
                "The table is already discretised. Pass y, target and cuts to discretise instead."
            )
        return table
    check_count("bins", bins, 2)
    check_optional_count("max_columns", max_columns)
    source = resolve_table(table, y, target=target, task=task, **read_options)
    cuts_by_column = _resolve_cuts(cuts or {}, source)
    columns = list(zip(source.schema.features, source.values.T, strict=True))
    if source.target is not None:
        columns.append(_build_target_column(source, source.target in cuts_by_column))
    max_value_count = max(bins, max_distinct_values)

    def discretise_column(column_and_values: tuple[Column, FloatArray]) -> Attribute:
        column, values = column_and_values
        column_cuts = cuts_by_column.get(column.name)
        return _build_attribute(column, values, bins, max_value_count, column_cuts)

    thread_count = resolve_thread_count() if source.n_rows > _MAX_SERIAL_ROW_COUNT else 1
    attributes = map_in_threads(discretise_column, columns, thread_count)
    target_attribute = None if source.target is None else attributes.pop()
    notes = remove_pipeline_notes(source.notes, "levels")
    if target_attribute is not None and max_columns and len(attributes) > max_columns:
        message = (
            f"Of {len(attributes):,} columns, the {max_columns:,} with the strongest association "
            "with the target are used; max_columns (--max-columns) sets the number."
        )
        notes = [*notes, Note("columns", message)]
        attributes = _select_attributes(attributes, target_attribute, max_columns)
    return DiscretisedTable(attributes, target_attribute, source.index, notes)


def discretise_continuous_columns(
    table: TableLike | DiscretisedTable, **options: Unpack[TableOptions]
) -> DiscretisedTable:
    """Call `discretise`, by default binning only columns with more than ten distinct values."""
    options.setdefault("max_distinct_values", _MAX_DISCRETE_VALUE_COUNT)
    return discretise(table, **options)


def cross_tabulate(attribute: Attribute, target: Attribute) -> IntArray:
    """Count the rows by value (axis 0) and by class (axis 1)."""
    shape = len(attribute.texts), len(target.texts)
    cell_indices = np.ravel_multi_index((attribute.codes, target.codes), shape)
    return np.bincount(cell_indices, minlength=shape[0] * shape[1]).reshape(shape)


def compute_information_gain(counts: IntArray) -> float:
    """Compute the mutual information of a contingency table, in bits."""
    value_entropy = compute_entropy(counts.sum(axis=1))
    class_entropy = compute_entropy(counts.sum(axis=0))
    return value_entropy + class_entropy - compute_entropy(counts)


def _select_attributes(
    attributes: list[Attribute], target: Attribute, max_count: int
) -> list[Attribute]:
    """Select the attributes with the highest association scores, in their original order."""
    scores = np.array([_score_association(attribute, target) for attribute in attributes])
    best_indices = np.argsort(-scores, kind="stable")[:max_count]
    return [attributes[index] for index in sorted(best_indices)]


def _score_association(attribute: Attribute, target: Attribute) -> float:
    """Compute the G statistic as a z score, which does not favour attributes with many levels."""
    counts = cross_tabulate(attribute, target)
    g_statistic = np.log(4) * compute_information_gain(counts) * counts.sum()
    degrees_of_freedom = max(1, (counts.shape[0] - 1) * (counts.shape[1] - 1))
    return float((g_statistic - degrees_of_freedom) / np.sqrt(2 * degrees_of_freedom))


def _resolve_cuts(cuts: Cuts, table: Table) -> dict[str, Sequence[float]]:
    """Replace the keys of `cuts` with the exact column names of `table`."""
    names = [column.name for column in table.schema.features]
    if table.target:
        names.append(table.target)
    matched_names = find_columns(cuts, pd.DataFrame(columns=names))
    return dict(zip(matched_names, cuts.values(), strict=True))


def _build_target_column(table: Table, has_cuts: bool) -> tuple[Column, FloatArray]:
    name = str(table.target)
    if not table.classes:
        return Column(name, "number"), table.y
    class_values = pd.to_numeric(pd.Series(table.classes), errors="coerce").to_numpy(float)
    # A numeric target with few distinct integers is read as classes.
    if has_cuts and not np.isnan(class_values).any():
        return Column(name, "number"), class_values[table.y.astype(int)]
    return Column(name, "category", table.classes), table.y


def _build_attribute(
    column: Column,
    values: FloatArray,
    bin_count: int,
    max_value_count: int,
    cuts: Sequence[float] | None,
) -> Attribute:
    missing_mask = np.isnan(values)
    if column.is_categorical:
        if cuts is not None:
            raise InputError(
                f"cuts requires a numeric column, but {quote(column.name)} holds categories."
            )
        edges = None
        codes, texts = _encode_levels(column, values)
    else:
        sorted_values = np.sort(values[~missing_mask])
        edges, texts = _build_bins(column, sorted_values, bin_count, max_value_count, cuts)
        codes = edges[1:-1].searchsorted(values)
    if missing_mask.any():
        codes[missing_mask] = len(texts)
        texts.append(format_equality(column, np.nan))
    return Attribute(column, codes.astype(np.int32), texts, edges)


def _encode_levels(column: Column, values: FloatArray) -> tuple[IntArray, list[str]]:
    """Renumber the levels that occur, in alphabetical order. Return the codes and their texts."""
    level_count = len(column.levels)
    levels = np.fmin(values, level_count).astype(np.int64)  # NaN becomes `level_count`.
    used_levels = np.flatnonzero(np.bincount(levels)[:level_count]).tolist()
    used_levels.sort(key=column.levels.__getitem__)
    code_by_level = np.zeros(level_count + 1, np.int64)
    code_by_level[used_levels] = np.arange(len(used_levels))
    return code_by_level[levels], [format_equality(column, level) for level in used_levels]


def _build_bins(
    column: Column,
    sorted_values: FloatArray,
    bin_count: int,
    max_value_count: int,
    cuts: Sequence[float] | None,
) -> tuple[FloatArray, list[str]]:
    """Return the bin edges, and the text of each bin."""
    distinct_values = sorted_values[np.flatnonzero(np.diff(sorted_values, append=np.inf))]
    if cuts is not None:
        inner_edges = _validate_cuts(column.name, cuts)
    elif len(distinct_values) > max_value_count:
        inner_edges = _find_equal_frequency_edges(sorted_values, distinct_values, bin_count)
    else:
        edges = np.array([-np.inf, *distinct_values[:-1], np.inf])
        return edges, [format_equality(column, value) for value in distinct_values]
    edges = np.array([-np.inf, *inner_edges, np.inf])
    return edges, [format_range(column, low, high) for low, high in pairwise(edges)]


def _find_equal_frequency_edges(
    sorted_values: FloatArray, distinct_values: FloatArray, bin_count: int
) -> list[float]:
    """Find inner edges between distinct values, with bin sizes as equal as ties allow."""
    # The number of rows below each possible edge.
    edge_ranks = np.flatnonzero(sorted_values[1:] != sorted_values[:-1]) + 1
    ideal_ranks = np.arange(1, bin_count) * len(sorted_values) / bin_count
    next_indices = edge_ranks.searchsorted(ideal_ranks).clip(max=len(edge_ranks) - 1)
    next_ranks = edge_ranks[next_indices]
    previous_ranks = edge_ranks[(next_indices - 1).clip(min=0)]
    is_previous_nearer = np.abs(previous_ranks - ideal_ranks) <= np.abs(next_ranks - ideal_ranks)
    ranks = np.where(is_previous_nearer, previous_ranks, next_ranks)
    # On a large table, an edge may move by a few rows so that it has fewer digits.
    rank_tolerance = len(distinct_values) // (100 * bin_count)
    lower_bounds = distinct_values[edge_ranks.searchsorted(ranks - rank_tolerance)]
    upper_bounds = distinct_values[edge_ranks.searchsorted(ranks + rank_tolerance, "right")]
    edges = map(find_short_threshold, lower_bounds.tolist(), upper_bounds.tolist(), strict=True)
    return sorted(set(edges))


def _validate_cuts(column_name: str, cuts: Sequence[float]) -> list[float]:
    """Return `cuts` as sorted, distinct, finite numbers."""
    numbers = pd.to_numeric(pd.Series(np.ravel(cuts)), errors="coerce").to_numpy(float)
    if not len(numbers) or not np.isfinite(numbers).all():
        raise InputError(
            f"The cuts of {quote(column_name)} must be one or more numbers, not {cuts!r}."
        )
    return np.unique(numbers).tolist()
