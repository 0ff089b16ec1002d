"""Conversion of every supported form of transactions, or of a table, to `Items`."""

import io
import math
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from sizeup.data.frames import align_rows, to_frame
from sizeup.data.notes import Note
from sizeup.data.table import Table
from sizeup.io.baskets.frames import to_basket_lists, to_indicator_matrix
from sizeup.io.baskets.reader import load_baskets, read_baskets, read_item_rows
from sizeup.io.raw_input import is_file
from sizeup.io.read_options import TableLike
from sizeup.io.readers.options import FileOptions
from sizeup.rules.discretisation import DiscretisationOptionsWithY, DiscretisedTable, discretise
from sizeup.rules.items import Items, Taxonomy
from sizeup.rules.long_form import read_long_form
from sizeup.utils.argument_types import FileLike, FrameLike, PathLike
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote
from sizeup.utils.validation import check_number

_BASKET_OPTIONS = {"target", "max_columns", *(field.name for field in fields(FileOptions))}
_TABLE_OPTIONS = {"bins", "cuts", "max_distinct_values", "types", "drop", "task", "dayfirst"}
_MAX_CONTEXT_VALUE_COUNT = 12
"""A numeric column of `context` with more distinct values than this is binned."""

type TransactionsLike = TableLike | DiscretisedTable | Items
type _Transactions = pd.DataFrame | Iterable[Iterable[Hashable]]
"""A boolean frame with a column for each item, or lists of items."""


def resolve_items(
    source: TransactionsLike,
    *,
    target: Hashable | None = None,
    task: str | None = None,
    baskets: bool | None = None,
    long: Sequence[str] | None = None,
    taxonomy: Taxonomy | None = None,
    context: FrameLike | None = None,
    max_support: float = 0,
    **options: Unpack[DiscretisationOptionsWithY],
) -> Items:
    """Encode baskets, or the rows of a table. `frequent_itemsets` documents the parameters."""
    if isinstance(source, Items):
        return source
    arguments: dict[str, Any] = {"target": target, "task": task, **options}
    user_options = {name: value for name, value in arguments.items() if value is not None}
    # A binary table is not an indicator matrix if an option applies only to tables.
    if baskets is None and (max_support or user_options.keys() & _TABLE_OPTIONS):
        baskets = False
    table, transactions, notes = _find_transactions(source, baskets, long, user_options)

    if transactions is None:
        if taxonomy or context is not None:
            raise InputError("taxonomy and context apply only to baskets, not to a table.")
        check_number("max_support", max_support, 0, 1)
        discretised = discretise(table, **user_options)
        max_merged_count = math.floor(max_support * len(discretised.index) + 1e-9)
        return Items.from_table(discretised, max_merged_count)

    items = _encode_transactions(transactions, taxonomy, context)
    if unexpected_options := sorted(user_options.keys() - _BASKET_OPTIONS):
        raise InputError(f"{unexpected_options[0]} is not an option for baskets.")
    return replace(items, notes=notes, targets=_find_target_items(items, target))


def read_taxonomy(file: PathLike) -> dict[str, list[str]]:
    """Read each item's parents from a file with an item and a parent on each line."""
    taxonomy: dict[str, list[str]] = {}
    for item, *parents in read_item_rows(file):
        if len(parents) != 1:
            raise InputError(f"In the taxonomy, {quote(item)} needs one parent on its line.")
        taxonomy.setdefault(item, []).extend(parents)
    return taxonomy


def _find_transactions(
    source: Any,
    baskets: bool | None,
    long: Sequence[str] | None,
    read_options: Mapping[str, object],
) -> tuple[TableLike, _Transactions | None, list[Note]]:
    """Return a source that can be read again, its transactions or None for a table, and notes."""
    if long is not None:
        frame = read_long_form(source, long, read_options)
        item_lists = frame.iloc[:, 1].groupby(frame.iloc[:, 0], sort=False).agg(list)
        return source, item_lists, []
    if not _is_tabular(source):
        return source, source, []
    if baskets is not None and not baskets:
        return source, None, []
    if is_file(source):
        return _read_basket_file(source, bool(baskets), read_options)
    return source, _convert_matrix(source, bool(baskets)), []


