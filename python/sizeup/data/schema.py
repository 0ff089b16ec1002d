"""The immutable result of type inference: each column's type, and how to parse new values."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

from sizeup.data.frames import find_columns, to_frame
from sizeup.data.levels import is_numeral, match_levels
from sizeup.data.parsing.dates import DateFormat, infer_date_format, parse_dates, to_days
from sizeup.data.parsing.durations import DURATION_UNITS, SECONDS_PER_UNIT, parse_durations
from sizeup.data.parsing.labels import (
    BOOLEAN_WORDS,
    TRUE_WORDS,
    FactorisedColumn,
    is_missing_marker,
)
from sizeup.data.parsing.numbers import infer_decimal_mark, parse_numbers
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote, quote_list
from sizeup.utils.warning_filters import warn_user

type ColumnType = Literal["number", "category", "boolean", "date", "identifier", "text"]
COLUMN_TYPES: tuple[ColumnType, ...] = get_args(ColumnType.__value__)

_DATES_ARE_DAYS = "sizeup.dates_are_days"
"""The key in `DataFrame.attrs` that marks the output of `Schema.build_frame`."""
_MAX_UNPARSED_FRACTION = 0.1
"""Up to this fraction of new cells may fail to parse. They are missing, with a warning."""
_MIN_RECODED_ROW_COUNT = 5
"""This many rows with several labels, none of them known, mean that a column was recoded."""


@dataclass(frozen=True)
class Column:
    """One column's type. `exclusion_reason` is None if the column is a feature."""

    name: str
    column_type: ColumnType
    levels: tuple[str, ...] = ()
    is_ordered: bool = False
    decimal: str = "."
    unit: str = ""
    date_format: DateFormat = DateFormat()  # noqa: RUF009 (it is frozen)
    missing_patterns: frozenset[str] = frozenset()
    """`mask_digits` of each text that did not parse in training, and was taken as missing."""
    exclusion_reason: str | None = None

    @property
    def is_categorical(self) -> bool:
        return self.column_type in ("category", "boolean")

    def parse_texts(self, texts: list[str]) -> FloatArray:
        """Parse texts as numbers, seconds or days; NaN for one that does not parse."""
        if self.column_type == "date":
            return parse_dates(texts, self.date_format)
        if self.unit in DURATION_UNITS:
            return parse_durations(texts, self.unit)
        return parse_numbers(texts, self.decimal, self.unit)

    def parse_series(self, series: pd.Series, dates_are_days: bool = False) -> FloatArray:
        """Parse new raw values of this column as those in training were parsed.

        Raises
        ------
        InputError
            If the values no longer parse, or match none of the levels.
        """
        if self.is_categorical:
            return self._read_labels(FactorisedColumn.from_series(series))
        values = convert_native_values(series)
        if values is None:
            values = self._read_texts(FactorisedColumn.from_series(series))
        elif not np.isnan(values).all():
            values = self._convert_native(values, series, dates_are_days)
        return np.where(np.isinf(values), np.nan, values)

    def _convert_native(
        self, values: FloatArray, series: pd.Series, dates_are_days: bool
    ) -> FloatArray:
        if is_date_dtype(series):
            received_type = "date"
        elif dtypes.is_timedelta64_dtype(series.dtype):
            received_type = "duration"
        elif dates_are_days and self.column_type == "date":
            received_type = "date"
        else:
            received_type = "number"
        is_duration = received_type == "duration"
        if received_type == self.column_type or (is_duration and self.unit in DURATION_UNITS):
            return values
        if is_duration and self.unit.lower() in SECONDS_PER_UNIT:
            return values / SECONDS_PER_UNIT[self.unit.lower()]
        raise InputError(
            f"Column {quote(self.name)} held {self.column_type}s, and now holds {received_type}s."
        )

    def _read_texts(self, cells: FactorisedColumn) -> FloatArray:
        parsed = self._parse_new_texts(cells.texts)
        unparsed_indices = [
            index
            for index in np.flatnonzero(np.isnan(parsed)).tolist()
            if not is_missing_marker(cells.texts[index])
            and mask_digits(cells.texts[index]) not in self.missing_patterns
        ]
        if unparsed_indices:
            unparsed_count = cells.counts[unparsed_indices].sum()
            parsed_count = cells.counts[~np.isnan(parsed)].sum()
            examples = quote_list((cells.texts[index] for index in unparsed_indices), 3)
            problem = (
                f"Column {quote(self.name)} held {self.column_type}s, and now holds {examples} "
                f"in {format_count(unparsed_count, 'row')}"
            )
            if unparsed_count > _MAX_UNPARSED_FRACTION * (unparsed_count + parsed_count):
                raise InputError(f"{problem}.")
            warn_user(f"{problem}, taken as missing.")
        return cells.expand_to_rows(parsed)

    def _parse_new_texts(self, texts: list[str]) -> FloatArray:
        if self.column_type == "date":
            date_format = infer_date_format(self.name, texts, self.date_format, is_training=False)
            return parse_dates(texts, date_format)
        # New rows may have been saved with the other decimal mark.
        decimal = infer_decimal_mark(texts[:1000]) or self.decimal
        parsed = parse_numbers(texts, decimal, self.unit)
        unparsed_indices = np.flatnonzero(np.isnan(parsed))
        unparsed_texts = [texts[index] for index in unparsed_indices]
        if self.unit in DURATION_UNITS:
            parsed[unparsed_indices] = parse_durations(unparsed_texts, self.unit)
        elif unit_seconds := SECONDS_PER_UNIT.get(self.unit.lower()):
            seconds = parse_durations(unparsed_texts, DURATION_UNITS[0])
            parsed[unparsed_indices] = seconds / unit_seconds
        else:
            for index, text in zip(unparsed_indices, unparsed_texts, strict=True):
                if text.lower() in BOOLEAN_WORDS and mask_digits(text) not in self.missing_patterns:
                    parsed[index] = text.lower() in TRUE_WORDS
        return parsed

    def _read_labels(self, cells: FactorisedColumn) -> FloatArray:
        codes = match_levels(self.name, self.levels, cells)
        is_unseen = codes == len(self.levels)
        if not is_unseen.any():
            return cells.expand_to_rows(codes)
        unseen_labels = [cells.texts[index] for index in np.flatnonzero(is_unseen)]
        problem = (
            f"Column {quote(self.name)} held {quote_list(self.levels, 3)}, "
            f"and now holds {quote_list(unseen_labels, 3)}"
        )
        is_binary = self.column_type == "boolean" and len(self.levels) == 2
        if is_binary and any(map(is_numeral, unseen_labels)):
            raise InputError(f"{problem}. Code true as 1 and false as 0.")
        if not (codes < len(self.levels)).any():
            if self._is_recoded(unseen_labels, int(cells.counts[is_unseen].sum())):
                raise InputError(
                    f"{problem}, and no known level. Write the levels as in training, or make "
                    "the cells missing to predict without them."
                )
            warn_user(f"{problem}, and no known level.")
        return cells.expand_to_rows(codes)

    def _is_recoded(self, unseen_labels: list[str], row_count: int) -> bool:
        """Whether the labels are a new coding. A few rows, or one new label, are unseen levels."""
        if set(map(is_numeral, unseen_labels)).isdisjoint(map(is_numeral, self.levels)):
            return True
        # With many levels, a new one is common.
        min_row_count = max(_MIN_RECODED_ROW_COUNT, min(len(self.levels) // 2, 50))
        return len(unseen_labels) > 1 and row_count >= min_row_count

    def decode(self, values: FloatArray) -> FloatArray | pd.Categorical[str]:
        """Convert level codes to a categorical. An unseen level is missing. Numbers are kept."""
        if not self.is_categorical:
            return values
        codes = np.where(values < len(self.levels), values, -1).astype(int)
        return pd.Categorical.from_codes(codes, pd.Index(self.levels), ordered=self.is_ordered)


def mask_digits(text: str) -> str:
    """Replace each run of digits, so that '<5' and '<10' have one pattern."""
    return re.sub(r"\d+", "0", text.lower())


def is_date_dtype(series: pd.Series) -> bool:
    """Whether a series holds timestamps or periods."""
    return series.dtype.kind == "M" or isinstance(series.dtype, pd.PeriodDtype)


def convert_native_values(series: pd.Series) -> FloatArray | None:
    """Convert a column with a numeric or temporal dtype to floats. Return None for any other."""
    dtype = series.dtype
    if dtypes.is_complex_dtype(dtype):
        raise InputError(
            f"Column {quote(series.name)} holds complex numbers. Split it into two real columns."
        )
    if dtypes.is_numeric_dtype(dtype):
        if isinstance(dtype, np.dtype):
            return series.to_numpy(dtype=float)
        return series.to_numpy(dtype=float, na_value=np.nan)
    if isinstance(dtype, pd.PeriodDtype):
        return to_days(series.dt.to_timestamp())
    if dtypes.is_datetime64_any_dtype(dtype):
        return to_days(series)
    if dtypes.is_timedelta64_dtype(dtype):
        return series.dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)
    return None


@dataclass(frozen=True)
class Schema:
    """Every column of a table but its target, in the table's order."""

    columns: tuple[Column, ...]

    @cached_property
    def features(self) -> tuple[Column, ...]:
        """The columns that are not excluded."""
        return tuple(column for column in self.columns if column.exclusion_reason is None)

    @property
    def categorical(self) -> BoolArray:
        """For each feature, whether its values are level codes."""
        return np.array([column.is_categorical for column in self.features], dtype=bool)

    def apply(self, rows: object) -> FloatArray:
        """Parse new raw rows. Frames are matched by name, in any order; arrays by position."""
        frame, has_names = to_frame(rows)
        if not has_names:
            frame = self._name_columns(frame)
        dates_are_days = are_dates_days(rows)
        features = self.features
        names = find_columns([column.name for column in features], frame)
        values = np.empty((len(frame), len(features)), order="F")
        for index, (column, name) in enumerate(zip(features, names, strict=True)):
            values[:, index] = column.parse_series(frame[name], dates_are_days)
        return values

    def _name_columns(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Name the columns of an array, which holds either the features or all columns."""
        column_count = frame.shape[1]
        columns = self.features if column_count == len(self.features) else self.columns
        if column_count != len(columns):
            raise InputError(
                f"The rows have {column_count} columns, but the table had {len(columns)}."
            )
        return frame.set_axis([column.name for column in columns], axis=1)

    def build_frame(self, values: FloatArray, index: pd.Index | None) -> pd.DataFrame:
        """Convert typed values to a frame of numbers and categories, which `apply` accepts."""
        decoded_columns = {
            column.name: column.decode(column_values)
            for column, column_values in zip(self.features, values.T, strict=True)
        }
        frame = pd.DataFrame(decoded_columns, index)
        if any(column.column_type == "date" for column in self.features):
            frame.attrs[_DATES_ARE_DAYS] = True
        return frame

    def __repr__(self) -> str:
        return f"Schema({len(self.features)} features of {len(self.columns)} columns)"


def are_dates_days(rows: object) -> bool:
    """Whether `rows` came from `Schema.build_frame`, and so holds dates as days since 1970."""
    return isinstance(rows, pd.DataFrame) and _DATES_ARE_DAYS in rows.attrs
