"""Files of baskets: a list of items in each row, or a matrix with a column for each item."""

import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.parsing.labels import compute_label_key, is_missing_marker, normalise_text
from sizeup.io.baskets import layout
from sizeup.io.baskets.body import find_body, has_basket_rows
from sizeup.io.baskets.frames import parse_indicator, to_basket_lists, to_indicator_matrix
from sizeup.io.baskets.layout import SAMPLE_ROW_COUNT
from sizeup.io.baskets.text import Rows, split_lines
from sizeup.io.readers import arff, parquet, workbook
from sizeup.io.readers.files import FileContent, load_file, to_utf8
from sizeup.io.readers.formats import find_suffix, read_file
from sizeup.io.readers.options import FileOptions
from sizeup.io.readers.size import check_table_size
from sizeup.utils.argument_types import FileLike
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote

_BASKET_SUFFIXES = (".dat", ".basket", ".baskets")
_SAMPLE_BYTE_COUNT = 200_000
_MATRIX_SAMPLE_ROW_COUNT = 100
_WORD = re.compile(r"[^\W\d]{3}")
_FLOAT_INTEGER = re.compile(r"\d+\.0")


class Baskets(NamedTuple):
    """The transactions of a file, with notes on how it was read."""

    transactions: Rows | pd.Series | pd.DataFrame
    """Lists of items, or a boolean frame with a column for each item."""
    notes: list[Note]


def read_baskets(
    source: FileLike, options: FileOptions, is_declared: bool = True
) -> Baskets | None:
    """Read a text file, workbook, ARFF or Parquet file as baskets.

    Parameters
    ----------
    source : path or open file
        In a list of items, a blank row is not a basket.
    options : FileOptions
        `sep`, `encoding`, `header` and `sheet`. Each is detected if it is None.
    is_declared : bool, default=True
        Whether the user has stated that the file holds baskets. If not, its name and its first
        rows decide.

    Returns
    -------
    baskets : Baskets or None
        None if the file is not declared to hold baskets, and is a table.
    """
    data, encoding, _ = load_baskets(source, options, is_declared)
    options = replace(options, encoding=encoding or options.encoding)
    if parquet.is_parquet(data):
        return _read_frame(data, options, is_declared)
    rows = None
    if workbook.is_workbook(data):
        rows = _read_sheet(data, options)
        head = rows[:SAMPLE_ROW_COUNT]
    else:
        data = to_utf8(data, options.encoding)
        options = replace(options, encoding="utf-8")
        if arff.is_arff(data):
            return _read_frame(data, options, is_declared) if is_declared else None
        head = _split_head(data, options.sep)
    matrix = _read_matrix(data, head, options, is_declared)
    if matrix is not None:
        return matrix
    if not (
        is_declared or _has_basket_suffix(source, head) or has_basket_rows(head, options.header)
    ):
        return None
    if rows is None:
        rows = split_lines(data.decode(), options.sep)
    return _read_lists(rows, options.header)


def load_baskets(source: FileLike, options: FileOptions, is_declared: bool) -> FileContent:
    """Load a file. If it may be a table, a table's size limits apply while it streams."""
    if is_declared:
        return load_file(source)
    return load_file(source, partial(check_table_size, options=options))


def read_item_rows(source: FileLike) -> Rows:
    """Split each non-blank line into items, without detecting a title or a heading."""
    data, encoding, _ = load_file(source)
    if workbook.is_workbook(data):
        rows = _read_sheet(data, FileOptions())
    else:
        rows = split_lines(to_utf8(data, encoding).decode(), None)
    return [[normalise_text(cell, "NFC") for cell in row if cell] for row in rows if any(row)]


def _split_head(data: bytes, sep: str | None) -> Rows:
    """Split the first complete lines of UTF-8 text into cells."""
    lines = data[: _SAMPLE_BYTE_COUNT + 1].splitlines(keepends=True)
    if len(data) > _SAMPLE_BYTE_COUNT and len(lines) > 1:
        lines.pop()
    text = b"".join(lines[:SAMPLE_ROW_COUNT]).decode(errors="replace")
    return split_lines(text, sep)


def _has_basket_suffix(source: FileLike, head: Rows) -> bool:
    suffix = find_suffix(source, _BASKET_SUFFIXES)
    if suffix == ".dat":  # Numeric tables have this suffix too.
        return not layout.is_numeric_table(head)
    return bool(suffix)


