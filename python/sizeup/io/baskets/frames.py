"""Frames that hold baskets: a column for each item, or a padded list of items in each row."""

import numpy as np
import pandas as pd
from pandas.api import types as dtypes

from sizeup.data.identifiers import is_named_as_identifier, is_numeric_identifier
from sizeup.data.parsing.labels import FactorisedColumn, normalise_text
from sizeup.io.baskets import layout
from sizeup.utils.arrays import BoolArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote

_INDICATORS = {"1": True, "1.0": True, "true": True}
_INDICATORS |= {"0": False, "0.0": False, "false": False, "": False}
_DECLARED_INDICATORS = _INDICATORS | {"yes": True, "no": False, "t": True}  # Weka writes t.


def parse_indicator(text: str, is_declared: bool) -> bool | None:
    """Return whether `text` marks an item as present, or None if it is not an indicator.

    Words such as yes and no count only if the data `is_declared` to be baskets.
    """
    indicators = _DECLARED_INDICATORS if is_declared else _INDICATORS
    return indicators.get(normalise_text(text).lower())


def to_indicator_matrix(frame: pd.DataFrame, is_declared: bool) -> pd.DataFrame | None:
    """Convert a frame of 0/1 or boolean columns to booleans. Return None for any other frame.

    A missing value is False. Identifiers and columns of one remark are excluded, and a first
    column of identifiers becomes the index.
    """
    if frame.empty:
        return None
    if (frame.dtypes == np.dtype(bool)).all():
        return frame
    masks_by_index = {}
    for index, (_, column) in enumerate(frame.items()):
        mask = _to_presence_mask(column, is_declared)
        if mask is not None:
            masks_by_index[index] = mask
        elif not (is_declared or _is_key(column) or _is_remark(column)):
            return None
    other_columns = [frame.iloc[:, i] for i in range(frame.shape[1]) if i not in masks_by_index]
    used_column_count = sum(mask.any() for mask in masks_by_index.values())
    if other_columns and used_column_count < max(2, len(other_columns)):
        return None
    for column in other_columns:
        if not (_is_key(column) or _is_remark(column)):
            raise InputError(
                f"With baskets=True (--baskets), column {quote(column.name)} must hold only 0 and "
                "1, as the other columns do. Correct or remove it."
            )
    has_key = 0 not in masks_by_index and _is_key(frame.iloc[:, 0])
    row_index = pd.Index(frame.iloc[:, 0]) if has_key else frame.index
    matrix = np.column_stack(list(masks_by_index.values()))
    return pd.DataFrame(matrix, row_index, frame.columns[list(masks_by_index)])


def _to_presence_mask(column: pd.Series, is_declared: bool) -> BoolArray | None:
    if column.dtype.kind in "biuf":
        values = column.to_numpy(float, na_value=np.nan)
        is_present = values == 1
        is_indicator = is_present | (values == 0) | np.isnan(values)
        return is_present if is_indicator.all() else None
    if isinstance(column.dtype, pd.CategoricalDtype) and not is_declared:
        return None
    first_texts = column.iloc[:10].dropna().astype(str)
    if any(parse_indicator(text, is_declared) is None for text in first_texts):
        return None
    cells = FactorisedColumn.from_series(column)
    indicators = [parse_indicator(text, is_declared) for text in cells.texts]
    if None in indicators:
        return None
    return np.array([*indicators, False], bool)[cells.codes]  # The code -1 is a missing value.


def _is_key(column: pd.Series) -> bool:
    if dtypes.is_string_dtype(column):
        return column.is_unique
    if column.dtype.kind not in "iuf" or not column.is_unique:
        return False
    name = str(column.name)
    if is_named_as_identifier(name) or layout.ITEM_HEADING.fullmatch(name):
        return True
    return is_numeric_identifier(
        name, column.to_numpy(float, na_value=np.nan), is_first_column=True
    )


def _is_remark(column: pd.Series) -> bool:
    texts = column.dropna()
    return dtypes.is_string_dtype(texts) and layout.is_uninformative(texts)


def to_basket_lists(frame: pd.DataFrame, is_declared: bool) -> pd.Series | None:
    """Convert a frame with a basket in each row to lists of items. Return None for a table."""
    if frame.shape[1] == 1 and len(frame) and dtypes.is_list_like(frame.iat[0, 0]):
        return frame.iloc[:, 0].dropna()
    names = list(map(str, frame.columns))
    item_indices = layout.find_item_columns(names)
    if len(item_indices) < len(names):
        other_columns = [frame.iloc[:, i] for i in range(len(names)) if i not in item_indices]
        if not (is_declared or all(_is_key(other) or _is_remark(other) for other in other_columns)):
            return None
        if 0 not in item_indices and _is_key(frame.iloc[:, 0]):
            frame = frame.set_axis(pd.Index(frame.iloc[:, 0]))
        frame = frame.iloc[:, item_indices]
        names = [names[index] for index in item_indices]
    name_type = layout.classify_names(names)
    has_numbers = any(dtype.kind in "biufmM" for dtype in frame.dropna(axis=1, how="all").dtypes)
    if has_numbers and name_type is layout.ColumnNames.VARIABLES:
        if is_declared:
            raise InputError(
                "With baskets=True, named columns of numbers must hold only 0 and 1. "
                "For quantities, pass frame > 0."
            )
        return None
    if not is_declared and not _has_basket_rows(frame.iloc[: layout.SAMPLE_ROW_COUNT], name_type):
        return None
    baskets = [[item for item in row if item is not None] for row in _to_item_array(frame)]
    return pd.Series(baskets, frame.index, dtype=object)


def _has_basket_rows(head: pd.DataFrame, name_type: layout.ColumnNames) -> bool:
    is_padded = None in _to_item_array(head.iloc[:, -1:]).ravel().tolist()
    if not is_padded and name_type is not layout.ColumnNames.ITEMS:
        return False
    rows = [["" if cell is None else str(cell) for cell in row] for row in _to_item_array(head)]
    return layout.are_baskets(list(filter(any, rows)), name_type)


def _to_item_array(frame: pd.DataFrame) -> np.ndarray:
    """Return the cells with None for padding, and as integers where padding made them floats."""
    cells = frame.convert_dtypes().to_numpy(object, copy=True)
    cells[pd.isna(cells)] = None
    cells[np.frompyfunc(_is_blank, 1, 1)(cells).astype(bool)] = None
    return cells


def _is_blank(cell: object) -> bool:
    return isinstance(cell, str) and not cell.strip()
