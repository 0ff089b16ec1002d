"""Reading a file that is larger than memory, in chunks of rows."""

import io
from collections.abc import Iterator
from pathlib import Path

from xopen import xopen

from sizeup.data.raw_table import RawTable
from sizeup.io.readers import arff, delimited, parquet, workbook
from sizeup.io.readers.dialect import detect_dialect
from sizeup.io.readers.files import detect_encoding
from sizeup.io.readers.options import FileOptions
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_CHUNK_CHARACTER_COUNT = 2**23
"""The approximate length of a chunk of text."""
_MAX_LINE_LENGTH = 2**27
_HEAD_BYTES = 2**21


def read_chunks(path: Path, options: FileOptions) -> Iterator[RawTable]:
    """Yield the rows of a Parquet file, or of delimited text that may be compressed."""
    try:
        with xopen(path, "rb", threads=0) as stream:
            head = stream.read(_HEAD_BYTES)
        if parquet.is_parquet(head):
            yield from parquet.read_chunks(path, options)
            return
        if workbook.is_workbook(head) or arff.is_arff(head):
            raise InputError("Only delimited text, Parquet and .npy files are read from disk.")
        encoding = options.encoding or detect_encoding(head)
        if encoding == "ascii":
            encoding = "utf-8"
        with xopen(path, "rb", threads=0) as stream:
            text = io.TextIOWrapper(stream, encoding)
            yield from delimited.read_chunks(_split_at_records(text, options), options)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"The text cannot be decoded: {error}. Name its encoding.") from error
    except (OSError, EOFError) as error:
        raise InputError(f"Cannot read {quote(path, 200)}: {error}.") from error


def _split_at_records(text: io.TextIOWrapper, options: FileOptions) -> Iterator[bytes]:
    """Yield UTF-8 chunks that end at a line break outside quotes."""
    dialect = None
    while block := text.read(_CHUNK_CHARACTER_COUNT).removeprefix("\ufeff"):
        parts = [(block + text.readline(_MAX_LINE_LENGTH)).encode()]
        if dialect is None:
            _, dialect = detect_dialect(parts[0], options.sep)
        quote_count = dialect.count_quotes(parts[0])
        extra_byte_count = 0
        # The search is bounded, since a single quote inside a value, as in 5" disk, never closes.
        while quote_count % 2 and parts[-1] and extra_byte_count < _CHUNK_CHARACTER_COUNT:
            line = text.readline(_MAX_LINE_LENGTH).encode()
            parts.append(line)
            quote_count += dialect.count_quotes(line)
            extra_byte_count += len(line)
        yield b"".join(parts)
