"""Separating the baskets of a file from its title, heading, remarks and key columns."""

import re
from collections import Counter
from itertools import chain, islice
from typing import NamedTuple

from sizeup.data.parsing.labels import is_missing_marker
from sizeup.io.baskets import layout
from sizeup.io.baskets.layout import ColumnNames, has_inner_empty_cell, strip_padding
from sizeup.io.baskets.text import Rows
from sizeup.utils.errors import InputError

_MAX_PREAMBLE_ROW_COUNT = 8
_REMARK = re.compile(r"[#*©] |(sources?|notes?):", re.IGNORECASE)  # An item may be a #tag.


class Body(NamedTuple):
    """The rows of a file, by their role."""

    rows: Rows
    """Not blank, and without the cells of `other_columns`."""
    heading: list[str]
    skipped_rows: Rows
    other_columns: dict[str, list[str]]
    """The cells of the columns that hold no items, by name."""


def find_body(rows: Rows, header: bool | None) -> Body:
    """Separate the baskets from a title, a heading and remarks."""
    cell_counts = Counter(chain.from_iterable(rows))
    start, heading = _find_start(rows, cell_counts, header)
    end = len(rows)
    while end > start and (not any(rows[end - 1]) or _is_remark(rows[end - 1], cell_counts)):
        end -= 1
    body: Rows = []
    skipped_rows = rows[:start]
    for row in filter(any, rows[start:end]):
        is_comment = row[0].startswith("# ") and _is_remark(row, cell_counts)
        if is_comment:
            skipped_rows.append(row)
        else:
            body.append(row)
    skipped_rows = list(filter(any, skipped_rows + rows[end:]))
    item_indices = layout.find_item_columns(heading)
    other_columns = {
        name: [row[index] for row in body if index < len(row)]
        for index, name in enumerate(heading)
        if index not in item_indices
    }
    if other_columns:
        heading = [heading[index] for index in item_indices]
        body = [[row[index] for index in item_indices if index < len(row)] for row in body]
    return Body(_clear_marker_padding(body), heading, skipped_rows, other_columns)


def _find_start(
    rows: Rows, cell_counts: Counter[str], header: bool | None
) -> tuple[int, list[str]]:
    """Return the index of the first basket, and the heading above it, which may be empty."""
    start = 0
    for index, row in enumerate(rows[:_MAX_PREAMBLE_ROW_COUNT]):
        if not any(row) or _is_remark(row, cell_counts):
            start = index + 1
        elif header and (any(row[1:]) or any(map(any, rows[index + 1 : index + 2]))):
            return index + 1, row
        elif not _is_unique(row, cell_counts):
            break
        elif header is None and _is_heading(row, rows):
            return index + 1, list(strip_padding(row))
    # If every line is followed by a blank one, a blank line does not indicate a title.
    is_double_spaced = sum(not any(row) for row in rows[start : start + 10]) > 2
    if is_double_spaced:
        start = next(
            (i for i, row in enumerate(rows[:start]) if _is_basket(row, cell_counts)), start
        )
    return start, []


def _is_basket(row: list[str], cell_counts: Counter[str]) -> bool:
    return any(row) and not _is_remark(row, cell_counts)


def _is_unique(row: list[str], cell_counts: Counter[str]) -> bool:
    """Return whether no word of `row` recurs. A number in a heading may equal a row's key."""
    words = [cell for cell in row if cell and not cell.isdecimal()]
    is_keyed = not row[0] and len(row) > 1
    cells = words if is_keyed else row
    return all(cell_counts[cell] == 1 for cell in cells if cell)


def _is_remark(row: list[str], cell_counts: Counter[str]) -> bool:
    if row[0].startswith("```"):
        return True
    return bool(_REMARK.match(" ".join(row))) and cell_counts[row[-1] or row[0]] == 1


def _is_heading(row: list[str], rows: Rows) -> bool:
    """Return whether `row` is such as "Items", "item1, item2" or "id, item1, item2"."""
    names = strip_padding(row)
    if len(names) == 1:
        return bool(layout.ITEM_HEADING.fullmatch(names[0]))
    if any(any(other[len(names) :]) for other in rows):
        return False
    if len(layout.find_item_columns(names)) < len(names):
        return True
    is_conventional = layout.classify_names(names) is not ColumnNames.VARIABLES
    return is_conventional or (len(names) > 2 and bool(layout.find_numbered_prefix(names)))


def _clear_marker_padding(rows: Rows) -> Rows:
    """Clear a marker that pads the rows to one length, as R's NA does. Otherwise it is an item."""
    if len(set(map(len, rows))) != 1 or len(rows[0]) < 3:
        return rows
    markers = {row[-1] for row in rows if row[-1] == row[-2] and is_missing_marker(row[-1])}
    if len(markers) != 1 or "" in markers:
        return rows
    cleared_rows = [["" if cell in markers else cell for cell in row] for row in rows]
    return rows if any(map(has_inner_empty_cell, cleared_rows)) else cleared_rows


def has_basket_rows(head: Rows, header: bool | None) -> bool:
    """Return whether the first rows of a file are baskets and not a table."""
    body = find_body(head, header)
    rows = body.rows
    if not all(map(layout.is_uninformative, body.other_columns.values())):
        return False
    if layout.are_lengths_diverse(map(len, rows)):
        if not any(map(has_inner_empty_cell, rows)):
            return True
        raise InputError(
            "The lines differ in length as baskets do, but have empty cells as a table does. "
            "Specify which they are with baskets (--baskets or --table)."
        )
    if len(body.heading) > 1:
        return layout.are_baskets(rows, layout.classify_names(body.heading))
    # A table's header fills its row, and its names do not recur as values.
    cell_counts = Counter(chain.from_iterable(rows))
    column_count = max((len(strip_padding(row)) for row in rows[len(rows) // 2 :]), default=0)
    if header is not False:
        for index, row in enumerate(islice(rows, _MAX_PREAMBLE_ROW_COUNT)):
            if len(strip_padding(row)) >= column_count and _is_unique(row, cell_counts):
                return layout.are_baskets(rows[index + 1 :], ColumnNames.VARIABLES)
    return layout.are_baskets(rows, ColumnNames.POSITIONS)
