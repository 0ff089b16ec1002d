"""Removing the header lines that concatenating several files leaves among the data rows."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from sizeup.data.parsing.labels import normalise_texts
from sizeup.io.readers.layout import Layout
from sizeup.io.readers.records import Dialect, iterate_records, skip_lines
from sizeup.io.readers.rows import Row, is_same_row

_MAX_PATTERN_WORD_COUNT = 3


@dataclass(frozen=True)
class HeaderBlock:
    """The rows above the data rows: titles, then the names and any units."""

    dialect: Dialect
    title_rows: Sequence[Row] = ()
    header_rows: Sequence[Row] = ()
    words: Sequence[bytes] = ()
    """The words of the names as the file has them. Empty if copies must not be removed."""

    @classmethod
    def from_layout(
        cls, data: bytes, dialect: Dialect, head: Sequence[Row], layout: Layout
    ) -> HeaderBlock:
        """Describe the header of `data`, whose first rows are `head`."""
        if layout.header_index is None or not layout.has_distinctive_header:
            return cls(dialect)
        _, raw_names = next(islice(iterate_records(data, 0, dialect), layout.header_index, None))
        separator_pattern = re.escape(dialect.sep.encode())
        words = re.findall(rb"[^\s\"'\\%s]+" % separator_pattern, " ".join(raw_names).encode())
        title_rows = head[: layout.header_index]
        header_rows = head[layout.header_index : layout.data_start]
        return cls(dialect, title_rows, header_rows, words)

    def remove_copies(self, data: bytes, start: int) -> tuple[bytes, int]:
        """Replace each copy in `data[start:]` with as many blank lines, and count the copies."""
        parts = []
        processed_end = 0
        for offset in self._find_candidate_lines(data, start):
            if offset < processed_end:
                continue
            end = _skip_rows_forward(data, offset, self.dialect, self.header_rows)
            if end > offset:
                lower_bound = max(start, processed_end)
                copy_start = _skip_rows_backward(
                    data, offset, lower_bound, self.dialect, self.title_rows
                )
                blank_lines = b"\n" * data.count(b"\n", copy_start, end)
                parts += [data[processed_end:copy_start], blank_lines]
                processed_end = end
        if not parts:
            return data, 0
        return b"".join([*parts, data[processed_end:]]), len(parts) // 2

    def _find_candidate_lines(self, data: bytes, start: int) -> Iterator[int]:
        """Yield the offsets of the lines that start as the header does, however it is quoted."""
        longest_word = max(self.words, key=len, default=b"")
        # Searching for one byte is much faster, and rules out most numeric tables.
        if not longest_word or any(
            data.find(part, start) < 0 for part in (longest_word[:1], longest_word)
        ):
            return
        yield start
        padding = rb"[\t \"'\\%s]*+" % re.escape(self.dialect.sep.encode())
        words = padding.join(map(re.escape, self.words[:_MAX_PATTERN_WORD_COUNT]))
        pattern = re.compile(rb"\n(?:%s)?%s%s" % (codecs.BOM_UTF8, padding, words))
        for match in pattern.finditer(data, start):
            yield match.start() + 1


def _skip_rows_forward(data: bytes, offset: int, dialect: Dialect, rows: Sequence[Row]) -> int:
    """Return the offset after the records from `offset` that equal the first of `rows`."""
    records = islice(iterate_records(data, offset, dialect), len(rows))
    line_count = 0
    for (line, record), expected in zip(records, rows, strict=False):
        if not is_same_row(normalise_texts(record), expected):
            break
        line_count = line
    return skip_lines(data, offset, line_count)


def _skip_rows_backward(
    data: bytes, offset: int, lower_bound: int, dialect: Dialect, rows: Sequence[Row]
) -> int:
    """Return the offset of the lines before `offset` that equal the last of `rows`."""
    for expected in reversed(rows):
        line_start = data.rfind(b"\n", 0, max(0, offset - 1)) + 1
        if line_start < lower_bound:
            break
        if _skip_rows_forward(data, line_start, dialect, [expected]) != offset:
            break
        offset = line_start
    return offset
