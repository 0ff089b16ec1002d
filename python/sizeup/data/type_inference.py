"""Type inference for one column."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

from sizeup.data import identifiers
from sizeup.data.levels import LabelledColumn, infer_levels, read_declared_levels
from sizeup.data.notes import Note
from sizeup.data.parsing.dates import (
    DateFormat,
    are_version_numbers,
    infer_date_format,
    looks_like_date,
)
from sizeup.data.parsing.durations import HOURS_MINUTES, infer_duration_unit
from sizeup.data.parsing.labels import FactorisedColumn, is_missing_marker
from sizeup.data.parsing.numbers import find_units, infer_decimal_mark, parse_number
from sizeup.data.schema import Column, ColumnType, convert_native_values, is_date_dtype, mask_digits
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_count, quote, quote_list

_PROBE_TEXT_COUNT = 2000
"""The number of evenly spaced distinct texts that are tested before a column is parsed."""


@dataclass(frozen=True)
class ParseOptions:
    """The table's number and date formats, as set by the user or inferred from other columns."""

    decimal: str | None = None
    dayfirst: bool | None = None
    dates_are_days: bool = False


@dataclass
class InferredColumn:
    """A column's type, its values under that type, and the notes about it."""

    column: Column
    values: FloatArray
    notes: list[Note] = field(default_factory=list)

    def add_note(self, kind: str, message: str) -> None:
        self.notes.append(Note(kind, message, self.column.name))


def infer_column(
    name: str,
    series: pd.Series,
    column_type: ColumnType | None,
    parse_options: ParseOptions,
    is_target: bool = False,
) -> InferredColumn:
    """Parse a column as `column_type`, or if that is None as number, date, boolean or category."""
    if column_type in ("identifier", "text"):
        return InferredColumn(Column(name, column_type), np.full(len(series), np.nan))
    inferred = None
    if column_type is None and isinstance(series.dtype, pd.CategoricalDtype):
        column_type = "category"
    may_be_numeric = column_type is None and not dtypes.is_bool_dtype(series.dtype)
    if column_type in ("number", "date") or may_be_numeric:
        values = convert_native_values(series)
        if values is None:
            cells = FactorisedColumn.from_series(series)
            inferred = _infer_text_column(name, cells, column_type, parse_options)
            if inferred is None:
                inferred = _build_label_column(name, infer_levels(cells, is_target))
        elif column_type or not identifiers.are_long_codes(series, values):
            inferred = _infer_native_column(name, series, values, column_type, parse_options)
    if inferred is None:
        return _infer_categorical_column(name, series, is_target)
    infinite_count = np.count_nonzero(np.isinf(inferred.values))
    if infinite_count:
        inferred.values = np.where(np.isinf(inferred.values), np.nan, inferred.values)
        description = format_count(infinite_count, "infinite value")
        inferred.add_note("infinite", f"has {description}, taken as missing.")
    return inferred


def infer_feature(
    name: str,
    series: pd.Series,
    column_type: ColumnType | None,
    parse_options: ParseOptions,
    is_first_column: bool,
) -> InferredColumn:
    """Infer an input column's type, and exclude the column if it cannot serve as a feature."""
    inferred = infer_column(name, series, column_type, parse_options)
    column = inferred.column
    values = inferred.values
    if column_type in ("identifier", "text"):
        return _exclude_column(inferred, column_type, f"was given the type {column_type}")
    minimum = np.fmin.reduce(values)
    if np.isnan(minimum):
        return _exclude_column(inferred, "empty", "is empty")
    # A single value among missing values is an indicator, so it is not constant.
    if minimum == np.fmax.reduce(values) and not np.isnan(values).any():
        return _exclude_column(inferred, "constant", "is constant")
    if column_type is None and column.column_type == "category":
        non_missing_count = int(np.count_nonzero(~np.isnan(values)))
        is_declared = isinstance(series.dtype, pd.CategoricalDtype)
        match identifiers.classify_unique_text(name, column.levels, non_missing_count, is_declared):
            case "text":
                return _exclude_column(inferred, "text", "is free text")
            case "identifier":
                return _exclude_column(inferred, "identifier", "looks like an identifier")
    is_plain_number = column_type is None and column.column_type == "number" and not column.unit
    if is_plain_number and identifiers.is_numeric_identifier(name, values, is_first_column):
        return _exclude_column(inferred, "identifier", "looks like an identifier")
    if column.column_type == "date":
        message = "holds dates, and is used as one ordered number."
        inferred.notes.append(Note("date", message, name, "Daily dates add their weekday."))
    return inferred


