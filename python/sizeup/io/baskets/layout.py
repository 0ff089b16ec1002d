"""Distinguishing rows of baskets from rows of a table. An empty cell is the empty string."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from enum import Enum, auto
from itertools import chain, zip_longest

from sizeup.io.readers.rows import Row, is_value

SAMPLE_ROW_COUNT = 2000
"""The layout is decided on this many first rows."""
ITEM_HEADING = re.compile(r"(item|itemset|product|basket|transaction|purchase)s?", re.IGNORECASE)
_NUMBERED_NAME = re.compile(r"(\D*?)[ _.:#]*(\d{1,6})")
_GENERATED_PREFIXES = frozenset({"", "v", "x", "col", "column", "unnamed"})
_NUMERIC_SAMPLE_ROW_COUNT = 50
_DOMINANT_FRACTION = 0.6
_MAX_REPEAT_FRACTION = 0.2


class ColumnNames(Enum):
    """What the column names indicate about the cells."""

    ITEMS = auto()
    """Such as item1, item2."""
    POSITIONS = auto()
    """None, or generated ones such as 0, 1 and V1, V2."""
    VARIABLES = auto()
    """Any others."""


def find_numbered_prefix(names: Row) -> str | None:
    """Return the lower-case prefix of two or more names numbered from 0 or 1, or None."""
    matches = list(filter(None, map(_NUMBERED_NAME.fullmatch, names)))
    if len(matches) < max(2, len(names)) or len({match[1].lower() for match in matches}) > 1:
        return None
    numbers = sorted(int(match[2]) for match in matches)
    is_counter = numbers[0] <= 1 and numbers == list(range(numbers[0], numbers[0] + len(names)))
    return matches[0][1].lower() if is_counter else None


def classify_names(names: Row) -> ColumnNames:
    """Classify column names by their common prefix."""
    prefix = find_numbered_prefix(names)
    if prefix in _GENERATED_PREFIXES:
        return ColumnNames.POSITIONS
    return ColumnNames.ITEMS if ITEM_HEADING.fullmatch(prefix or "") else ColumnNames.VARIABLES


def find_item_columns(names: Row) -> list[int]:
    """Return the indices of the columns such as item1, item2, or of all if there are none.

    Other columns, such as an order number or remarks, hold no items.
    """
    indices = [index for index, name in enumerate(names) if _NUMBERED_NAME.fullmatch(name)]
    name_type = classify_names([names[index] for index in indices])
    is_majority = 2 * len(indices) >= len(names)
    if is_majority and name_type is not ColumnNames.VARIABLES:
        return indices
    return list(range(len(names)))


def is_uninformative(cells: Iterable[Hashable]) -> bool:
    """Return whether the non-empty `cells` of a column are all equal, or all different."""
    counts = Counter(cell for cell in cells if cell != "")
    return len(counts) <= 1 or len(counts) == counts.total()


def has_inner_empty_cell(row: Row) -> bool:
    """Return whether `row` has an empty cell that is not trailing padding."""
    return "" in strip_padding(row)


def strip_padding(row: Row) -> Row:
    """Return `row` without its trailing empty cells."""
    length = len(row)
    while length and not row[length - 1]:
        length -= 1
    return row[:length]


def are_lengths_diverse(lengths: Iterable[int]) -> bool:
    """Return whether `lengths` has three or more values, of which none above 1 dominates."""
    counts = Counter(lengths)
    largest_count = max((count for length, count in counts.items() if length > 1), default=0)
    return len(counts) > 2 and largest_count < _DOMINANT_FRACTION * counts.total()


def are_baskets(rows: Sequence[Row], name_type: ColumnNames) -> bool:
    """Return whether non-blank `rows`, padded or not, are lists of items.

    A table's missing values may also come last in their rows. Its columns then differ from those
    of baskets in that they hold measurements, repeat a value within a row, or share no values.
    """
    baskets = list(map(strip_padding, rows))
    lengths = list(map(len, baskets))
    if max(lengths, default=0) < 2:
        return False
    has_empty_cells = any("" in basket for basket in baskets)
    if (has_empty_cells or len(set(lengths)) == 1) and name_type is not ColumnNames.ITEMS:
        return False
    baskets = [list(filter(None, basket)) for basket in baskets]
    lengths = list(map(len, baskets))
    repeat_count = sum(len(basket) - len(set(basket)) for basket in baskets)
    if repeat_count > _MAX_REPEAT_FRACTION * (sum(lengths) - len(baskets)):
        return False
    items = set(chain.from_iterable(baskets))
    values = list(filter(is_value, items))
    is_numeric = 2 * len(values) > len(items)
    if is_numeric:  # A questionnaire's columns are called item1, item2 too.
        are_integers = 2 * sum(map(_is_integer, values)) >= len(values)
        are_item_codes = are_integers and are_lengths_diverse(lengths)
        if has_empty_cells or name_type is ColumnNames.VARIABLES or not are_item_codes:
            return False
    columns = [Counter(filter(None, cells)) for cells in zip_longest(*baskets, fillvalue="")]
    column_counts = Counter(chain.from_iterable(columns))
    shares_items = [any(column_counts[item] > 1 for item in column) for column in columns]
    if not any(shares_items):
        return False
    if name_type is ColumnNames.ITEMS:
        return True
    # A rare column cannot be expected to share an item, nor one in which no item recurs.
    min_cell_count = max(3, len(baskets) // 10)
    for column, is_shared in zip(columns, shares_items, strict=True):
        is_informative = name_type is ColumnNames.VARIABLES or column.total() > len(column)
        if is_informative and column.total() >= min_cell_count and not is_shared:
            return False
    return name_type is ColumnNames.POSITIONS or are_lengths_diverse(lengths)


def is_numeric_table(rows: Sequence[Row]) -> bool:
    """Return whether `rows` have one length, and numbers that cannot be item codes.

    These are fractional, repeat within their row, or have a header.
    """
    rows = list(filter(any, rows[:_NUMERIC_SAMPLE_ROW_COUNT]))
    if len(rows) < 2 or len(set(map(len, rows))) > 1:
        return False
    value_rows = [list(filter(is_value, row)) for row in rows]
    if not value_rows[0]:
        return all(value_rows[1:])
    table_row_count = sum(
        len(set(values)) < len(values) or not all(map(_is_integer, values)) for values in value_rows
    )
    return 2 * table_row_count > len(rows)


def _is_integer(text: str) -> bool:
    return text.removesuffix(".0").isdecimal()
