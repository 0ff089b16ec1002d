"""The largest input that sizeup accepts."""

from sizeup.utils.errors import InputError

MAX_ROWS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 1_000_000_000
MAX_CLASSES = 1_000
MAX_BYTES = 4 * 2**30


class LimitError(InputError):
    """The input exceeds one of the limits."""


def check_shape(row_count: int, column_count: int, *, is_partial: bool = False) -> None:
    """Raise `LimitError` for a table that is too large. `is_partial` counts are lower bounds."""
    for size, limit, unit in (
        (row_count, MAX_ROWS, "rows"),
        (column_count, MAX_COLUMNS, "columns"),
        (row_count * column_count, MAX_CELLS, "cells"),
    ):
        if size > limit:
            formatted_size = f"at least {size:,}" if is_partial else f"{size:,}"
            raise LimitError(
                f"The table has {formatted_size} {unit}, and the limit is {limit:,}. "
                "Pass a subset of it."
            )


def check_bytes(size: int) -> None:
    """Raise `LimitError` for a file that is too large once decompressed."""
    if size > MAX_BYTES:
        raise LimitError(
            f"The data is larger than the limit of {MAX_BYTES / 2**30:g} GiB, decompressed. "
            "Pass a subset of it."
        )
