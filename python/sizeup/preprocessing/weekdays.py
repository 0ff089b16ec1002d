"""The weekday of a date, which supervised learners get as a category beside the trend."""

import numpy as np

from sizeup.data.schema import Column
from sizeup.utils.arrays import FloatArray

_WEEKDAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_EPOCH_WEEKDAY = 3
_MAX_MONTHLY_DAY_COUNT = 4
"""A monthly series falls on one day of the month, or on the last: the 28th to the 31st."""


def compute_weekdays(days: FloatArray) -> FloatArray:
    """Convert days since 1970 to level codes, where Monday is 0. NaN stays NaN."""
    return (np.floor(days) + _EPOCH_WEEKDAY) % 7


def resolves_weekdays(days: FloatArray) -> bool:
    """Whether dates fall on several weekdays, and not merely because they are monthly."""
    distinct_days = np.unique(np.floor(days[~np.isnan(days)]))
    dates = distinct_days.astype(np.int64).astype("datetime64[D]")
    days_of_month = np.unique(dates - dates.astype("datetime64[M]"))
    weekdays = np.unique(compute_weekdays(distinct_days))
    return len(weekdays) > 1 and len(days_of_month) > _MAX_MONTHLY_DAY_COUNT


def build_weekday_column(date_column: Column) -> Column:
    """Describe the category that `compute_weekdays` derives from `date_column`."""
    return Column(f"{date_column.name} weekday", "category", _WEEKDAY_NAMES)
