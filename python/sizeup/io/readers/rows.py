"""Predicates and formatting for a row of text cells. An empty cell is the empty string."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from sizeup.data.parsing.dates import looks_like_date
from sizeup.data.parsing.numbers import parse_number
from sizeup.utils.formatting import quote

type Row = Sequence[str]

_MAX_VALUE_LENGTH = 400


def is_value(text: str) -> bool:
    """Return whether `text` is a number, with either decimal mark, or a date."""
    if text.replace(".", "", 1).isdecimal():  # A fast path for the most frequent case.
        return True
    if len(text) > _MAX_VALUE_LENGTH:
        return False
    is_number = any(not np.isnan(parse_number(text, mark)[0]) for mark in ".,")
    return is_number or looks_like_date(text)


def is_same_row(first: Row, second: Row) -> bool:
    """Return whether two rows are equal apart from trailing empty cells."""
    return all(left == right for left, right in zip_longest(first, second, fillvalue=""))


def count_nonempty_cells(row: Row) -> int:
    return len(row) - row.count("")


def pad_row(row: Row, length: int) -> list[str]:
    """Pad `row` with empty cells, or truncate it, to `length`."""
    padding = [""] * (length - len(row))
    return [*row[:length], *padding]


def quote_row(row: Row) -> str:
    """Format the non-empty cells of `row` for a note."""
    return quote(", ".join(filter(None, row)))
