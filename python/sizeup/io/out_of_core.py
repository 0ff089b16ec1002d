"""A matrix on disk that is read one block of rows at a time."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import BufferedIOBase
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.data.frames import find_columns, to_frame
from sizeup.data.raw_table import RawTable
from sizeup.data.table import Table
from sizeup.io.raw_input import restore_text_columns
from sizeup.io.read_options import ReadArguments
from sizeup.io.readers.chunks import read_chunks
from sizeup.io.readers.formats import get_table_name
from sizeup.io.readers.options import FileOptions
from sizeup.io.table_reader import read
from sizeup.preprocessing.encoding import Encoding
from sizeup.utils.argument_types import PathLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote
from sizeup.utils.validation import to_list

_BLOCK_BYTES = 2**24
_MIN_SAMPLE_ROWS = 1000
_MAX_SAMPLE_ROWS = 20_000
_SAMPLE_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class DiskMatrix:
    """A row-major matrix that is stored in `file` from the byte `offset`."""

    file: BufferedIOBase
    offset: int
    dtype: np.dtype
    shape: tuple[int, int]
    sample: Table
    """A random sample of the rows, indexed by their row indices in the matrix."""
    encoded_sample: FloatArray
    """The rows of `sample` as they are stored."""
    blank_row_indices: IntArray
    """The indices in the source file of the rows without any value, which are not stored."""
    encoding: Encoding | None = None
    """Converts the typed values of `sample` to stored rows. None for a .npy file."""

    def iter_blocks(self) -> Iterator[FloatArray]:
        """Yield blocks of rows. They are read, not memory-mapped, so only one is resident."""
        row_count, column_count = self.shape
        rows_per_block = max(1, _BLOCK_BYTES // (8 * column_count))
        self.file.seek(self.offset)
        for start in range(0, row_count, rows_per_block):
            block_row_count = min(rows_per_block, row_count - start)
            block = np.empty((block_row_count, column_count), self.dtype)
            byte_count = self.file.readinto(block.data)
            if byte_count < block.nbytes:
                raise InputError("The file is truncated.")
            yield block.astype(float, copy=False)


@contextmanager
def open_disk_matrix(
    file: PathLike,
    standardise: bool,
    seed: int,
    temporary_directory: PathLike | None = None,
    **read_options: Unpack[ReadArguments],
) -> Iterator[DiskMatrix]:
    """Open a .npy file directly, or encode a table into a file in `temporary_directory`.

    The column types and the encoding of a table are inferred from a random sample of its rows.
    """
    path = Path(file).expanduser()
    rng = np.random.default_rng(seed)
    try:
        if path.suffix == ".npy":
            with path.open("rb") as array_file:
                yield _open_array(path, array_file, rng)
        else:
            sample = _read_sample(path, rng, read_options)
            with tempfile.TemporaryFile(dir=temporary_directory) as output_file:
                yield _encode_table(path, output_file, sample, standardise, read_options)
    except OSError as error:
        raise InputError(f"Cannot scan {quote(path, 200)}: {error.strerror}.") from error


def _compute_sample_size(column_count: int) -> int:
    return int(np.clip(_SAMPLE_CELLS // column_count, _MIN_SAMPLE_ROWS, _MAX_SAMPLE_ROWS))


def _open_array(path: Path, file: BufferedIOBase, rng: np.random.Generator) -> DiskMatrix:
    try:
        array = np.load(path, mmap_mode="r")
    except (ValueError, EOFError) as error:
        raise InputError(f"{quote(path, 200)} is not an array of numbers: {error}") from error
    is_numeric_matrix = array.ndim == 2 and array.dtype.kind in "fiub"
    if not (is_numeric_matrix and array.size and array.flags.c_contiguous):
        raise InputError(f"{quote(path, 200)} must hold a matrix of numbers, row by row.")
    row_count, column_count = array.shape
    sample_size = min(row_count, _compute_sample_size(column_count))
    row_indices = np.sort(rng.choice(row_count, sample_size, replace=False))
    rows = np.empty((sample_size, column_count), array.dtype)
    for row_index, row in zip(row_indices, rows, strict=True):
        file.seek(array.offset + row_index * row.nbytes)
        file.readinto(row.data)
    frame, _ = to_frame(pd.DataFrame(rows.astype(float), row_indices))
    sample = read(frame, types=dict.fromkeys(frame.columns, "number"))
    return DiskMatrix(
        file=file,
        offset=array.offset,
        dtype=array.dtype,
        shape=array.shape,
        sample=replace(sample, name=path.stem),
        encoded_sample=rows.astype(float),
        blank_row_indices=np.empty(0, np.int64),
    )


def _encode_table(
    path: Path,
    output_file: BufferedIOBase,
    sample: Table,
    standardise: bool,
    read_options: ReadArguments,
) -> DiskMatrix:
    """Write every row of the table to `output_file`, in an encoding that is fitted to `sample`."""
    encoding = Encoding.fit(sample.values, sample.schema.categorical)
    encoded_sample = encoding.apply(sample.values, standardise)
    row_count = 0
    blank_row_indices: list[int] = []
    for chunk in read_chunks(path, FileOptions.from_read_options(read_options)):
        values = sample.schema.apply(_restore_labels(chunk, read_options))
        output_file.write(encoding.apply(values, standardise).data)
        chunk_start = row_count + len(blank_row_indices)
        blank_row_indices += (chunk_start + chunk.blank_row_indices).tolist()
        row_count += len(chunk.frame)
    return DiskMatrix(
        file=output_file,
        offset=0,
        dtype=np.dtype(float),
        shape=(row_count, encoded_sample.shape[1]),
        sample=sample,
        encoded_sample=encoded_sample,
        blank_row_indices=np.array(blank_row_indices, int),
        encoding=encoding,
    )


def _read_sample(path: Path, rng: np.random.Generator, read_options: ReadArguments) -> Table:
    """Sample rows in one pass: each gets a random key, and those with the lowest keys are kept."""
    reservoir = None
    keys = np.empty(0)
    row_count = 0
    for chunk in read_chunks(path, FileOptions.from_read_options(read_options)):
        frame = _restore_labels(chunk, read_options)
        frame = frame.set_axis(pd.RangeIndex(row_count, row_count + len(frame)))
        row_count += len(frame)
        sample_size = _compute_sample_size(frame.shape[1])
        if reservoir is None:
            read_options = _add_declarations(chunk, read_options)
            # A column of row numbers can be detected only in consecutive rows.
            head_types = read(frame[:sample_size], **read_options).types
            identifier_names = [name for name in head_types if head_types[name] == "identifier"]
        keys = np.concatenate([keys, rng.random(len(frame))])
        retained_indices = np.sort(np.argsort(keys)[:sample_size])
        reservoir = pd.concat([reservoir, frame]).iloc[retained_indices]
        keys = keys[retained_indices]
    if reservoir is None:
        raise InputError("The file is empty.")
    types = dict.fromkeys(identifier_names, "identifier") | dict(read_options.get("types") or {})
    sample_options: ReadArguments = {**read_options, "types": types}
    return replace(read(reservoir, **sample_options), name=get_table_name(path))


def _restore_labels(chunk: RawTable, read_options: ReadArguments) -> pd.DataFrame:
    """Return the frame of `chunk`, with the columns of type "category" as the file's text."""
    types = read_options.get("types") or {}
    category_names = [name for name in types if types[name] == "category"]
    return restore_text_columns(chunk, find_columns(category_names, chunk.frame))


def _add_declarations(chunk: RawTable, read_options: ReadArguments) -> ReadArguments:
    """Add what the file declares to `read_options`. The caller's types take precedence."""
    types = read_options.get("types") or {}
    user_types = dict(zip(find_columns(types, chunk.frame), types.values(), strict=True))
    dropped_names = to_list(read_options.get("drop") or ())
    excluded_names = [name for name in chunk.excluded if name not in user_types]
    return {
        **read_options,
        "decimal": chunk.decimal,
        "types": {**chunk.types, **user_types},
        "drop": [*dropped_names, *excluded_names],
    }
