"""Parquet, through the optional pyarrow."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sizeup.data import limits
from sizeup.data.frames import to_frame
from sizeup.data.raw_table import RawTable
from sizeup.io.readers.options import FileOptions, can_use_all_cores
from sizeup.utils.errors import InputError

if TYPE_CHECKING:
    import pyarrow
    from pyarrow.parquet import ParquetFile

_CHUNK_CELL_COUNT = 2**20


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and data[4:5] < b"\x20" and not data[4:5].isspace()


@contextmanager
def _open_parquet(source: bytes | Path) -> Iterator[ParquetFile]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise InputError(
            "Reading Parquet needs pyarrow, from the extra sizeup[parquet]: pip install pyarrow"
        ) from error
    try:
        file = pyarrow.BufferReader(source) if isinstance(source, bytes) else source
        yield ParquetFile(file, pre_buffer=False)  # Buffering ahead starts I/O threads.
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"The Parquet file is truncated or damaged: {error}") from error


def _to_raw_table(rows: pyarrow.Table | pyarrow.RecordBatch, options: FileOptions) -> RawTable:
    # NumPy's integers cannot be missing, and the floats used instead round beyond 2**53.
    nullable_dtypes = {
        column.type: pd.Int64Dtype() if column.type == "int64" else pd.UInt64Dtype()
        for column in rows.columns
        if column.null_count and column.type in ("int64", "uint64")
    }
    frame = rows.to_pandas(
        date_as_object=False, use_threads=can_use_all_cores(), types_mapper=nullable_dtypes.get
    )
    # A range index is not stored as a column, and an unnamed level is stored under a dummy name.
    index_names = [
        name
        for name in frame.index.names
        if name is not None and str(name) in rows.column_names and name not in frame.columns
    ]
    if index_names:
        frame = frame.reset_index(index_names)
    frame, _ = to_frame(frame.reset_index(drop=True))
    return RawTable(frame, options.decimal)


def read_table(data: bytes, options: FileOptions) -> RawTable:
    with _open_parquet(data) as file:
        limits.check_shape(file.metadata.num_rows, file.metadata.num_columns)
        return _to_raw_table(file.read(use_threads=can_use_all_cores()), options)


def read_chunks(path: Path, options: FileOptions) -> Iterator[RawTable]:
    with _open_parquet(path) as file:
        batch_size = max(1, _CHUNK_CELL_COUNT // file.metadata.num_columns)
        for batch in file.iter_batches(batch_size, use_threads=can_use_all_cores()):
            yield _to_raw_table(batch, options)