def _exclude_column(inferred: InferredColumn, reason: str, description: str) -> InferredColumn:
    column = replace(
        inferred.column, exclusion_reason=reason, levels=(), missing_patterns=frozenset()
    )
    if reason == "identifier":
        column = replace(column, column_type="identifier")
    elif reason == "text":
        column = replace(column, column_type="text")
    note = Note(reason, f"{description}, and is left out.", column.name)
    return InferredColumn(column, inferred.values, [note])


def _infer_native_column(
    name: str,
    series: pd.Series,
    values: FloatArray,
    column_type: ColumnType | None,
    parse_options: ParseOptions,
) -> InferredColumn:
    if is_date_dtype(series) or (column_type == "date" and parse_options.dates_are_days):
        date_format = DateFormat(parse_options.dayfirst)
        return InferredColumn(Column(name, "date", date_format=date_format), values)
    if column_type == "date":
        raise InputError(f"Column {quote(name)} holds numbers. Write dates as 2020-01-13.")
    unit = HOURS_MINUTES if dtypes.is_timedelta64_dtype(series.dtype) else ""
    column = Column(name, "number", decimal=parse_options.decimal or ".", unit=unit)
    return InferredColumn(column, values)


def _infer_categorical_column(name: str, series: pd.Series, is_target: bool) -> InferredColumn:
    if not isinstance(series.dtype, pd.CategoricalDtype):
        cells = FactorisedColumn.from_series(series)
        return _build_label_column(name, infer_levels(cells, is_target))
    inferred = _build_label_column(name, read_declared_levels(series))
    inferred.column = replace(inferred.column, is_ordered=bool(series.dtype.ordered))
    return inferred


def _build_label_column(name: str, labelled: LabelledColumn) -> InferredColumn:
    column_type: ColumnType = "boolean" if labelled.is_boolean else "category"
    inferred = InferredColumn(Column(name, column_type, labelled.levels), labelled.values)
    if labelled.merged_spellings:
        spelling, level = next(iter(labelled.merged_spellings.items()))
        example = f"{quote(spelling)} is read as {quote(level)}"
        inferred.add_note("spelling", f"spells a label in several ways: {example}.")
    return inferred


def _infer_text_column(
    name: str, cells: FactorisedColumn, column_type: ColumnType | None, parse_options: ParseOptions
) -> InferredColumn | None:
    """Parse texts as durations, dates or numbers. Return None if they are labels."""
    stride = len(cells.texts) // _PROBE_TEXT_COUNT + 1
    probe_texts = [text for text in cells.texts[::stride] if not is_missing_marker(text)]
    # Among missing-value markers alone, 'NA' and 'None' may be labels.
    if not probe_texts and len(cells.texts) > 1 and {"NA", "None", "none"} & set(cells.texts):
        return None
    if duration_unit := infer_duration_unit(probe_texts):
        column = Column(name, "number", unit=duration_unit)
        inferred = _parse_cells(column, cells, is_forced=column_type is not None)
        if inferred:
            message = "holds durations or times of day, which are used as seconds."
            inferred.add_note("duration", message)
        return inferred
    date_count = sum(map(looks_like_date, probe_texts)) if column_type is None else 0
    is_mostly_dates = 2 * date_count > len(probe_texts)
    if is_mostly_dates and are_version_numbers(name, probe_texts):
        return None
    if column_type == "date" or is_mostly_dates:
        return _infer_date_column(name, cells, column_type, parse_options)
    return _infer_number_column(name, cells, probe_texts, column_type, parse_options)


def _infer_date_column(
    name: str, cells: FactorisedColumn, column_type: ColumnType | None, parse_options: ParseOptions
) -> InferredColumn | None:
    date_format = infer_date_format(name, cells.texts, DateFormat(parse_options.dayfirst))
    column = Column(name, "date", date_format=date_format)
    inferred = _parse_cells(column, cells, is_forced=column_type is not None)
    if inferred is None:
        return None
    if parse_options.dayfirst not in (None, date_format.dayfirst):
        field_name = "day" if date_format.dayfirst else "month"
        inferred.add_note(
            "dayfirst", f"holds dates that are valid only with the {field_name} first."
        )
    if date_format.max_year is not None and not np.isnan(inferred.values).all():
        days = np.array([np.nanmin(inferred.values), np.nanmax(inferred.values)], dtype=np.int64)
        first_year, last_year = days.astype("datetime64[D]").astype("datetime64[Y]")
        inferred.add_note("century", f"has two-digit years, read as {first_year} to {last_year}.")
    return inferred


