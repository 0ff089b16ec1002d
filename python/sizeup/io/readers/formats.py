"""Selecting the reader for a file, by its content and not by its name.

A new format is a module with a predicate and `read_table`, and one more branch in `read_file`.
"""

import os
from functools import partial
from pathlib import Path

import pandas as pd

from sizeup.data.raw_table import RawTable
from sizeup.io.readers import arff, delimited, parquet, workbook
from sizeup.io.readers.files import load_file, to_utf8
from sizeup.io.readers.options import FileOptions
from sizeup.io.readers.size import check_table_size
from sizeup.utils.argument_types import FileLike

DEFAULT_TABLE_NAME = "table"
_COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".zip")
_TEXT_SUFFIXES = (".csv", ".tsv", ".tab", ".arff", ".dat", ".data")
_TABLE_SUFFIXES = (*_TEXT_SUFFIXES, ".xlsx", ".xls", ".ods", ".parquet")


def read_file(source: FileLike, options: FileOptions) -> RawTable:
    """Read a path, "-" for standard input, or an open file."""
    data, encoding, path = load_file(source, partial(check_table_size, options=options))
    if parquet.is_parquet(data):
        return parquet.read_table(data, options)
    if workbook.is_workbook(data):
        return workbook.read_table(data, options)
    text = to_utf8(data, encoding or options.encoding)
    if text is not data:
        path = None
    del data  # Frees the original bytes if they were transcoded.
    if arff.is_arff(text):
        return arff.read_table(text)
    return delimited.read_table(text, options, path)


def read_as_text(path: Path) -> pd.DataFrame:
    """Read a small file of delimited text with a header, without converting any cell."""
    text = to_utf8(load_file(path).data, None)
    return delimited.read_as_text(text)


def split_name(path: Path, suffixes: tuple[str, ...] = _TABLE_SUFFIXES) -> tuple[str, str]:
    """Split a file name into its stem and one of `suffixes`, or "". Compression is ignored."""
    if path.suffix.lower() in _COMPRESSION_SUFFIXES:
        path = Path(path.stem)
    suffix = path.suffix.lower()
    if suffix in suffixes:
        return path.stem, suffix
    return path.name, ""


def find_suffix(source: object, suffixes: tuple[str, ...]) -> str:
    """Return the one of `suffixes` that `source` has, or "" if it has none or is not a path."""
    if not isinstance(source, str | os.PathLike):
        return ""
    return split_name(Path(source), suffixes)[1]


def is_table_file(path: Path) -> bool:
    """Return whether `path` has the suffix of a table format."""
    return bool(find_suffix(path, _TABLE_SUFFIXES))


def is_sdf(source: object) -> bool:
    """Return whether `source` is a path with the suffix of a structure-data (molecule) file."""
    return bool(find_suffix(source, (".sdf", ".sd")))


def get_table_name(source: object) -> str:
    """Return the file name of a path without its suffixes, or else `DEFAULT_TABLE_NAME`."""
    if isinstance(source, str | os.PathLike) and source != "-":
        return split_name(Path(source))[0]
    return DEFAULT_TABLE_NAME
