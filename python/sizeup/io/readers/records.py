"""Splitting delimited text into records under a known dialect."""

import importlib.util
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import ModuleType

import numpy as np

from sizeup.data import limits
from sizeup.utils.errors import InputError

_MAX_FIELD_LENGTH = 2**25
_BLOCK_BYTES = 2**18


@dataclass(frozen=True)
class Dialect:
    """The special characters of delimited text. A `sep` of " " means any run of blanks."""

    sep: str
    quote: str = '"'
    escape: str | None = None

    def count_quotes(self, data: bytes) -> int:
        """Count the quote characters of `data` that are not escaped."""
        if self.escape:
            data = re.sub(rb"\\.", b"", data)
        return data.count(self.quote.encode())

    def escape_literal_backslashes(self, data: bytes) -> bytes:
        r"""Double each backslash that escapes nothing, so that parsers keep `\N` and `C:\data`."""
        if not self.escape:
            return data
        special_characters = re.escape(f"{self.sep}{self.quote}\\\r\n".encode())
        return re.sub(rb"(\\[%s])|\\" % special_characters, lambda match: match[1] or rb"\\", data)


@cache
def _load_csv_module() -> ModuleType:
    """Create a private instance of `_csv`, whose field size limit is not process-wide."""
    spec = importlib.util.find_spec("_csv")
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(_MAX_FIELD_LENGTH)
    return module


def iterate_records(
    data: bytes, start: int, dialect: Dialect, line_offset: int = 0
) -> Iterator[tuple[int, list[str]]]:
    """Yield each record from the byte offset `start`, with the number of its last line."""
    stream = io.BytesIO(data)
    stream.seek(start)
    last_line = line_offset

    def iterate_lines() -> Iterator[str]:
        for lines_read, line in enumerate(stream, line_offset):
            if len(line) >= limits.MAX_COLUMNS and lines_read == last_line:
                check_field_count(line, dialect)
            text = line.decode(errors="replace").removeprefix("\ufeff")
            if dialect.sep == " ":
                text = text.replace("\t", " ").strip() + "\n"
            yield text

    csv = _load_csv_module()
    reader = csv.reader(
        iterate_lines(),
        delimiter=dialect.sep,
        quotechar=dialect.quote,
        escapechar=dialect.escape,
        skipinitialspace=True,
    )
    try:
        for row in reader:
            last_line = line_offset + reader.line_num
            yield last_line, row
    except csv.Error as error:
        raise InputError(
            f"Line {last_line + 1:,} has a quote that is never closed, a stray carriage return, "
            f"or a cell above the limit of {_MAX_FIELD_LENGTH:,} characters."
        ) from error


def has_unclosed_quote(record: bytes, dialect: Dialect) -> bool:
    """Return whether `record` ends inside a quoted field, which then absorbs appended lines."""
    # The first line feed may be escaped by a trailing backslash.
    records = list(iterate_records(record + b"\n\nsentinel", 0, dialect))
    return len(records) == 1


def skip_lines(data: bytes, offset: int, line_count: int) -> int:
    """Return the byte offset that is `line_count` lines after `offset`."""
    for _ in range(line_count):
        offset = data.find(b"\n", offset) + 1 or len(data)
    return offset


def check_field_count(line: bytes, dialect: Dialect) -> None:
    """Raise `LimitError` if `line` has too many fields, without splitting it."""
    field_count = 1
    for count in count_separators(line.strip(), 0, dialect):
        field_count += count
        limits.check_shape(1, field_count, is_partial=True)


def count_separators(data: bytes, start: int, dialect: Dialect) -> Iterator[int]:
    """Yield, for each block of `data[start:]`, the number of separators outside quotes."""
    is_quoted = False
    for offset in range(start, len(data), _BLOCK_BYTES):
        block = np.frombuffer(data, np.uint8, min(_BLOCK_BYTES, len(data) - offset), offset)
        is_separator = block == ord(dialect.sep)
        if dialect.sep == " ":
            is_separator[1:] &= block[:-1] != ord(" ")
        is_quote = block == ord(dialect.quote)
        if is_quoted or is_quote.any():
            quoted_mask = np.logical_xor.accumulate(is_quote) ^ is_quoted
            is_separator &= ~quoted_mask
            is_quoted = bool(quoted_mask[-1])
        yield int(np.count_nonzero(is_separator))


def count_line_feeds(data: bytes, start: int = 0) -> int:
    """Count the line feeds of `data[start:]`, several times faster than `bytes.count`."""
    values = np.frombuffer(data, np.uint8)
    return sum(
        int(np.count_nonzero(values[offset : offset + _BLOCK_BYTES] == ord("\n")))
        for offset in range(start, len(data), _BLOCK_BYTES)
    )
