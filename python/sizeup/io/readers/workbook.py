"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence

import pandas as pd

from sizeup.data import limits
from sizeup.data.notes import Note
from sizeup.data.parsing.labels import normalise_text
from sizeup.data.parsing.numbers import infer_decimal_mark
from sizeup.data.raw_table import RawTable
from sizeup.io.readers import orange
from sizeup.io.readers.cells import build_column, format_cell
from sizeup.io.readers.footer import MAX_FOOTER_ROW_COUNT, count_footer_rows, drop_unlabelled_total
from sizeup.io.readers.frames import drop_blank_rows, name_columns
from sizeup.io.readers.layout import HEAD_ROW_COUNT, Layout, describe_repeated_headers, find_layout
from sizeup.io.readers.options import FileOptions
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote, quote_list

type Sheet = Sequence[Sequence[object]]
"""Rows of typed cells. An empty cell is the empty string."""

ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_MAX_SPANNED_CELL_COUNT = 100_000_000
"""calamine allocates 32 bytes for each cell in a sheet's bounding rectangle, even if empty."""
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')
_NONEMPTY_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')


def is_workbook(data: bytes) -> bool:
    if data.startswith(ZIP_SIGNATURE):
        return b"xl/workbook." in data or b"opendocument.spreadsheet" in data[:200]
    return data.startswith(_XLS_SIGNATURE)


def is_workbook_archive(archive: zipfile.ZipFile) -> bool:
    """Return whether a zip archive is an Excel or OpenDocument workbook."""
    names = archive.namelist()
    if "mimetype" in names:
        with archive.open("mimetype") as member:
            return b"opendocument.spreadsheet" in member.read(200)
    return any("xl/workbook." in name for name in names)


def load_sheet(data: bytes, sheet_name: str | None) -> tuple[Sheet, list[Note]]:
    """Return the cells of the sheet `sheet_name`, or else of the largest, with a note on others."""
    sheets = _load_sheets(data, sheet_name)
    sizes = {name: sum(len(row) - row.count("") for row in rows) for name, rows in sheets.items()}
    largest = max(sheets, key=sizes.__getitem__, default="")
    other_names = [name for name in sheets if name != largest and sizes[name] > sizes[largest] / 10]
    notes = []
    if other_names:
        message = (
            f"Read the largest sheet, {quote(largest)}. For {quote_list(other_names)}, set sheet."
        )
        notes.append(Note("layout", message))
    return sheets.get(largest, []), notes


def format_rows(rows: Sheet) -> list[list[str]]:
    """Convert every cell to text."""
    return [list(map(format_cell, row)) for row in rows]


def read_table(data: bytes, options: FileOptions) -> RawTable:
    """Read the sheet `options.sheet`, or else the largest."""
    rows, notes = load_sheet(data, options.sheet)
    head = format_rows(rows[:HEAD_ROW_COUNT])
    tail = format_rows(rows[-MAX_FOOTER_ROW_COUNT:])
    layout = find_layout(head, options.header)
    footer_row_count, footer_notes = count_footer_rows(tail, head[layout.data_start :])
    body = rows[layout.data_start : len(rows) - footer_row_count]
    body, repeat_count = _remove_repeated_headers(body, rows[: layout.data_start], layout)
    notes += [*layout.notes, *describe_repeated_headers(repeat_count), *footer_notes]
    if not body:
        raise InputError("The table has column names but no rows.")

    text_cells = (cell for row in body[:HEAD_ROW_COUNT] for cell in row if isinstance(cell, str))
    decimal = options.decimal or infer_decimal_mark(map(normalise_text, text_cells))
    columns = {
        index: build_column(cells, decimal or ".")
        for index, cells in enumerate(zip(*body, strict=True))
    }
    frame, column_indices = name_columns(pd.DataFrame(columns), layout.names)
    frame, blank_row_indices = drop_blank_rows(frame)
    frame, total_notes = drop_unlabelled_total(frame)
    raw = RawTable(frame, decimal, [*notes, *total_notes], blank_row_indices)
    return orange.apply_declarations(raw, layout.declarations, column_indices)


def _remove_repeated_headers(body: Sheet, header_rows: Sheet, layout: Layout) -> tuple[Sheet, int]:
    """Remove the copies of the header, with its titles and units, and count the copies."""
    if layout.header_index is None or not layout.has_distinctive_header:
        return body, 0
    repeat_count = body.count(header_rows[layout.header_index])
    if not repeat_count:
        return body, 0
    return [row for row in body if row not in header_rows], repeat_count


def _load_sheets(data: bytes, sheet_name: str | None) -> dict[str, Sheet]:
    """Load the sheet `sheet_name`, or else every visible worksheet."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        if not data.startswith(_XLS_SIGNATURE):
            _check_size(zipfile.ZipFile(io.BytesIO(data)))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet_name is not None and sheet_name not in book.sheet_names:
            raise build_unknown_name_error("sheet", sheet_name, book.sheet_names)
        visible_names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ]
        names = visible_names if sheet_name is None else [sheet_name]
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in names
        }
    except (
        CalamineError,
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"The workbook is damaged, truncated or locked: {error}.") from error


def _check_size(archive: zipfile.ZipFile) -> None:
    limits.check_bytes(sum(member.file_size for member in archive.infolist()))
    for name in archive.namelist():
        if not (name.startswith("xl/worksheets/") and name.endswith(".xml")):
            continue
        with archive.open(name) as sheet:
            declared_corners = _DIMENSION.findall(sheet.read(4096))
        # The declared range is only an upper bound: it includes cells that are merely formatted.
        if declared_corners and _count_spanned_cells(declared_corners) <= _MAX_SPANNED_CELL_COUNT:
            continue
        cell_count = _count_spanned_cells(_NONEMPTY_CELL.findall(archive.read(name)))
        if cell_count > _MAX_SPANNED_CELL_COUNT:
            raise InputError(
                f"A sheet spans {cell_count:,} cells, and the limit is "
                f"{_MAX_SPANNED_CELL_COUNT:,}. Is there a stray cell far from the table?"
            )


def _count_spanned_cells(references: list[tuple[bytes, bytes]]) -> int:
    """Count the cells of the smallest rectangle from A1 that has each (column, row) reference."""
    column_names = {column for column, _ in references}
    last_column = max(column_names, key=lambda name: (len(name), name), default=b"")
    column_count = 0
    for letter in last_column:
        column_count = 26 * column_count + letter - ord("A") + 1
    row_count = max((int(row) for _, row in references), default=0)
    return column_count * row_count
