"""Reading of long-form transactions: tables with a row for each item of each basket."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd

from sizeup.data.frames import find_columns
from sizeup.io.raw_input import is_file, read_raw_columns
from sizeup.io.readers.formats import read_file
from sizeup.io.readers.options import FileOptions
from sizeup.utils.argument_types import FileLike, FrameLike

_CANONICAL_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,17}")


def read_long_form(
    source: FileLike | FrameLike, column_names: Sequence[str], read_options: Mapping[str, object]
) -> pd.DataFrame:
    """Read the columns `column_names`, in the rows where none has a missing value.

    The first and the last column are the basket and the item. They are labels, so a file's text is
    converted only if all of it is canonical integers: 007, 2.10 and NA remain text.
    """
    if not is_file(source):
        return read_raw_columns(source, column_names, read_options)
    table = read_file(source, FileOptions.from_read_options(read_options))
    frame = table.frame
    if table.read_text is not None:
        label_columns = find_columns([column_names[0], column_names[-1]], frame)
        for name, texts in table.read_text(label_columns).items():
            is_integer = all(map(_CANONICAL_INTEGER.fullmatch, texts.dropna().unique()))
            frame[name] = texts.astype("Int64") if is_integer else texts
    return read_raw_columns(frame, column_names, read_options)
