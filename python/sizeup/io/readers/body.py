"""Parsing the data rows of delimited text with pandas."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from sizeup.data.parsing.labels import MISSING_MARKERS
from sizeup.io.readers import integers
from sizeup.io.readers.options import can_use_all_cores
from sizeup.io.readers.records import (
    Dialect,
    count_separators,
    has_unclosed_quote,
    iterate_records,
    skip_lines,
)
from sizeup.io.readers.rows import Row
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote
from sizeup.utils.warning_filters import ignore_warnings

_CASE_CONVERSIONS = (str.lower, str.upper, str.title)
_MISSING_MARKERS = sorted(
    {convert(marker) for marker in MISSING_MARKERS for convert in _CASE_CONVERSIONS} | {"NaN"}
)


@dataclass(frozen=True)
class Body:
    """The data rows of delimited text, which are `data[start:]`."""

    data: bytes
    start: int
    line_offset: int
    """The number of lines in the file before `start`."""
    dialect: Dialect
    column_count: int
    path: Path | None
    """A file whose content is exactly `data`, if there is one."""

    def parse_frame(self, value_columns: frozenset[int], decimal: str) -> pd.DataFrame:
        """Parse the rows. Markers such as "NA" are missing values only in `value_columns`."""
        frame = self._read_csv(na_values=self._build_na_values(value_columns), decimal=decimal)
        # pandas silently pads a short row, and uses the start of a long first row as an index.
        may_be_padded = frame.iloc[:, -1].isna().any() and not self._has_all_separators(len(frame))
        if may_be_padded or not isinstance(frame.index, pd.RangeIndex):
            self._check_field_counts()
        # Parts of a column may have been parsed as numbers and others as text, and a column that
        # starts with numbers may have labels such as "none" in later rows.
        mixed_indices = [
            index
            for index, dtype in enumerate(frame.dtypes)
            if pd.api.types.is_object_dtype(dtype)
            or (index in value_columns and dtype.kind not in "iuf" and frame[index].hasnans)
        ]
        if mixed_indices:
            frame[mixed_indices] = self.read_text(mixed_indices)
        candidates = integers.find_candidate_columns(frame, self.data, self.start, self.dialect.sep)
        if candidates:
            for index, texts in self.read_text(candidates).items():
                if integers.has_lossy_integer(texts):
                    frame[index] = texts
        return frame

    def read_text(self, column_indices: Sequence[int]) -> pd.DataFrame:
        """Read columns as text, in which only empty cells are missing."""
        return self._read_csv(usecols=sorted(set(column_indices)), dtype=str, na_values=[""])

    def _build_na_values(self, value_columns: frozenset[int]) -> dict[int, list[str]]:
        markers = _MISSING_MARKERS
        # pandas preprocesses each column's list, which takes longer than searching a small file.
        if len(self.data) < 10_000 * len(value_columns):
            markers = [marker for marker in markers if marker.encode() in self.data]
        return {
            index: markers if index in value_columns else [""] for index in range(self.column_count)
        }

    def _read_csv(self, **options: Any) -> pd.DataFrame:
        stream = io.BytesIO(self.data)
        stream.seek(self.start)
        source: io.BytesIO | Path = stream
        # pandas reads a path in parallel, but its `skiprows` counts records, not lines.
        is_parallel = "usecols" not in options and can_use_all_cores()
        if self.path and self.line_offset <= 1 and is_parallel:
            source = self.path
            options["skiprows"] = self.line_offset
        try:
            with ignore_warnings(pd.errors.DtypeWarning):
                return pd.read_csv(
                    source,
                    compression=None,
                    sep=r"\s+" if self.dialect.sep == " " else self.dialect.sep,
                    quotechar=self.dialect.quote,
                    escapechar=self.dialect.escape,
                    header=None,
                    names=range(self.column_count),
                    keep_default_na=False,
                    skipinitialspace=True,
                    **options,
                )
        except (pd.errors.ParserError, OverflowError) as error:
            self._check_field_counts()
            self._check_last_record()
            raise InputError(f"The file cannot be parsed: {str(error).strip()}.") from error

    def _has_all_separators(self, row_count: int) -> bool:
        """Return whether the number of unquoted separators proves that no row is short."""
        if self.dialect.sep == " " or self.dialect.escape:
            return False
        separator_count = sum(count_separators(self.data, self.start, self.dialect))
        return separator_count == row_count * (self.column_count - 1)

    def _iterate_records(self) -> Iterator[tuple[int, Row]]:
        return iterate_records(self.data, self.start, self.dialect, self.line_offset)

    def _check_field_counts(self) -> None:
        """Raise `InputError` for the first non-blank record without `column_count` fields."""
        records = self._iterate_records()
        first_line = self.line_offset + 1
        for last_line, row in records:
            if len(row) != self.column_count and any(cell.strip() for cell in row):
                is_truncated = len(row) < self.column_count and next(records, None) is None
                if is_truncated and last_line > first_line:
                    raise _build_unclosed_quote_error(first_line)
                hint = " The file may be truncated." if is_truncated else ""
                raise InputError(
                    f"Line {first_line:,} has {format_count(len(row), 'field')}, but the table has "
                    f"{self.column_count} columns: {quote(self.dialect.sep.join(row))}.{hint}"
                )
            first_line = last_line + 1

    def _check_last_record(self) -> None:
        """Raise `InputError` if the data ends inside a quoted field."""
        preceding_line = self.line_offset
        last_line = self.line_offset
        for line, _ in self._iterate_records():
            preceding_line = last_line
            last_line = line
        record_start = skip_lines(self.data, self.start, preceding_line - self.line_offset)
        if has_unclosed_quote(self.data[record_start:], self.dialect):
            raise _build_unclosed_quote_error(preceding_line + 1)


def _build_unclosed_quote_error(line: int) -> InputError:
    return InputError(f"Line {line:,} has a quote that is never closed: is it truncated?")