def _is_tabular(source: object) -> bool:
    """Return whether `source` is a table, a file or a matrix, as opposed to lists of items."""
    if isinstance(source, Table | DiscretisedTable) or is_file(source):
        return True
    if not isinstance(source, Iterable):
        raise InputError(f"Expected baskets or a table, not a {type(source).__name__}.")
    return len(getattr(source, "shape", ())) == 2


def _read_basket_file(
    source: FileLike, is_declared: bool, read_options: Mapping[str, object]
) -> tuple[FileLike, _Transactions | None, list[Note]]:
    """Apply `_find_transactions` to a file. A stream or a pipe is buffered in memory."""
    file_options = FileOptions.from_read_options(read_options)
    is_regular_file = isinstance(source, str | os.PathLike) and Path(source).expanduser().is_file()
    if is_regular_file:
        baskets = read_baskets(source, file_options, is_declared)
    else:
        data, encoding, _ = load_baskets(source, file_options, is_declared)
        source = io.StringIO(data.decode()) if encoding else io.BytesIO(data)
        baskets = read_baskets(source, file_options, is_declared)
        source.seek(0)
    if baskets is None:
        return source, None, []
    return source, baskets.transactions, baskets.notes


def _convert_matrix(
    source: FrameLike | Table | DiscretisedTable, is_declared: bool
) -> pd.DataFrame | pd.Series | None:
    """Return a boolean frame or lists of items, or None if `source` is a table."""
    if isinstance(source, Table | DiscretisedTable):
        return None
    if sparse.issparse(source):
        matrix = sparse.csr_array(source, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        if not (is_declared or (matrix.data == 1).all()):
            return None
        rows = np.split(matrix.indices, matrix.indptr[1:-1])
        return pd.Series([row.tolist() for row in rows], dtype=object)
    if isinstance(source, pd.DataFrame | np.ndarray):
        frame = pd.DataFrame(source, copy=False)
    else:
        frame = to_frame(source)[0]
    indicators = to_indicator_matrix(frame, is_declared)
    return to_basket_lists(frame, is_declared) if indicators is None else indicators


def _encode_transactions(
    transactions: _Transactions, taxonomy: Taxonomy | None, context: FrameLike | None
) -> Items:
    if isinstance(transactions, pd.DataFrame):
        if not taxonomy and context is None:
            return Items.from_indicators(transactions)
        item_lists = [transactions.columns[row] for row in transactions.to_numpy(bool)]
        transactions = pd.Series(item_lists, transactions.index)
    if context is not None:
        transactions = _add_context_items(transactions, context)
    return Items.from_baskets(transactions, taxonomy)


def _add_context_items(baskets: Iterable[Iterable[Hashable]], context: FrameLike) -> pd.Series:
    """Append the discretised values of each row of `context` to its basket."""
    if not isinstance(baskets, pd.Series):
        baskets = pd.Series(list(baskets), dtype=object)
    elif isinstance(context, pd.DataFrame | pd.Series):
        if context.index.is_unique and baskets.index.isin(context.index).all():
            context = context.loc[baskets.index]
        else:
            context = align_rows(context, baskets.index, "context")
    discretised = discretise(context, max_distinct_values=_MAX_CONTEXT_VALUE_COUNT)
    virtual_items = discretised.frame().to_numpy()
    if len(virtual_items) != len(baskets):
        raise InputError(
            f"context has {len(virtual_items):,} rows, but there are {len(baskets):,} baskets."
        )
    item_lists = [[*basket, *row] for basket, row in zip(baskets, virtual_items, strict=True)]
    return pd.Series(item_lists, baskets.index)


def _find_target_items(items: Items, target: Hashable | None) -> list[int]:
    if target is None:
        return []
    if target not in items.names:
        raise build_unknown_name_error("item", target, map(str, items.names))
    return [items.names.index(target)]
