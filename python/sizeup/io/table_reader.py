"""`read`: converts a file, frame or array to a `Table`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from sizeup.data.duplicates import find_duplicate_groups
from sizeup.data.frames import align_rows, find_columns, make_unique_names, to_frame
from sizeup.data.notes import Note
from sizeup.data.raw_table import RawTable
from sizeup.data.schema import COLUMN_TYPES, Column, ColumnType, Schema, are_dates_days
from sizeup.data.table import Table
from sizeup.data.target import Target, Task, check_task, infer_target
from sizeup.data.type_inference import InferredColumn, ParseOptions, infer_feature
from sizeup.io.diagnostics import diagnose_table
from sizeup.io.raw_input import is_file, restore_text_columns
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.readers.formats import get_table_name, read_file
from sizeup.io.readers.layout import describe_blank_rows
from sizeup.io.readers.options import FileOptions
from sizeup.utils.argument_types import FileLike, FrameLike, VectorLike
from sizeup.utils.arrays import FloatArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_count, quote, quote_list
from sizeup.utils.parallel import map_in_threads, resolve_thread_count
from sizeup.utils.validation import to_list

DEFAULT_TARGET = "<default>"
"""As `target`: the column that the file declares as its target, or else the last column."""
_MAX_SERIAL_ROW_COUNT = 100_000


@dataclass(frozen=True)
class _ColumnSettings:
    """How to parse the columns, from the arguments of `read` and the file's declarations."""

    parse_options: ParseOptions
    user_types: Mapping[str, ColumnType]
    column_types: Mapping[str, ColumnType]
    """The types that the file declares, overridden by `user_types`."""
    dropped_names: frozenset[str]


class _TargetSplit(NamedTuple):
    feature_frame: pd.DataFrame
    target_name: str | None
    target: Target


class _Features(NamedTuple):
    schema: Schema
    values: FloatArray
    notes: list[Note]