def _infer_number_column(
    name: str,
    cells: FactorisedColumn,
    probe_texts: list[str],
    column_type: ColumnType | None,
    parse_options: ParseOptions,
) -> InferredColumn | None:
    inferred_decimal = infer_decimal_mark(probe_texts)
    decimal = inferred_decimal or parse_options.decimal or "."
    if column_type is None:
        parsed_count = sum(not np.isnan(parse_number(text, decimal)[0]) for text in probe_texts)
        if 2 * parsed_count < len(probe_texts) or identifiers.are_numeric_codes(name, cells):
            return None
    units = find_units(probe_texts, decimal)
    unit = units[0] if units else ""
    column = Column(name, "number", decimal=decimal, unit=unit)
    inferred = _parse_cells(column, cells, is_forced=column_type is not None)
    if inferred is None:
        return None
    if parse_options.decimal not in (None, decimal):
        marks = f"{quote(decimal)}, not {quote(parse_options.decimal)}"
        message = f"holds numbers that make sense only with the decimal mark {marks}."
        inferred.add_note("decimal", message)
    comma_text = next((text for text in probe_texts if "," in text), None)
    if comma_text and parse_options.decimal is None and inferred_decimal is None:
        comma_role = "the decimal mark" if decimal == "," else "a thousands separator"
        message = f"has {quote(comma_text)}: the comma is read as {comma_role} (see decimal)."
        inferred.add_note("decimal", message)
    padded_text = next(filter(identifiers.has_leading_zero, probe_texts), None)
    if padded_text and column_type is None:
        message = (
            f"has leading zeros ({quote(padded_text)}), and is a number. "
            "If it holds codes, give it the type category."
        )
        inferred.add_note("padding", message)
    return inferred


def _parse_cells(column: Column, cells: FactorisedColumn, is_forced: bool) -> InferredColumn | None:
    """Parse the column as numbers or dates; None if the texts that do not parse are labels."""
    parsed = column.parse_texts(cells.texts)
    is_parsed = ~np.isnan(parsed)
    unparsed_indices = [
        index
        for index in np.flatnonzero(~is_parsed).tolist()
        if not is_missing_marker(cells.texts[index])
    ]
    if not unparsed_indices:
        return InferredColumn(column, cells.expand_to_rows(parsed))
    unparsed_texts = [cells.texts[index] for index in unparsed_indices]
    if is_forced and not is_parsed.any():
        raise InputError(
            f"Column {quote(column.name)} cannot be read as {column.column_type}s: "
            f"it holds {quote_list(unparsed_texts, 3)}."
        )
    if not is_forced:
        if _are_labels(column, cells, is_parsed, unparsed_indices):
            return None
        other_units = find_units(unparsed_texts, column.decimal)
        if column.unit and other_units:
            raise InputError(
                f"Column {quote(column.name)} mixes the units "
                f"{quote_list([column.unit, *other_units])}. "
                "Convert it to one, drop it, or give it the type category."
            )
    missing_patterns = frozenset(map(mask_digits, unparsed_texts))
    column = replace(column, missing_patterns=missing_patterns)
    unparsed_cells = format_count(cells.counts[unparsed_indices].sum(), "cell")
    examples = quote_list(unparsed_texts, 3)
    message = (
        f"holds {column.column_type}s except in {unparsed_cells} ({examples}), taken as missing."
    )
    inferred = InferredColumn(column, cells.expand_to_rows(parsed))
    inferred.add_note("unreadable", message)
    return inferred


def _are_labels(
    column: Column, cells: FactorisedColumn, is_parsed: BoolArray, unparsed_indices: list[int]
) -> bool:
    """Whether the texts that did not parse are too many, or too varied, to be missing values."""
    counts = cells.counts
    unparsed_texts = [cells.texts[index] for index in unparsed_indices]
    unparsed_count = counts[unparsed_indices].sum()
    cell_count = unparsed_count + counts[is_parsed].sum()
    distinct_count = is_parsed.sum()
    if distinct_count > 10 and distinct_count >= 2 * len(unparsed_texts):
        probe_texts = unparsed_texts[:1000]
        code_count = sum(map(identifiers.is_alphanumeric_code, probe_texts))
        has_codes = column.column_type == "number" and code_count > max(3, len(probe_texts) / 2)
        max_fraction = 0.05 if has_codes and not column.unit else 0.4
    else:
        # Among a few levels ('1', '2', '3+') another text is one more level, unless it is rare.
        has_digits = any(map(str.isdecimal, "".join(unparsed_texts[:100])))
        max_fraction = 0.02 if has_digits else 0.1
    min_count = 1 if distinct_count > 4 else 0
    return bool(unparsed_count > max(max_fraction * cell_count, min_count))
