"""The output of a file reader, which is the input of type inference."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.utils.arrays import IntArray
from sizeup.utils.formatting import quote, quote_list


@dataclass
class RawTable:
    """Raw columns, with the metadata that their file declares."""

    frame: pd.DataFrame
    decimal: str | None = None
    notes: list[Note] = field(default_factory=list)
    blank_row_indices: IntArray = field(default_factory=lambda: np.empty(0, np.int64))
    """The indices of the rows without any value, which `frame` omits."""
    read_text: Callable[[Sequence[str]], pd.DataFrame] | None = None
    """Read columns of `frame` again as the file's text, with the rows and index of `frame`.

    Only empty cells are missing. None if the file stores typed values.
    """
    target: str | None = None
    """The target column that the file declares."""
    excluded: tuple[str, ...] = ()
    """The columns that the file declares to be neither inputs nor the target."""
    types: Mapping[str, str] = field(default_factory=dict)
    """The column types that the file declares, where the dtype does not imply them."""


def declare_roles(table: RawTable, outputs: Sequence[str], excluded: Sequence[str]) -> RawTable:
    """Set the declared roles. Of several `outputs`, the last is the target and none is an input."""
    notes = list(table.notes)
    if len(outputs) > 1:
        message = (
            f"The file declares the outputs {quote_list(outputs)}. "
            f"The default target is {quote(outputs[-1])}."
        )
        notes.append(Note("layout", message))
    target = outputs[-1] if outputs else None
    return replace(table, notes=notes, target=target, excluded=(*excluded, *outputs[:-1]))
