"""Locating the header and the first data row of a table, below any titles and units.

A value is a number or a date, and a value column is a column that consists mostly of values.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, islice, zip_longest

import numpy as np

from sizeup.data.notes import Note
from sizeup.data.parsing.labels import is_missing_marker
from sizeup.io.readers import orange
from sizeup.io.readers.rows import Row, count_nonempty_cells, is_value, quote_row
from sizeup.utils.arrays import IntArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count

HEAD_ROW_COUNT = 200
"""The layout is detected from this many first rows."""
HEAD_CELL_COUNT = 20_000
"""Fewer rows suffice if they have this many cells."""
_MAX_NARROW_COLUMN_COUNT = 3
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?|[-%$€£]|°[CF]|[kcmμ]?(?:g|m|l|s)[23]?(?:/\w+)?|h|min|years?|usd|eur",
    re.IGNORECASE,
)
_SUPPRESSED = re.compile(
    r"[<>≤≥]=? ?(?:[\d.,]+ ?%?|[A-Z]{2,4})|\*+|\.{2,3}|:|\[[cuwxz]\]|\([DSXZ]\)"
    r"|(?i:suppressed|withheld|redacted|confidential|masked|n\.?d\.?|bdl)"
)
"""What statistical tables and laboratories write instead of a number, such as "<5"."""


@dataclass(frozen=True)
class Layout:
    """The indices of the header row, of the first data row and of the value columns."""

    header_index: int | None
    data_start: int
    value_columns: frozenset[int]
    notes: list[Note]
    names: Row | None = None
    declarations: Sequence[orange.Declaration] = ()

    @cached_property
    def has_distinctive_header(self) -> bool:
        """Whether a later row that equals the header cannot be a data row."""
        names = self.names or ()
        has_word = any(name and not is_value(name) for name in names)
        return has_word and (len(names) > 1 or bool(self.value_columns))


def find_layout(rows: Sequence[Row], header: bool | None) -> Layout:
    """Detect the layout from the first rows of a file, whose cells are normalised text."""
    nonblank_indices = [index for index, row in enumerate(rows) if any(row)]
    if not nonblank_indices:
        raise InputError("The file is empty.")
    nonblank_indices = _exclude_header_copies(rows, nonblank_indices)
    sample = [rows[index] for index in nonblank_indices[len(nonblank_indices) // 2 :]]
    sample_columns = list(zip_longest(*sample, fillvalue=""))
    value_columns = frozenset(
        index for index, column in enumerate(sample_columns) if _is_value_column(column)
    )
    if header is not False:
        orange_layout = _find_orange_layout(rows, nonblank_indices[0], value_columns)
        if orange_layout is not None:
            return orange_layout

    column_count = sum(map(any, sample_columns))
    full_indices = [index for index in nonblank_indices if _is_full_row(rows[index], column_count)]
    full_indices = full_indices or nonblank_indices
    first_full_index = full_indices[0]
    masked_rows = _mask_suppressed_rows(rows, first_full_index, sample, value_columns)

    header_index = None
    if header is not False:
        header_index = _find_header_above_values(
            masked_rows, full_indices, value_columns, column_count
        )
    if header is not False and header_index is None:
        rows_below = [masked_rows[index] for index in nonblank_indices if index > first_full_index]
        if header or _is_header(masked_rows[first_full_index], rows_below, value_columns):
            header_index = first_full_index

    if header_index is None:
        data_start = _find_first_data_row(masked_rows, nonblank_indices, value_columns)
        if data_start is None or data_start > first_full_index:
            data_start = first_full_index
        notes = _describe_title_rows(masked_rows, nonblank_indices, data_start)
        notes.append(Note("layout", "The first row holds values, so columns are named x0, x1, …"))
        return Layout(None, data_start, value_columns, notes)

    data_start = _skip_subheaders(masked_rows, header_index + 1, sample, value_columns)
    notes = _describe_title_rows(masked_rows, nonblank_indices, header_index)
    for row in masked_rows[header_index + 1 : data_start]:
        notes.append(Note("layout", f"The row {quote_row(row)} under the names is skipped."))
    return Layout(header_index, data_start, value_columns, notes, rows[header_index])


def describe_repeated_headers(count: int) -> list[Note]:
    message = f"Skipped {format_count(count, 'repeated header row')}."
    return [Note("layout", message)] if count else []


def describe_blank_rows(row_indices: IntArray) -> list[Note]:
    message = f"Skipped {format_count(len(row_indices), 'row')} without any value."
    return [Note("layout", message)] if len(row_indices) else []


def _describe_title_rows(
    rows: Sequence[Row], nonblank_indices: list[int], table_start: int
) -> list[Note]:
    title_rows = [rows[index] for index in nonblank_indices if index < table_start]
    if not title_rows:
        return []
    count_text = format_count(len(title_rows), "row")
    message = f"Skipped {count_text} above the table, from {quote_row(title_rows[0])}."
    return [Note("layout", message)]


def _exclude_header_copies(rows: Sequence[Row], indices: list[int]) -> list[int]:
    """Return `indices` without the later copies of a first row of words, its titles and units."""
    header_index = max(indices, key=lambda index: count_nonempty_cells(rows[index]))
    header_row = rows[header_index]
    copy_count = rows[header_index + 1 :].count(header_row)
    if not copy_count or any(map(is_value, header_row)):
        return indices
    end = header_index + 1
    if _is_units_row(rows[end]):
        end += 1
    retained_indices = [index for index in indices if index < end or rows[index] not in rows[:end]]
    is_rare = 10 * copy_count <= len(indices)
    last_row = rows[retained_indices[-1]]
    return retained_indices if is_rare or any(map(is_value, last_row)) else indices


def _is_value_column(column: Row) -> bool:
    observed_cells = filterfalse(is_missing_marker, reversed(column))
    unsuppressed_cells = list(filterfalse(_SUPPRESSED.fullmatch, islice(observed_cells, 20)))
    value_count = sum(map(is_value, unsuppressed_cells))
    return value_count > 0.7 * len(unsuppressed_cells)


def _find_orange_layout(
    rows: Sequence[Row], start: int, value_columns: frozenset[int]
) -> Layout | None:
    orange_header = orange.parse_header(rows[start:])
    if orange_header is None:
        return None
    declarations, row_count = orange_header
    names = [declaration.name for declaration in declarations]
    return Layout(start, start + row_count, value_columns, [], names, declarations)


def _is_full_row(row: Row, column_count: int) -> bool:
    cell_count = count_nonempty_cells(row)
    is_header_over_index = not row[0] and cell_count == column_count - 1
    return cell_count > column_count / 2 or is_header_over_index


def _mask_suppressed_rows(
    rows: Sequence[Row], first_full_index: int, sample: Sequence[Row], value_columns: frozenset[int]
) -> list[Row]:
    """Replace suppression markers with a number, since they indicate a data row."""
    masked_rows = list(rows)
    for row_index, row in enumerate(rows):
        # Names such as age bands resemble markers, so a possible header needs more evidence.
        if row_index > first_full_index or _has_known_labels(row, sample, value_columns):
            masked_rows[row_index] = [
                "0" if index in value_columns and _SUPPRESSED.fullmatch(cell) else cell
                for index, cell in enumerate(row)
            ]
    return masked_rows


def _has_known_labels(row: Row, sample: Sequence[Row], value_columns: frozenset[int]) -> bool:
    """Return whether most labels of `row` occur in the same columns of other rows."""
    other_rows = [other for other in sample if other != row]
    is_known = [
        any(index < len(other) and other[index] == cell for other in other_rows)
        for index, cell in enumerate(row)
        if index not in value_columns and not is_missing_marker(cell)
    ]
    return 2 * sum(is_known) > len(is_known)


def _select_observed_cells(row: Row, column_indices: frozenset[int]) -> list[str]:
    """Return the cells at `column_indices` that are not missing."""
    cells = (row[index] for index in column_indices if index < len(row))
    return list(filterfalse(is_missing_marker, cells))


def _is_units_row(row: Row) -> bool:
    unit_count = sum(_UNIT.fullmatch(text) is not None for text in row)
    return 2 * unit_count > count_nonempty_cells(row)


def _has_mostly_words(row: Row, value_columns: frozenset[int]) -> bool:
    cells = _select_observed_cells(row, value_columns)
    word_count = sum(not is_value(cell) for cell in cells)
    return 2 * word_count > len(cells)


def _find_header_above_values(
    rows: Sequence[Row], full_indices: list[int], value_columns: frozenset[int], column_count: int
) -> int | None:
    """Of the rows of words above the values, return the index of that with most distinct names."""
    # In a narrow table, export metadata above the header can look like data rows.
    is_narrow = column_count <= _MAX_NARROW_COLUMN_COUNT
    max_value_row_count = 3 if is_narrow else 0
    candidates: list[int] = []
    value_row_count = 0
    for index in full_indices:
        if _has_mostly_words(rows[index], value_columns):
            if index > 0 and not any(rows[index - 1]):
                candidates.clear()  # A blank row separates the metadata from the table.
            candidates.append(index)
        else:
            value_row_count += 1
            if value_row_count > max_value_row_count:
                break
    if not candidates:
        return None
    last_index = candidates[-1]
    if is_narrow and value_row_count and last_index > 0 and any(rows[last_index - 1]):
        # A row of words after values is malformed data, unless a blank row precedes it.
        first_index = candidates[0]
        starts_table = first_index == full_indices[0] or not any(rows[first_index - 1])
        if not starts_table:
            return None
        candidates = [
            index for offset, index in enumerate(candidates) if index == first_index + offset
        ]
    name_candidates = [index for index in candidates if not _is_units_row(rows[index])]
    return max(name_candidates or candidates, key=lambda index: len(set(rows[index]) - {""}))


def _is_header(row: Row, rows_below: list[Row], value_columns: frozenset[int]) -> bool:
    """Return whether a first row that could be data holds names, such as "0, 1, 2" or years."""
    cells = _select_observed_cells(row, value_columns)
    if not all(map(is_value, cells)):
        return True
    if _is_integer_sequence(row, value_columns) and not any(
        _is_integer_sequence(other, value_columns) for other in rows_below[:5]
    ):
        return True
    # A label recurs in its column, and a name does not.
    is_unique = []
    for index, column in enumerate(zip_longest(*rows_below, fillvalue="")):
        if index in value_columns or index >= len(row) or not row[index]:
            continue
        if not value_columns or len(set(column)) <= len(column) / 10:
            is_unique.append(row[index] not in column)
    if not value_columns:
        return 2 * sum(is_unique) >= len(is_unique)
    return bool(is_unique) and all(is_unique) and len(set(cells)) == len(cells)


def _is_integer_sequence(row: Row, value_columns: frozenset[int]) -> bool:
    """Return whether the value columns of `row` are an increasing arithmetic sequence."""
    texts = [row[index] for index in sorted(value_columns) if index < len(row) and row[index]]
    if len(texts) < 3 or not all(map(str.isdecimal, texts)):
        return False
    steps = set(np.diff([float(text) for text in texts]))
    return len(steps) == 1 and min(steps) > 0 and (len(texts) > 4 or steps == {1})


def _find_first_data_row(
    rows: Sequence[Row], nonblank_indices: list[int], value_columns: frozenset[int]
) -> int | None:
    """Return the index of the first row that has a value in a value column."""
    for index in nonblank_indices:
        if any(map(is_value, _select_observed_cells(rows[index], value_columns))):
            return index
    return None


def _skip_subheaders(
    rows: Sequence[Row], start: int, sample: Sequence[Row], value_columns: frozenset[int]
) -> int:
    """Return the index of the first row from `start` that is not units or a second header."""
    for index in range(start, len(rows)):
        row = rows[index]
        if not _is_subheader(row, value_columns) or _has_known_labels(row, sample, value_columns):
            return index
    return len(rows)


def _is_subheader(row: Row, value_columns: frozenset[int]) -> bool:
    """Return whether the value columns of `row` have only words: several, or else units."""
    cells = _select_observed_cells(row, value_columns)
    if not cells or any(map(is_value, cells)):
        return False
    return len(cells) > 1 or _is_units_row(row)
