"""Checking a text table against the limits while it streams, before it is held in memory."""

from collections.abc import Iterator

from sizeup.data import limits
from sizeup.io.readers import arff, delimited, parquet
from sizeup.io.readers.files import detect_encoding
from sizeup.io.readers.options import FileOptions
from sizeup.io.readers.records import count_line_feeds
from sizeup.io.readers.workbook import ZIP_SIGNATURE
from sizeup.utils.errors import InputError

_HEAD_BYTES = 2**23
_ENCODING_SAMPLE_BYTES = 2**16


def check_table_size(chunks: Iterator[bytes], options: FileOptions) -> Iterator[bytes]:
    """Yield `chunks`, and raise `LimitError` as soon as they hold too large a table."""
    head = bytearray()
    shape = None
    byte_count = 0
    line_count = 0
    for chunk in chunks:
        if byte_count < _HEAD_BYTES:
            head += chunk
        byte_count += len(chunk)
        line_count += count_line_feeds(chunk)
        # A cell takes at least one byte, so most files need no further work.
        has_long_lines = byte_count > max(_HEAD_BYTES, limits.MAX_COLUMNS * (line_count + 1))
        if byte_count > limits.MAX_CELLS or line_count > limits.MAX_ROWS or has_long_lines:
            shape = shape or _measure_head(bytes(head), options)
            header_line_count, column_count = shape
            if column_count:
                limits.check_shape(line_count - header_line_count, column_count, is_partial=True)
        yield chunk


def _measure_head(head: bytes, options: FileOptions) -> tuple[int, int]:
    """Return the number of header lines and of columns, or zeros if `head` is not a text table."""
    if parquet.is_parquet(head) or head.startswith(ZIP_SIGNATURE):
        return 0, 0
    try:
        encoding = options.encoding or detect_encoding(head[:_ENCODING_SAMPLE_BYTES])
        text = head.decode(encoding, errors="replace").encode()
        text = text[: text.rfind(b"\n") + 1] or text
        if arff.is_arff(text):
            return arff.measure_header(text)
        return delimited.measure_header(text, options)
    except limits.LimitError:
        raise
    except InputError, LookupError:
        return 0, 0  # The reader reports other errors, once it has the complete file.
