"""Detecting the totals and footnotes below a table."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.io.readers.rows import Row, count_nonempty_cells, is_value, quote_row

MAX_FOOTER_ROW_COUNT = 50
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?|summe|gesamt|average|toplam", re.IGNORECASE)
_FOOTNOTE = re.compile(r"```|[#*©]|(?:sources?|notes?)\b.*[ :]|\(\d+ rows", re.IGNORECASE)


def count_footer_rows(tail: Sequence[Row], head: Sequence[Row]) -> tuple[int, list[Note]]:
    """Count the last rows of `tail` that are blank, totals or footnotes, and describe them."""
    row_count = 0
    notes = []
    for index in reversed(range(len(tail))):
        row = tail[index]
        label = next(filter(None, row), "")
        follows_blank_row = index > 0 and not any(tail[index - 1])
        is_single_label = count_nonempty_cells(row) == 1 and not is_value(label)
        is_footnote = is_single_label and (follows_blank_row or _FOOTNOTE.match(label))
        # "Total" may be a level of a category, in which case it occurs in other rows too.
        is_total = _TOTAL.fullmatch(label) and not any(
            label in other for other in (*head, *tail) if other != row
        )
        if is_total or is_footnote:
            notes.append(Note("layout", f"The row {quote_row(row)} below the table is skipped."))
        elif label:
            break
        row_count += 1
    return row_count, notes


def drop_unlabelled_total(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Drop the last row if each of its numbers is the sum of the rest of the column."""
    if len(frame) <= 5:
        return frame, []
    nontrivial_sum_count = 0
    for _, column in frame.items():
        if column.dtype.kind not in "if" or pd.isna(column.iloc[-1]):
            continue
        addends = column.iloc[:-1]
        if not np.isclose(addends.sum(), column.iloc[-1], rtol=1e-6, atol=0):
            return frame, []
        if np.count_nonzero(addends) > 2:
            nontrivial_sum_count += 1
    if nontrivial_sum_count < 2:
        return frame, []
    return frame.iloc[:-1], [Note("layout", "The last row is the total of the others: skipped.")]