def _read_sheet(data: bytes, options: FileOptions) -> Rows:
    """Return the cells of a sheet. In a sheet of one column, a cell may list a whole basket."""
    cells, _ = workbook.load_sheet(data, options.sheet)
    rows = workbook.format_rows(cells)
    if not any(map(any, rows)):
        raise InputError("The file is empty.")
    if len(rows[0]) > 1:
        return rows
    return split_lines("\n".join(row[0] for row in rows), options.sep)


def _read_frame(data: bytes, options: FileOptions, is_declared: bool) -> Baskets | None:
    """Read a format that has no ragged rows, title or remarks."""
    frame = read_file(io.BytesIO(data), options).frame
    matrix = to_indicator_matrix(frame, is_declared)
    if matrix is not None:
        return Baskets(matrix, [_build_note(len(matrix), "with a column for each item")])
    lists = to_basket_lists(frame, is_declared)
    if lists is not None:
        return Baskets(lists, [_build_note(len(lists), "one in each row")])
    return None


def _read_matrix(
    data: bytes, head: Rows, options: FileOptions, is_declared: bool
) -> Baskets | None:
    """Read the file as an indicator matrix, if most of its columns are indicators."""
    rows = [row for row in head[:_MATRIX_SAMPLE_ROW_COUNT] if any(row)]
    column_count = max(map(len, rows), default=0)
    full_rows = [row for row in rows if len(row) == column_count]
    if 2 * len(full_rows) < len(rows):
        return None
    columns = [
        [parse_indicator(cell, is_declared) is not None for cell in cells if cell]
        for cells in zip(*full_rows, strict=True)
    ]
    # The first cell of each column may be its name.
    indicator_columns = [mask for mask in columns if 2 * sum(mask[1:]) > len(mask[1:])]
    if not indicator_columns or 2 * len(indicator_columns) < sum(map(bool, columns)):
        return None
    # Item codes in the header are numbers, which the table reader would treat as values.
    name_count = sum(not mask[0] for mask in indicator_columns)
    if options.header is None and 2 * name_count > len(indicator_columns):
        options = replace(options, header=True)
    table = read_file(io.BytesIO(data), options)
    matrix = to_indicator_matrix(table.frame, is_declared)
    if matrix is None:
        return None
    notes = [_build_note(len(matrix), "with a column for each item"), *table.notes]
    notes += _describe_skipped_columns([name for name in table.frame if name not in matrix])
    return Baskets(matrix, notes)


def _describe_skipped_columns(names: Iterable[object]) -> list[Note]:
    return [
        Note("layout", f"The column {quote(name)} is skipped: it has no items.") for name in names
    ]


def _build_note(basket_count: int, layout_text: str) -> Note:
    count_text = format_count(basket_count, "basket")
    return Note("baskets", f"The file is read as {count_text}, {layout_text}.")


def _read_lists(rows: Rows, header: bool | None) -> Baskets:
    body = find_body(rows, header)
    rows = _restore_integers(body.rows)
    items = _map_spellings(Counter(chain.from_iterable(rows)))
    baskets = (list(filter(None, map(items.__getitem__, row))) for row in rows)
    lists = list(filter(None, baskets))
    skipped_lines = (" ".join(filter(None, row)) for row in body.skipped_rows)
    notes = [Note("layout", f"The line {quote(line)} is skipped.") for line in skipped_lines]
    notes += _describe_skipped_columns(filter(None, body.other_columns))
    return Baskets(lists, [_build_note(len(lists), "one on each line"), *notes])


def _restore_integers(rows: Rows) -> Rows:
    """Undo pandas' writing of integers as 7.0 in exactly the columns that have padding."""
    if len(set(map(len, rows))) != 1 or not all(row[0].isdecimal() for row in rows):
        return rows
    for cells in zip_longest(*rows):
        is_item = _FLOAT_INTEGER.fullmatch if "" in cells else str.isdecimal
        if not all(map(is_item, filter(None, cells))):
            return rows
    return [[cell.removesuffix(".0") for cell in row] for row in rows]


def _map_spellings(cell_counts: Counter[str]) -> dict[str, str]:
    """Map each cell to its item: the most frequent spelling of a word, or a code unchanged."""
    spellings: dict[str, str] = {}
    items = {}
    for cell, _ in cell_counts.most_common():
        text = normalise_text(cell, "NFC")
        items[cell] = text
        if _WORD.search(text) and not is_missing_marker(text):
            items[cell] = spellings.setdefault(compute_label_key(normalise_text(text)), text)
    return items
