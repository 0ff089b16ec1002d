"""Delimited text such as CSV and TSV. The first rows decide the layout; pandas parses the rest."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from sizeup.data import limits
from sizeup.data.notes import Note
from sizeup.data.parsing.labels import normalise_texts
from sizeup.data.parsing.numbers import infer_decimal_mark, is_thousands_separator
from sizeup.data.raw_table import RawTable
from sizeup.io.readers import orange
from sizeup.io.readers.body import Body
from sizeup.io.readers.dialect import detect_dialect
from sizeup.io.readers.footer import MAX_FOOTER_ROW_COUNT, count_footer_rows, drop_unlabelled_total
from sizeup.io.readers.frames import drop_blank_rows, name_columns
from sizeup.io.readers.layout import (
    HEAD_CELL_COUNT,
    HEAD_ROW_COUNT,
    Layout,
    describe_repeated_headers,
    find_layout,
)
from sizeup.io.readers.options import FileOptions
from sizeup.io.readers.records import Dialect, count_line_feeds, iterate_records, skip_lines
from sizeup.io.readers.repeated_headers import HeaderBlock
from sizeup.io.readers.rows import Row, pad_row
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count

_MAX_FOOTER_LINE_BYTES = 2**21


def read_table(text: bytes, options: FileOptions, path: Path | None = None) -> RawTable:
    """Read UTF-8 text. pandas is twice as fast with `path`, a file of exactly these bytes."""
    return next(read_chunks(iter([text]), options, path))


def read_chunks(
    chunks: Iterator[bytes], options: FileOptions, path: Path | None = None
) -> Iterator[RawTable]:
    """Read UTF-8 text in `chunks` of complete records. The first chunk decides the layout."""
    first_chunk = next(chunks, b"")
    data, dialect = detect_dialect(first_chunk, options.sep)
    head, last_lines = _read_head(data, dialect)
    layout = find_layout(head, options.header)
    sample = _select_data_rows(head, layout)
    column_count = Counter(map(len, sample)).most_common(1)[0][0]
    names = None
    if layout.names is not None:
        names = _align_names(list(layout.names), column_count, sample)
        column_count = max(column_count, len(names))
    decimal = options.decimal
    decimal_notes: list[Note] = []
    if not decimal:
        decimal, decimal_notes = _detect_decimal_mark(sample, layout, dialect.sep)
    header_block = HeaderBlock.from_layout(data, dialect, head, layout)

    line_offset = _count_header_lines(layout, last_lines)
    start = skip_lines(data, 0, line_offset)
    for next_chunk in chain(chunks, [b""]):
        is_last_chunk = not next_chunk
        data, repeat_count = header_block.remove_copies(data, start)
        notes = [*layout.notes, *describe_repeated_headers(repeat_count)]
        if is_last_chunk:
            end, footer_notes = _find_footer_offset(data, start, dialect, sample)
            data = data[:end]
            notes += footer_notes
        line_count = count_line_feeds(data, start)
        limits.check_shape(line_count, column_count)

        unmodified_path = path if data is first_chunk else None
        body = Body(data, start, line_offset, dialect, column_count, unmodified_path)
        frame = body.parse_frame(layout.value_columns, decimal or ".")
        frame, column_indices = name_columns(frame, names)
        frame, blank_row_indices = drop_blank_rows(frame)
        if is_last_chunk:
            frame, total_notes = drop_unlabelled_total(frame)
            notes += total_notes
        read_text = partial(_read_named_text, body, column_indices, frame.index)
        raw = RawTable(frame, decimal, [*notes, *decimal_notes], blank_row_indices, read_text)
        yield orange.apply_declarations(raw, layout.declarations, column_indices)

        data = dialect.escape_literal_backslashes(next_chunk)
        start = 0
        line_offset += line_count


def measure_header(text: bytes, options: FileOptions) -> tuple[int, int]:
    """Return the number of lines above the data rows, and the number of columns."""
    data, dialect = detect_dialect(text, options.sep)
    head, last_lines = _read_head(data, dialect)
    layout = find_layout(head, options.header)
    length_counts = Counter(len(row) for row in head[layout.data_start :] if any(row))
    column_count = max(length_counts, key=length_counts.__getitem__, default=0)
    return _count_header_lines(layout, last_lines), column_count


def read_as_text(data: bytes) -> pd.DataFrame:
    """Read every cell as text. The first row, in lower case, has the column names."""
    data, dialect = detect_dialect(data, None)
    names, *rows = (normalise_texts(row) for _, row in iterate_records(data, 0, dialect))
    padded_rows = [pad_row(row, len(names)) for row in rows if any(row)]
    return pd.DataFrame(padded_rows, columns=[name.lower() for name in names])


def _read_head(data: bytes, dialect: Dialect) -> tuple[list[Row], list[int]]:
    """Return the first rows as normalised text, and the number of each one's last line."""
    rows: list[Row] = []
    last_lines = []
    cell_count = 0
    nonblank_count = 0
    for last_line, record in iterate_records(data, 0, dialect):
        limits.check_shape(1, len(record))
        row = normalise_texts(record)
        rows.append(row)
        last_lines.append(last_line)
        cell_count += len(record)
        if any(row):
            nonblank_count += 1
        has_enough_cells = cell_count > HEAD_CELL_COUNT and nonblank_count > 5
        if nonblank_count >= HEAD_ROW_COUNT or has_enough_cells:
            break
    return rows, last_lines


