"""Stage 1 of `recommend`: reading the table, with a target or for clustering."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sizeup.data.table import Table
from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.utils.argument_types import VectorLike
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote_list
from sizeup.utils.validation import to_list


@dataclass(frozen=True, eq=False)
class TableInput:
    """A table as read for one task."""

    table: Table
    task: str
    """One of "classification", "regression" and "clustering"."""
    read_call_source: str | None
    """The source code of the `sizeup.read` call that reproduces a table from a file."""


def read_table_input(
    source: TableLike,
    y: VectorLike | str | None,
    target: str | int | None,
    task: str | None,
    read_options: ReadOptions,
) -> TableInput:
    """Read `source`. For clustering the target is excluded; any other task requires one."""
    target = _convert_to_builtin(target)
    task = _convert_to_builtin(task)
    read_options = _convert_to_builtin(read_options)
    if task == "clustering":
        if target is None and isinstance(y, str):
            target = y
        read_options = add_target_to_drop(source, target, read_options)
        table = remove_table_target(resolve_table(source, **read_options))
        arguments: dict[str, object] = {**read_options}
    else:
        table = resolve_table(source, y, target=target, task=task, **read_options)
        if table.target is None:
            raise InputError(
                f"target (--target) must name the column to predict, one of "
                f"{quote_list(table.types, 12)}, unless task is 'clustering'."
            )
        arguments = {"target": table.target, "task": task, **read_options}
        task = table.task
    is_reproducible = y is None or isinstance(y, str)
    read_call_source = _format_read_call(source, arguments) if is_reproducible else None
    return TableInput(table, task, read_call_source)


def add_target_to_drop(
    source: TableLike, target: str | int | None, read_options: ReadOptions
) -> ReadOptions:
    """Return `read_options` with `target` in `drop`. A `Table` has separated its target already."""
    if target is None or isinstance(source, Table):
        return read_options
    dropped_columns = to_list(_convert_to_builtin(read_options.get("drop")) or ())
    return {**read_options, "drop": [*dropped_columns, target]}


def remove_table_target(table: Table) -> Table:
    """Return `table` as an unsupervised one."""
    return replace(table, task="unsupervised", target=None, y=np.zeros(table.n_rows), classes=())


def _convert_to_builtin(value: object) -> Any:
    """Convert a read option to built-in types, which can be read twice and whose repr is source."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {_convert_to_builtin(key): _convert_to_builtin(item) for key, item in value.items()}
    if isinstance(value, str | bytes) or not isinstance(value, Iterable):
        return value
    items = [_convert_to_builtin(item) for item in value]
    return sorted(items, key=str) if isinstance(value, set | frozenset) else items


def _format_read_call(source: TableLike, arguments: Mapping[str, object]) -> str | None:
    if not isinstance(source, str | os.PathLike) or source == "-":
        return None
    keywords = "".join(
        f", {name}={value!r}"
        for name, value in arguments.items()
        if value not in (None, (), [], {})
    )
    return f"sizeup.read({os.fspath(source)!r}{keywords})"