@entry_point
def read(
    source: FileLike | FrameLike,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    types: Mapping[str, str] | None = None,
    drop: str | Iterable[str | int] | None = (),
    sep: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Table:
    """Read a table and infer the type of each column.

    Parameters
    ----------
    source : path-like, file object, frame or array
        A path, "-" for standard input, an open file, a pandas, polars or Arrow frame, an array
        or a sparse matrix.
    y : array-like or str, default=None
        The target values, if they are not a column of `source`. A string is used as `target`.
    target : str or int, default=None
        The name or position of the target column; -1 is the last.
    task : {"classification", "regression"}, default=None
        If None, the task is inferred from the target values.
    types : dict, default=None
        Types that override inference, by column name: "number", "category", "boolean", "date",
        "identifier" or "text". A column with one of the first four is never treated as an
        identifier.
    drop : str or list of str, default=()
        Columns to exclude.
    sep : str, default=None
        The separator of a text file. This and the following options are detected if None.
    encoding : str, default=None
        The encoding of a text file.
    decimal : {".", ","}, default=None
        The decimal mark.
    dayfirst : bool, default=None
        Whether 03/04/2020 is in April.
    header : bool, default=None
        Whether the table starts with column names.
    sheet : str, default=None
        The name of a sheet of a workbook.

    Returns
    -------
    table : Table
        The typed features and target, with notes on what was detected.

    Raises
    ------
    InputError
        If the table cannot be read, is ambiguous, or has no usable feature or too few rows.
    """
    user_task = check_task(task)
    if decimal not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {decimal!r}.")
    if isinstance(y, str) and target is None:
        target = y
        y = None
    if y is not None and target is not None:
        raise InputError("Pass either y or target, not both.")

    raw = _load_raw_table(source, FileOptions(sep, encoding, decimal, header, sheet))
    parse_options = ParseOptions(raw.decimal, dayfirst, are_dates_days(source))
    settings = _resolve_column_settings(raw, types, drop, parse_options)
    frame = _restore_label_text(raw, settings.column_types)

    if y is not None:
        is_indexed = isinstance(source, pd.DataFrame | pd.Series)
        split = _infer_target_from_y(frame, y, is_indexed, user_task, parse_options)
    elif target is not None:
        split = _infer_target_from_column(raw, frame, target, user_task, settings)
    else:
        split = _build_empty_target(frame, user_task)

    table = _build_table(get_table_name(source), raw, split, settings)
    return replace(table, notes=[*table.notes, *diagnose_table(table)])


def resolve_table(
    source: TableLike,
    y: VectorLike | str | None = None,
    *,
    target: str | int | None = None,
    task: str | None = None,
    **options: Unpack[ReadOptions],
) -> Table:
    """Return `source` if it is a `Table` that the arguments do not contradict, or else read it."""
    if not isinstance(source, Table):
        return read(source, y, target=target, task=task, **options)
    arguments = {"y": y, "target": target, "task": task, **options}
    for name, value in arguments.items():
        if value is None:
            continue
        if name not in ("target", "task") or value != getattr(source, name):
            raise InputError(f"The table is typed already. Pass {name}= to sizeup.read instead.")
    return source


def _load_raw_table(source: FileLike | FrameLike, options: FileOptions) -> RawTable:
    if is_file(source):
        raw = read_file(source, options)
    else:
        raw = RawTable(to_frame(source)[0], options.decimal)
    if raw.frame.empty:
        empty_axis = "rows" if raw.frame.shape[1] else "columns"
        raise InputError(f"The table has no {empty_axis}.")
    return raw


def _resolve_column_settings(
    raw: RawTable,
    types: Mapping[str, str] | None,
    drop: str | Iterable[str | int] | None,
    parse_options: ParseOptions,
) -> _ColumnSettings:
    user_types = _resolve_types(types or {}, raw.frame)
    column_types = _resolve_types(raw.types, raw.frame) | user_types
    dropped_columns = [] if drop is None else to_list(drop)
    dropped_names = frozenset(_find_column(column, raw.frame) for column in dropped_columns)
    return _ColumnSettings(parse_options, user_types, column_types, dropped_names)


def _resolve_types(types: Mapping[str, str], frame: pd.DataFrame) -> dict[str, ColumnType]:
    """Validate `types`, and key it by the exact column names of `frame`."""
    column_types = [_parse_column_type(type_name) for type_name in types.values()]
    return dict(zip(find_columns(types, frame), column_types, strict=True))


def _parse_column_type(type_name: str) -> ColumnType:
    for column_type in COLUMN_TYPES:
        if column_type == type_name:
            return column_type
    raise build_unknown_name_error("type", type_name, COLUMN_TYPES)


def _find_column(column: str | int, frame: pd.DataFrame) -> str:
    """Return the exact name of a column that is specified by name or by position."""
    if not isinstance(column, str | int | np.integer):
        raise InputError(f"A column is given by its name or its position, not by {quote(column)}.")
    if column in frame.columns:
        return str(column)
    if isinstance(column, str) or str(column) in frame.columns:
        return find_columns([column], frame)[0]
    column_count = frame.shape[1]
    if not -column_count <= column < column_count:
        raise InputError(f"There is no column {column}: the table has {column_count}.")
    return str(frame.columns[column])


def _restore_label_text(raw: RawTable, column_types: Mapping[str, ColumnType]) -> pd.DataFrame:
    """Return the frame, with the file's text in the categories that were parsed as numbers."""
    parsed_names = [
        name
        for name, column_type in column_types.items()
        if column_type == "category" and raw.frame[name].dtype.kind in "iuf"
    ]
    return restore_text_columns(raw, parsed_names)


def _infer_target_from_y(
    frame: pd.DataFrame,
    y: VectorLike,
    is_indexed: bool,
    task: Task | None,
    parse_options: ParseOptions,
) -> _TargetSplit:
    labels = _convert_y(y, frame, is_indexed)
    target = infer_target(labels, lambda: labels, task, None, parse_options)
    return _TargetSplit(frame, str(labels.name), target)


def _convert_y(y: VectorLike, frame: pd.DataFrame, is_indexed: bool) -> pd.Series:
    """Return `y` in the row order of `frame`, under a name that no column has."""
    if is_indexed:
        y = align_rows(y, frame.index, "y")
    y_frame, is_named = to_frame(y)
    if y_frame.shape != (len(frame), 1):
        raise InputError(
            f"y must be one column of {format_count(len(frame), 'value')}, one for each row, "
            f"but its shape is {y_frame.shape}."
        )
    preferred_name = y_frame.columns[0] if is_named else "y"
    name = make_unique_names([*frame.columns, preferred_name])[-1]
    return y_frame.iloc[:, 0].rename(name)


def _infer_target_from_column(
    raw: RawTable,
    frame: pd.DataFrame,
    column: str | int,
    task: Task | None,
    settings: _ColumnSettings,
) -> _TargetSplit:
    if column == DEFAULT_TARGET:
        column = raw.target or -1
    name = _find_column(column, frame)
    if name in settings.dropped_names:
        raise InputError(f"The target {quote(name)} cannot be dropped.")
    column_type = settings.column_types.get(name)
    if task and name not in settings.user_types:
        column_type = None  # The user's task overrides the type that the file declares.
    read_text = partial(_read_text_column, raw, name)
    target = infer_target(frame[name], read_text, task, column_type, settings.parse_options)
    return _TargetSplit(frame.drop(columns=name), name, target)


def _read_text_column(raw: RawTable, name: str) -> pd.Series:
    if raw.read_text is None or raw.frame[name].dtype.kind not in "iuf":
        return raw.frame[name]
    return raw.read_text([name])[name]


def _build_empty_target(frame: pd.DataFrame, task: Task | None) -> _TargetSplit:
    if task:
        raise InputError(f"The task {task} needs a target: name the column to predict.")
    labelled_mask = np.ones(len(frame), bool)
    target = Target("unsupervised", np.zeros(len(frame)), (), labelled_mask, [])
    return _TargetSplit(frame, None, target)


def _build_table(name: str, raw: RawTable, split: _TargetSplit, settings: _ColumnSettings) -> Table:
    """Drop the unlabelled rows, infer the features and collect the notes of every stage."""
    frame, target_name, target = split
    if not target.labelled_mask.all():
        frame = frame[target.labelled_mask]
    if len(frame) < 2:
        raise InputError("The table has only one row.")

    excluded_names = [
        column for column in raw.excluded if column in frame and column not in settings.user_types
    ]
    message = "is not an input according to the file, and is excluded."
    exclusion_notes = [Note("excluded", message, column) for column in excluded_names]
    settings = replace(settings, dropped_names=settings.dropped_names.union(excluded_names))
    features = _infer_features(frame, settings)

    layout_notes = [*raw.notes, *describe_blank_rows(raw.blank_row_indices), *exclusion_notes]
    return Table(
        name=name,
        task=target.task,
        target=target_name,
        schema=features.schema,
        values=features.values,
        y=target.y,
        classes=target.classes,
        index=frame.index,
        groups=find_duplicate_groups(features.values),
        notes=[*layout_notes, *target.notes, *features.notes],
        target_column=target.column,
    )


def _infer_features(frame: pd.DataFrame, settings: _ColumnSettings) -> _Features:
    raw_columns = [(str(name), series) for name, series in frame.items()]
    thread_count = resolve_thread_count() if len(frame) > _MAX_SERIAL_ROW_COUNT else 1

    def infer_column_at(index: int) -> InferredColumn:
        name, series = raw_columns[index]
        if name in settings.dropped_names:
            return InferredColumn(Column(name, "text", exclusion_reason="dropped"), np.empty(0))
        column_type = settings.column_types.get(name)
        return infer_feature(
            name, series, column_type, settings.parse_options, is_first_column=index == 0
        )

    results = map_in_threads(infer_column_at, range(len(raw_columns)), thread_count)
    if not results:
        raise InputError("The table has no column besides the target.")
    columns = tuple(result.column for result in results)
    vectors = [result.values for result in results if result.column.exclusion_reason is None]
    if not vectors:
        reasons = quote_list([f"{column.name}: {column.exclusion_reason}" for column in columns])
        raise InputError(
            f"No column is left to learn from ({reasons}). To keep one, give it a type."
        )
    notes = [note for result in results for note in result.notes]
    return _Features(Schema(columns), _stack_columns(vectors, thread_count), notes)


def _stack_columns(vectors: list[FloatArray], thread_count: int) -> FloatArray:
    matrix = np.empty((len(vectors[0]), len(vectors)), order="F")

    def copy_column(index: int) -> None:
        np.copyto(matrix[:, index], vectors[index])

    map_in_threads(copy_column, range(len(vectors)), thread_count)
    return matrix
