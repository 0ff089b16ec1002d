"""The text of conditions on a column."""

import math
from collections.abc import Iterable

import numpy as np

from sizeup.data.schema import Column

_SECONDS_PER_DAY = 86400


def find_short_threshold(lower: float, upper: float) -> float:
    """Round the midpoint to the fewest digits that keep it in the interval [lower, upper)."""
    midpoint = lower / 2 + upper / 2
    if math.isfinite(midpoint) and midpoint:
        for digit_count in range(17):
            threshold = float(f"{midpoint:.{digit_count}e}")
            if lower <= threshold < upper:
                return threshold
    return midpoint if lower <= midpoint < upper else lower


def format_value(column: Column, value: float) -> str:
    """Format a number, or a date given in days since the epoch."""
    if column.column_type == "date":
        timestamp = np.datetime64(round(value * _SECONDS_PER_DAY), "s")
        return str(timestamp).removesuffix("T00:00:00").replace("T", " ")
    return f"{value + 0.0:.15g}"  # The addition turns -0.0 into 0.0.


def format_equality(column: Column, value: float) -> str:
    """Format the condition that `column` equals `value`: a level code, a number or NaN."""
    if math.isnan(value):
        return f"{column.name} is missing"
    text = column.levels[int(value)] if column.is_categorical else format_value(column, value)
    return f"{column.name} = {text}"


def format_range(column: Column, low: float, high: float) -> str:
    """Format the condition `low < column <= high`. Either bound may be infinite."""
    if low == -math.inf:
        return f"{column.name} <= {format_value(column, high)}"
    if high == math.inf:
        return f"{column.name} > {format_value(column, low)}"
    return f"{format_value(column, low)} < {column.name} <= {format_value(column, high)}"


def format_conjunction(conditions: Iterable[object]) -> str:
    """Join conditions with AND."""
    return " AND ".join(map(str, conditions))
