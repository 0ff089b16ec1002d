"""Reading a file or frame without type inference."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeIs

import pandas as pd

from sizeup.data.frames import find_columns, to_frame
from sizeup.data.parsing.labels import normalise_text
from sizeup.data.raw_table import RawTable
from sizeup.io.readers.formats import read_file
from sizeup.io.readers.options import FileOptions
from sizeup.utils.argument_types import FileLike


def is_file(source: object) -> TypeIs[FileLike]:
    """Return whether `source` is a path or an open file."""
    return isinstance(source, str | os.PathLike) or hasattr(source, "read")


def read_raw_frame(source: object, read_options: Mapping[str, object]) -> pd.DataFrame:
    """Return a file or an in-memory table as a frame."""
    if is_file(source):
        return read_file(source, FileOptions.from_read_options(read_options)).frame
    return to_frame(source)[0]


def read_raw_columns(
    source: object, names: Iterable[str], read_options: Mapping[str, object]
) -> pd.DataFrame:
    """Return the columns `names`, with normalised text and without incomplete rows."""
    frame = read_raw_frame(source, read_options)
    frame = frame[find_columns(names, frame)].dropna()
    text_names = frame.select_dtypes(["str", "object", "category"]).columns
    text_columns = {name: frame[name].astype(object).map(normalise_text) for name in text_names}
    return frame.assign(**text_columns)


def restore_text_columns(raw: RawTable, names: list[str]) -> pd.DataFrame:
    """Return `raw.frame` with the columns `names` as the file's text, if the file is text."""
    if not names or raw.read_text is None:
        return raw.frame
    frame = raw.frame.copy(deep=False)
    frame[names] = raw.read_text(names)
    return frame