def _count_header_lines(layout: Layout, last_lines: list[int]) -> int:
    return last_lines[layout.data_start - 1] if layout.data_start else 0


def _select_data_rows(head: list[Row], layout: Layout) -> list[Row]:
    """Return the data rows of `head` that are neither blank nor repeated header rows."""
    header_rows = head[: layout.data_start] if layout.has_distinctive_header else []
    data_rows = [row for row in head[layout.data_start :] if any(row) and row not in header_rows]
    if not data_rows:
        raise InputError("The table has column names but no rows.")
    return data_rows


def _align_names(names: list[str], column_count: int, sample: list[Row]) -> list[str]:
    """Reconcile the number of `names` with the number of fields in the data rows."""
    while len(names) > column_count and not names[-1]:
        names = names[:-1]
    if len(names) >= column_count or not any(any(row[len(names) :]) for row in sample):
        return names
    is_first_column_unique = len({row[0] for row in sample}) == len(sample)
    if len(names) == column_count - 1 and is_first_column_unique:
        return ["", *names]  # R writes no header cell for its row names.
    raise InputError(
        f"The header has {format_count(len(names), 'name')}, but the rows have {column_count} "
        "fields. Is a separator inside a value, such as a decimal comma, without quotes?"
    )


def _detect_decimal_mark(
    sample: list[Row], layout: Layout, sep: str
) -> tuple[str | None, list[Note]]:
    columns = [[row[index] for row in sample if index < len(row)] for index in layout.value_columns]
    decimal = infer_decimal_mark(chain.from_iterable(columns))
    if decimal:
        return decimal, []
    if sep != ";":
        return None, []
    # Locales with a decimal comma use the semicolon as the separator.
    if any(is_thousands_separator(column, ".") for column in columns):
        message = "Points, as in 1.234, are read as thousands separators. If not, set decimal."
        return ",", [Note("decimal", message)]
    comma_columns = [column for column in columns if any("," in text for text in column)]
    if comma_columns and not any(is_thousands_separator(column, ",") for column in comma_columns):
        return ",", []
    return None, []


def _find_footer_offset(
    data: bytes, start: int, dialect: Dialect, sample: list[Row]
) -> tuple[int, list[Note]]:
    """Return the byte offset at which the footer starts, and notes on its rows."""
    line_starts = [len(data)]  # In descending order.
    tail: list[Row] = []
    while len(tail) < MAX_FOOTER_ROW_COUNT and line_starts[-1] > start:
        line_end = line_starts[-1]
        line_start = max(start, data.rfind(b"\n", start, line_end - 1) + 1)
        line = data[line_start:line_end]
        # An unpaired quote may close a quoted field of several lines.
        if len(line) > _MAX_FOOTER_LINE_BYTES or dialect.count_quotes(line) % 2:
            tail.insert(0, ["0"])  # A placeholder that is classified as a data row.
            break
        records = iterate_records(line, 0, dialect)
        tail.insert(0, [cell for _, record in records for cell in normalise_texts(record)])
        line_starts.append(line_start)
    footer_row_count, notes = count_footer_rows(tail, sample)
    return line_starts[footer_row_count], notes


def _read_named_text(
    body: Body, column_indices: Mapping[str, int], row_index: pd.Index, names: Sequence[str]
) -> pd.DataFrame:
    if not names:
        return pd.DataFrame(index=row_index)
    indices = [column_indices[name] for name in names]
    return body.read_text(indices).loc[row_index, indices].set_axis(list(names), axis=1)
