"""Post-processing of the frames that are parsed from delimited text and workbooks."""

import numpy as np
import pandas as pd

from sizeup.data.frames import make_positional_names, make_unique_names
from sizeup.io.readers.rows import Row, pad_row
from sizeup.utils.arrays import IntArray


def name_columns(frame: pd.DataFrame, names: Row | None) -> tuple[pd.DataFrame, dict[str, int]]:
    """Name the columns that have a name or a value, and return each one's index in the file."""
    padded_names = pad_row(names or [], frame.shape[1])
    retained_indices = [
        index
        for index, name in enumerate(padded_names)
        if name or frame.iloc[:, index].notna().any()
    ]
    if len(retained_indices) < frame.shape[1]:
        frame = frame.iloc[:, retained_indices]
    if names is None:
        unique_names = make_positional_names(len(retained_indices))
    else:
        unique_names = make_unique_names(padded_names[index] for index in retained_indices)
    column_indices = dict(zip(unique_names, retained_indices, strict=True))
    return frame.set_axis(unique_names, axis=1), column_indices


def drop_blank_rows(frame: pd.DataFrame) -> tuple[pd.DataFrame, IntArray]:
    """Drop the rows without any value, and return their indices. Others keep their labels."""
    blank_indices = np.arange(len(frame))
    for _, column in frame.items():
        missing_mask = column.iloc[blank_indices].isna().to_numpy()
        blank_indices = blank_indices[missing_mask]
        if not len(blank_indices):
            return frame, blank_indices
    return frame.drop(index=frame.index[blank_indices]), blank_indices
