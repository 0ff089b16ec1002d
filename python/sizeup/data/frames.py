"""Converting the frames and arrays of any library to a pandas frame with unique column names."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pandas as pd

from sizeup.data.limits import check_shape
from sizeup.data.parsing.labels import normalise_text
from sizeup.utils.arrays import MAX_EXACT_INTEGER
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import quote, quote_list

if TYPE_CHECKING:
    import narwhals
    import narwhals.stable.v2 as nw


def make_unique_names(names: Iterable[object]) -> list[str]:
    """Normalise names, and complete them as pandas does: 'Unnamed: 3' if blank, 'a.1' if reused."""
    normalised_names = [
        normalise_text(name) or f"Unnamed: {index}" for index, name in enumerate(names)
    ]
    reserved_names = set(normalised_names)
    next_suffixes: dict[str, int] = {}
    unique_names = []
    for name in normalised_names:
        suffix = next_suffixes.get(name, 0)
        while suffix and f"{name}.{suffix}" in reserved_names:
            suffix += 1
        unique_names.append(f"{name}.{suffix}" if suffix else name)
        next_suffixes[name] = suffix + 1
    return unique_names


def make_positional_names(count: int) -> list[str]:
    """Make names for unnamed columns, as scikit-learn does: x0, x1, ..."""
    return [f"x{index}" for index in range(count)]


def _compute_name_key(name: str) -> str:
    return re.sub(r"[\s_]+", "", name.casefold())


def find_columns(names: Iterable[object], frame: pd.DataFrame) -> list[str]:
    """Find the column of each name. Case, spaces and underscores matter only to break a tie."""
    columns_by_key: dict[str, list[str]] = {}
    for column in frame.columns.tolist():
        columns_by_key.setdefault(_compute_name_key(column), []).append(column)
    columns = []
    for name in map(normalise_text, names):
        candidates = columns_by_key.get(_compute_name_key(name))
        if not candidates:
            positional_key = f"x{name}" if name.isdecimal() else ""
            candidates = columns_by_key.get(positional_key)
        if not candidates:
            raise build_unknown_name_error("column", name, frame.columns)
        if name not in candidates and len(candidates) > 1:
            raise InputError(f"{quote(name)} could mean any of {quote_list(candidates)}.")
        columns.append(name if name in candidates else candidates[0])
    return columns


def align_rows[T](values: T, index: pd.Index, name: str) -> T:
    """Reorder a Series or frame to `index`, if both hold the same labels in different orders.

    Other values are returned unchanged, and are paired by position.

    Raises
    ------
    InputError
        If the labels repeat, or if one index is the default 0, 1, 2, ..., which may either have
        been reset after a shuffle or hold the original labels.
    """
    if not isinstance(values, pd.Series | pd.DataFrame):
        return values
    own_index = values.index
    if len(own_index) != len(index) or own_index.equals(index):
        return values
    if own_index.nlevels != index.nlevels or not own_index.isin(index).all():
        return values
    default_index = pd.RangeIndex(len(index))
    is_default = own_index.equals(default_index) or index.equals(default_index)
    if is_default or not (own_index.is_unique and index.is_unique):
        raise InputError(
            f"The index of {name} has the labels of the rows in another order, so it is unclear "
            f"which value belongs to which row. Pass {name}.loc[index] to pair them by label, or "
            f"{name}.to_numpy() to pair them by position."
        )
    return cast(T, values.take(own_index.get_indexer(index)))


def to_frame(source: object) -> tuple[pd.DataFrame, bool]:
    """Convert `source` to a frame. Also return whether its columns had names."""
    if isinstance(source, pd.Series):
        source = source.to_frame()
    frame = source if isinstance(source, pd.DataFrame) else _convert_source(source)
    check_shape(*frame.shape)
    column_count = frame.shape[1]
    has_names = not frame.columns.equals(pd.RangeIndex(column_count))
    names = make_unique_names(frame.columns) if has_names else make_positional_names(column_count)
    frame = frame.set_axis(names, axis=1)
    if all(isinstance(dtype, np.dtype) and dtype.kind != "O" for dtype in frame.dtypes.tolist()):
        return frame, has_names
    return _infer_dtypes(_convert_arrow_columns(frame)), has_names


def _infer_dtypes(frame: pd.DataFrame) -> pd.DataFrame:
    """Give object columns their dtype, unless NaN among long integers would round them."""
    inferred = frame.infer_objects()
    for name, dtype in frame.dtypes.items():
        is_now_float = pd.api.types.is_object_dtype(dtype) and inferred[name].dtype.kind == "f"
        if is_now_float and inferred[name].abs().max() >= MAX_EXACT_INTEGER:
            inferred[name] = frame[name]
    return inferred


def _convert_source(source: Any) -> pd.DataFrame:
    sparse = sys.modules.get("scipy.sparse")  # A sparse matrix implies that it is loaded.
    if sparse and sparse.issparse(source):
        check_shape(source.shape[0], source.shape[-1])
        return _convert_array(source.toarray())
    if isinstance(source, np.ndarray):
        return _convert_array(source)
    if isinstance(source, range):
        return _convert_array(np.asarray(source))
    if isinstance(source, list | tuple | Mapping):
        return _convert_builtin(source)
    import narwhals.stable.v2 as nw

    native = nw.from_native(source, pass_through=True, allow_series=True)
    if isinstance(native, nw.Series):
        native = native.to_frame()
    if isinstance(native, nw.LazyFrame):
        native = native.collect()
    if isinstance(native, nw.DataFrame):
        return _convert_narwhals_frame(native)
    if hasattr(source, "__array__"):
        return _convert_array(np.asarray(source))
    raise InputError(f"Expected a path, a frame or an array, not {type(source).__name__}.")


def _convert_builtin(source: Sequence[object] | Mapping[object, object]) -> pd.DataFrame:
    if not isinstance(source, Mapping):
        row_lengths = {len(row) for row in source if isinstance(row, list | tuple | np.ndarray)}
        if len(row_lengths) > 1:
            bounds = f"from {min(row_lengths)} to {max(row_lengths)}"
            raise InputError(f"The rows differ in length, {bounds}.")
    try:
        # pandas would read only the keys of a mapping that is not a dict.
        return pd.DataFrame(dict(source) if isinstance(source, Mapping) else source)
    except (TypeError, ValueError) as error:
        raise InputError(f"The values do not form a table: {error}.") from error


def _convert_array(array: np.ndarray) -> pd.DataFrame:
    if array.ndim not in (1, 2):
        raise InputError(f"An array must have 1 or 2 dimensions, not the shape {array.shape}.")
    column_count = array.shape[1] if array.ndim == 2 else 1
    check_shape(len(array), column_count)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    return pd.DataFrame(array, copy=False)


def _convert_narwhals_frame(frame: nw.DataFrame[Any]) -> pd.DataFrame:
    """Convert column by column, since a frame's own `to_pandas` needs pyarrow."""
    check_shape(*frame.shape)
    columns = {series.name: _convert_series(series) for series in frame.iter_columns()}
    return pd.DataFrame(columns, copy=False)


