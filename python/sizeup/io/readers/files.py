"""Loading and decompressing a file, and transcoding text to UTF-8."""

import codecs
import io
import os
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

import chardet
from xopen import xopen

from sizeup.data import limits
from sizeup.io.readers import workbook
from sizeup.utils.argument_types import FileLike
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote, quote_list

_CHUNK_BYTES = 2**18
_MAX_UNCHECKED_BYTES = 2**28
"""Larger decompressed data is checked in a first pass, so rejecting it needs little memory."""
_ENCODING_ERA = chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO
"""With the DOS and classic Mac OS eras, chardet misreads the euro sign and quotes of cp1252."""

type ChunkCheck = Callable[[Iterator[bytes]], Iterator[bytes]]


class FileContent(NamedTuple):
    """The decompressed bytes of a file."""

    data: bytes
    encoding: str | None = None
    """Set if the source was a text stream."""
    path: Path | None = None
    """A regular file whose content is exactly `data`, if there is one."""


def load_file(source: FileLike, check: ChunkCheck = iter) -> FileContent:
    """Read a path, standard input or an open file. `check` wraps the decompressed chunks."""
    if isinstance(source, str) and source == "-":
        source = sys.stdin.buffer
    if hasattr(source, "read"):
        return _load_stream(cast(IO[bytes] | IO[str], source), check)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Expected a path or an open file, not {type(source).__name__}.")
    path = Path(os.path.expanduser(source))
    try:
        if path.is_dir():
            raise InputError(f"{quote(path, 200)} is a directory, not a file.")
        with path.open("rb") as file:
            if not path.is_file():
                return _load_stream(file, check)
            limits.check_bytes(path.stat().st_size)
            data, is_compressed = _read_seekable(file, check)
    except OSError as error:
        raise InputError(f"Cannot read {quote(path, 200)}: {error.strerror}.") from error
    return FileContent(data) if is_compressed else FileContent(data, path=path.absolute())


def _load_stream(stream: IO[bytes] | IO[str], check: ChunkCheck) -> FileContent:
    """Copy a stream that can be read only once, to disk if it is large, and read the copy."""
    encoding = None
    with tempfile.SpooledTemporaryFile(_MAX_UNCHECKED_BYTES) as copy:
        while chunk := stream.read(_CHUNK_BYTES):
            if isinstance(chunk, str):
                encoding = "utf-8"
                chunk = chunk.encode(errors="replace")
            limits.check_bytes(copy.tell() + len(chunk))
            try:
                copy.write(chunk)
            except OSError as error:
                message = f"Cannot copy the input to a temporary file: {error.strerror}."
                raise InputError(message) from error
        data, _ = _read_seekable(copy, check)
    return FileContent(data, encoding)


def _iterate_chunks(stream: IO[bytes]) -> Iterator[bytes]:
    byte_count = 0
    while chunk := stream.read(_CHUNK_BYTES):
        byte_count += len(chunk)
        limits.check_bytes(byte_count)
        yield chunk


def _open_only_member(file: IO[bytes]) -> IO[bytes]:
    """Open the one file of a zip archive. A workbook is returned unchanged."""
    archive = zipfile.ZipFile(file)
    if workbook.is_workbook_archive(archive):
        file.seek(0)
        return file
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not Path(member.filename).name.startswith(".")
    ]
    if len(members) != 1:
        names = quote_list(member.filename for member in members) or "no file"
        raise InputError(f"The archive should hold one table, but it holds {names}.")
    limits.check_bytes(members[0].file_size)
    return archive.open(members[0])


def _open_decompressed(file: IO[bytes]) -> IO[bytes]:
    """Return the decompressed stream, or `file` itself if it is not compressed."""
    file.seek(0)
    is_zip = file.read(4) == workbook.ZIP_SIGNATURE
    file.seek(0)
    return _open_only_member(file) if is_zip else xopen(file, "rb", threads=0)


def _read_seekable(file: IO[bytes], check: ChunkCheck) -> tuple[bytes, bool]:
    """Return the decompressed content, and whether it was compressed."""
    try:
        stream = _open_decompressed(file)
        is_compressed = stream is not file
        retained = io.BytesIO()
        byte_count = 0
        for chunk in check(_iterate_chunks(stream)):
            byte_count += len(chunk)
            if is_compressed and byte_count <= _MAX_UNCHECKED_BYTES:
                retained.write(chunk)
        if byte_count == retained.tell():
            return retained.getvalue(), is_compressed
        retained.close()
        return _open_decompressed(file).read(byte_count), is_compressed
    except InputError, MemoryError:
        raise
    except Exception as error:  # Each codec has an exception of its own.
        raise InputError(f"The file is truncated or damaged: {error}.") from error


def detect_encoding(data: bytes) -> str:
    """Detect the encoding of `data`. Raise `InputError` if it is binary."""
    # All bytes are examined, since the first non-ASCII character may be in a late row.
    result = chardet.detect(
        data, encoding_era=_ENCODING_ERA, max_bytes=len(data) + 1, prefer_superset=False
    )
    if result["encoding"] is None:
        raise InputError("The file is binary: it is not text, a workbook or Parquet.")
    return result["encoding"]


def to_utf8(data: bytes, encoding: str | None) -> bytes:
    """Transcode `data` to UTF-8 without a byte-order mark. `encoding` is detected if None."""
    encoding = encoding or detect_encoding(data)
    try:
        if not (encoding == "ascii" and data.isascii()):
            transcoded = data.decode(encoding).encode()
            if transcoded != data:  # Callers detect transcoding by the identity of the result.
                data = transcoded
    except (LookupError, UnicodeError) as error:
        raise InputError(
            f"The file is not text in the encoding {quote(encoding)}: {error}. "
            "Name the right one with the option encoding."
        ) from error
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise InputError("The file is empty.")
    return data
