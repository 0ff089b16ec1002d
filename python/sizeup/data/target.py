"""Type inference for the target, which determines the task."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from sizeup.data.identifiers import split_words
from sizeup.data.limits import MAX_CLASSES
from sizeup.data.notes import Note
from sizeup.data.schema import Column, ColumnType
from sizeup.data.type_inference import InferredColumn, ParseOptions, infer_column
from sizeup.utils.arrays import BoolArray, FloatArray
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_count, quote

type Task = Literal["classification", "regression", "unsupervised", "clustering"]
"""A table without a target is unsupervised. Clustering is a task of algorithms and advice."""
SUPERVISED_TASKS: tuple[Task, ...] = ("classification", "regression")

_MAX_INTEGER_CLASS_COUNT = 10
_MAX_AMBIGUOUS_CLASS_COUNT = 100
"""Up to this many distinct integers, the choice of the task is reported in a note."""
_CLASS_NAMES = frozenset({"class", "label", "category", "cluster", "species", "type", "code"})


@dataclass(frozen=True)
class Target:
    """The values to predict in the labelled rows: numbers, or codes into `classes`."""

    task: Task
    y: FloatArray
    classes: tuple[str, ...]
    labelled_mask: BoolArray
    notes: list[Note]
    column: Column | None = None
    """Parses new raw values of the target."""


def check_task(task: str | None) -> Task | None:
    """Return `task` if it is None or a supervised task, and otherwise raise `InputError`."""
    for supervised_task in SUPERVISED_TASKS:
        if task == supervised_task:
            return supervised_task
    if task is not None:
        raise build_unknown_name_error("task", task, SUPERVISED_TASKS)
    return None


def infer_target(
    series: pd.Series,
    read_text: Callable[[], pd.Series],
    task: Task | None,
    column_type: ColumnType | None,
    parse_options: ParseOptions,
) -> Target:
    """Infer the target's type. Text, booleans and up to ten integers mean classification.

    `read_text` returns the column as its file spells it, since a class label is never a number
    that was parsed: '2.1' and '2.10' are two classes, and so is a 'U' among digits.
    """
    name = str(series.name)
    if column_type in ("identifier", "text"):
        raise InputError(f"The target {quote(name)} cannot have the type {column_type}.")
    if task == "regression" and column_type != "date":
        column_type = "number"
    elif task == "classification" and column_type is None and series.dtype.kind not in "iuf":
        column_type = "category"
    raw_series = read_text() if column_type in ("category", "boolean") else series
    inferred = infer_column(name, raw_series, column_type, parse_options, is_target=True)
    task_notes: list[Note] = []
    if task is None:
        task, task_notes = _detect_task(inferred, column_type)
    if task == "classification" and not inferred.column.is_categorical:
        inferred = _infer_class_labels(inferred, read_text, parse_options)

    labelled_mask = ~np.isnan(inferred.values)
    values = inferred.values[labelled_mask]
    if len(values) == 0:
        raise InputError(f"The target {quote(name)} is empty.")
    if values.min() == values.max():
        label = _format_label(inferred, values[0])
        raise InputError(
            f"The target {quote(name)} has a single value, {quote(label)}. Prediction requires "
            "more than one class or distinct value."
        )
    unlabelled_count = len(labelled_mask) - len(values)
    if unlabelled_count:
        affected_rows = format_count(unlabelled_count, "row")
        inferred.add_note("unlabelled", f"has no value in {affected_rows}: left out, unlabelled.")
    notes = [*inferred.notes, *task_notes]
    if task == "regression":
        return Target("regression", values, (), labelled_mask, notes, inferred.column)
    codes, class_values = pd.factorize(values)
    _check_class_count(name, len(class_values), len(codes))
    classes = tuple(_format_label(inferred, value) for value in class_values)
    column = Column(name, "category", classes)
    return Target("classification", codes.astype(float), classes, labelled_mask, notes, column)


def _infer_class_labels(
    numbers: InferredColumn, read_text: Callable[[], pd.Series], parse_options: ParseOptions
) -> InferredColumn:
    """Parse numeric classes again as labels, unless they are integers that parsed losslessly."""
    values = numbers.values
    is_exact = np.array_equal(values, np.round(values)) and np.abs(values).max() < 1e15
    column = numbers.column
    is_plain = column.column_type == "number" and not column.unit and not numbers.notes
    if is_exact and is_plain:
        return numbers
    labels = infer_column(column.name, read_text(), "category", parse_options, is_target=True)
    # Missing cells make a writer such as pandas spell the class 1 as '1.0'.
    has_same_rows = np.array_equal(np.isnan(labels.values), np.isnan(values))
    non_missing = values[~np.isnan(values)]
    are_integers = not (non_missing % 1).any() and np.abs(non_missing).max(initial=0) < 1e15
    return numbers if is_plain and has_same_rows and are_integers else labels


def _format_label(inferred: InferredColumn, value: float) -> str:
    column = inferred.column
    return column.levels[int(value)] if column.is_categorical else f"{value:.15g}"


def _detect_task(
    inferred: InferredColumn, column_type: ColumnType | None
) -> tuple[Task, list[Note]]:
    name = inferred.column.name
    if inferred.column.is_categorical:
        return "classification", []
    if inferred.column.column_type == "date":
        message = "holds dates, which are predicted as days since 1970."
        return "regression", [Note("task", message, name)]
    values = inferred.values[~np.isnan(inferred.values)]
    if column_type is not None or (values[:1000] % 1).any():
        return "regression", []
    distinct_values = pd.unique(values)
    distinct_count = len(distinct_values)
    if distinct_count > _MAX_AMBIGUOUS_CLASS_COUNT or (distinct_values % 1).any():
        return "regression", []
    if distinct_count <= 2:
        return "classification", []
    finding = f"holds {distinct_count} distinct integers"
    are_repeated = len(values) >= 3 * distinct_count
    are_consecutive = np.ptp(distinct_values) + 1 == distinct_count
    is_enumeration = distinct_values.min() in (0, 1) and are_consecutive
    is_named_as_class = not _CLASS_NAMES.isdisjoint(split_words(name))
    are_class_codes = are_repeated and is_enumeration and is_named_as_class
    if distinct_count <= _MAX_INTEGER_CLASS_COUNT or are_class_codes:
        remedy = "If they are amounts, set the task to regression."
        return "classification", [Note("task", f"{finding}, taken as classes. {remedy}", name)]
    if are_repeated and (is_enumeration or is_named_as_class or distinct_count <= 30):
        remedy = "If they are classes, set the task to classification."
        return "regression", [Note("task", f"{finding}, taken as amounts. {remedy}", name)]
    return "regression", []


def _check_class_count(name: str, class_count: int, row_count: int) -> None:
    if class_count > MAX_CLASSES:
        problem = f"and the limit is {MAX_CLASSES:,}"
    elif class_count > max(_MAX_INTEGER_CLASS_COUNT, row_count / 2):
        problem = f"in {row_count:,} rows, too few to learn them from"
    else:
        return
    raise InputError(
        f"The target {quote(name)} has {class_count:,} classes, {problem}. "
        "Is it an identifier, free text or an amount?"
    )