def _convert_arrow_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """Convert each column with an `ArrowDtype` as the same column of an Arrow table is."""
    names = [name for name, dtype in frame.dtypes.items() if isinstance(dtype, pd.ArrowDtype)]
    if not names:
        return frame
    import narwhals.stable.v2 as nw
    import pyarrow

    frame = frame.copy(deep=False)
    for name in names:
        arrow_series = nw.from_native(pyarrow.chunked_array(frame[name]), series_only=True)
        frame[name] = _convert_series(arrow_series).set_axis(frame.index)
    return frame


def _convert_series(series: narwhals.Series[Any]) -> pd.Series:
    import narwhals.stable.v2 as nw

    dtype = series.dtype
    if dtype in (nw.Categorical, nw.Enum):
        is_ordered = nw.is_ordered_categorical(series)
        categories = series.cat.get_categories().to_list() if is_ordered else None
        return pd.Series(pd.Categorical(series.to_list(), categories, ordered=is_ordered))
    # NumPy has no integer of 128 bits, and turns integers with nulls into floats.
    has_long_integers = dtype in (nw.Int128, nw.UInt128) or (
        dtype in (nw.Int64, nw.UInt64)
        and series.null_count()
        and (series.max() or 0) >= MAX_EXACT_INTEGER
    )
    if has_long_integers or dtype.is_nested() or dtype == nw.Unknown:
        return pd.Series(series.to_list(), dtype=object)
    if dtype.is_numeric() and not dtype.is_integer():
        series = series.cast(nw.Float64)
    return pd.Series(series.to_numpy(), copy=False)
