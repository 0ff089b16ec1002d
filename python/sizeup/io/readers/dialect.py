"""Detecting the separator, quote and escape characters of delimited text."""

import re
from collections import Counter

import numpy as np

from sizeup.data.parsing.labels import is_missing_marker
from sizeup.io.readers.options import parse_separator
from sizeup.io.readers.records import Dialect, iterate_records
from sizeup.io.readers.rows import is_value
from sizeup.utils.errors import InputError

EXCEL_HINT = re.compile(rb'"?sep=(.)"?[ \t]*\r?\n')
_SEPARATORS = ("\t", ";", "|", ",", " ")
_HEAD_BYTES = 4_000_000
_SEPARATOR_SAMPLE_BYTES = 4000
_QUOTING_SAMPLE_BYTES = 2**18
_MAX_SAMPLE_LINE_BYTES = 2000
"""CleverCSV's time is quadratic in the length of a line."""
_MAX_SAMPLE_FIELD_COUNT = 30
_MAX_SAMPLE_FIELD_BYTES = 40
_DOUBLE_QUOTED = re.compile(rb'"[^"]*+"')


def detect_dialect(data: bytes, sep: str | None) -> tuple[bytes, Dialect]:
    """Return the text, normalised for parsing, and its dialect. `sep` overrides the separator."""
    sep = parse_separator(sep)
    if re.search(rb"\r[^\n]", data[:1_000_000]):
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if hint := EXCEL_HINT.match(data):
        data = b"\n" + data[hint.end() :]
        sep = sep or hint[1].decode()
    dialect = _detect_quoting(data, sep or _detect_separator(data))
    return dialect.escape_literal_backslashes(data), dialect


def _detect_separator(data: bytes) -> str:
    if re.match(rb'\s*(\[\s*[\[{]|\{\s*"|<[!?]|<html)', data, re.IGNORECASE):
        raise InputError("The file is JSON, XML or a web page. Save the table as CSV.")
    import clevercsv

    lines = [line for line in data[:_HEAD_BYTES].split(b"\n", 60)[:60] if line.strip()]
    if max(map(len, lines), default=0) > _MAX_SAMPLE_LINE_BYTES:
        lines = _shorten_lines(lines)
    cumulative_lengths = np.cumsum(list(map(len, lines)))
    line_count = max(4, int(np.searchsorted(cumulative_lengths, _SEPARATOR_SAMPLE_BYTES)))
    sample = b"\n".join(lines[:line_count]).decode(errors="replace").replace("\0", "")
    dialect = clevercsv.Detector().detect(sample, delimiters=_SEPARATORS)
    if dialect is None:
        raise InputError("The separator between columns is unclear. Name it with the option sep.")
    if dialect.delimiter == "\t" and _has_aligned_numbers(lines):
        return " "
    return dialect.delimiter or ","


def _shorten_lines(lines: list[bytes]) -> list[bytes]:
    """Shorten long lines, so that lines with equal field counts still have equal counts."""
    lines = [_DOUBLE_QUOTED.sub(b'"text"', line) for line in lines]
    for sep in map(str.encode, _SEPARATORS):
        counts = Counter(line.count(sep) for line in lines)
        mode, frequency = counts.most_common(1)[0]
        if mode and 2 * frequency >= len(lines):
            rows = (line.split(sep, _MAX_SAMPLE_FIELD_COUNT) for line in lines)
            return [
                sep.join(field[:_MAX_SAMPLE_FIELD_BYTES] for field in row[:_MAX_SAMPLE_FIELD_COUNT])
                for row in rows
            ]
    return [line[:_MAX_SAMPLE_LINE_BYTES] for line in lines]


def _has_aligned_numbers(lines: list[bytes]) -> bool:
    """Return whether most lines have, between two tabs, several numbers aligned with spaces."""

    def is_aligned(field: str) -> bool:
        words = field.split()
        return "  " in field.strip() and all(
            is_value(word) or is_missing_marker(word) for word in words
        )

    rows = [line.decode(errors="replace").split("\t") for line in lines]
    is_aligned_row = [any(map(is_aligned, row)) for row in rows]
    if 2 * sum(is_aligned_row) <= len(rows):
        return False
    if _count_ragged_rows(b"\n".join(lines[len(lines) // 2 :]), Dialect(" ")):
        raise InputError(
            "Columns are separated by both spaces and tabs, and some text with spaces is not "
            "quoted. Quote that text, or pass sep='\\t' to split at tabs only."
        )
    return True


def _detect_quoting(data: bytes, sep: str) -> Dialect:
    """Select the dialect with the fewest syntax errors, and the standard one in a tie.

    CleverCSV's own answer is not used: it treats any punctuation as an escape character and an
    apostrophe as a quote, and its sample is too short to include rarely quoted fields.
    """
    sample = data[:_QUOTING_SAMPLE_BYTES]
    if len(sample) < len(data):
        sample = sample[: sample.rfind(b"\n") + 1]
    quotes = ['"']
    if sep != "'" and any(_find_quoted_fields(sample, Dialect(sep, "'"))):
        quotes.append("'")
    candidates = [Dialect(sep, quote) for quote in quotes]
    for quote in quotes:
        if sep != "\\" and any(f"\\{mark}".encode() in sample for mark in (quote, sep)):
            candidates.append(Dialect(sep, quote, "\\"))
    if len(candidates) == 1:
        return candidates[0]

    def compute_cost(dialect: Dialect) -> tuple[int, bool, int, int]:
        fields = _find_quoted_fields(sample, dialect)
        error_count = fields.count(b"") + _count_ragged_rows(sample, dialect)
        multiline_count = sum(b"\n" in field for field in fields)
        closed_count = sum(map(bool, fields))
        has_escape = dialect.escape is not None
        return error_count, has_escape, multiline_count, -closed_count

    return min(candidates, key=compute_cost)


def _find_quoted_fields(sample: bytes, dialect: Dialect) -> list[bytes]:
    """Return each quoted field after its opening quote, or b"" if it is not properly closed."""
    quote = dialect.quote
    if quote.encode() not in sample:
        return []
    boundary = r"\s" if dialect.sep == " " else rf"{re.escape(dialect.sep)}\r\n"
    content = rf"[^{quote}\\]++|\\." if dialect.escape else rf"[^{quote}]++"
    padding = "" if dialect.sep == " " else " *+"
    pattern = (
        rf"(?<![^{boundary}]){padding}{quote}"
        rf"((?:{content}|{quote}{quote})*+{quote}{padding}(?![^{boundary}]))?"
    )
    return re.findall(pattern.encode(), sample, re.DOTALL)


def _count_ragged_rows(sample: bytes, dialect: Dialect) -> int:
    """Count the lines that are not part of a record with the most frequent field count."""
    line_counts = Counter[int]()
    previous_line = 0
    for line, row in iterate_records(sample, 0, dialect):
        if row:
            line_counts[len(row)] += line - previous_line
        previous_line = line
    return line_counts.total() - max(line_counts.values(), default=0)
