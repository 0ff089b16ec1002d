"""Reading a data set from OpenML."""

from typing import TYPE_CHECKING

import pandas as pd

from sizeup.data.frames import to_frame
from sizeup.data.table import Table
from sizeup.io.read_options import ReadArguments
from sizeup.io.table_reader import read
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import format_exception, quote_list

if TYPE_CHECKING:
    from sklearn.utils import Bunch


def read_openml(data_id: int, read_options: ReadArguments) -> Table:
    """Download and read a data set. Without the option `target`, OpenML's default is used."""
    from sklearn import datasets

    has_target = "target" in read_options
    # With target_column=None every column is returned, so `read` selects one as in a file.
    fetch_options = {"target_column": None} if has_target else {}
    try:
        bunch = datasets.fetch_openml(data_id=data_id, as_frame="auto", **fetch_options)
    except Exception as error:  # HTTP, gzip, JSON and ARFF errors share no other base class.
        raise InputError(f"The download from OpenML failed: {format_exception(error)}") from error
    features = bunch.data if isinstance(bunch.data, pd.DataFrame) else _build_sparse_frame(bunch)
    if has_target:
        return read(features, **read_options)
    return read(features, _get_default_target(bunch), **read_options)


def _build_sparse_frame(bunch: Bunch) -> pd.DataFrame:
    """Restore the names and levels of a sparse data set, whose nominal values arrive as codes."""
    frame = to_frame(bunch.data)[0].set_axis(bunch.feature_names, axis=1)
    for name, levels in bunch.categories.items():
        if name in frame:
            codes = frame[name].fillna(-1).astype(int)
            frame[name] = pd.Categorical.from_codes(codes, levels)
    return frame


def _get_default_target(bunch: Bunch) -> pd.Series:
    if bunch.target is None:
        raise InputError("OpenML names no default target for it. Pass target (--target).")
    if bunch.target.ndim > 1:
        raise InputError(
            f"OpenML names several targets for it: {quote_list(bunch.target_names)}. "
            "Pass one as target (--target)."
        )
    if isinstance(bunch.target, pd.Series):
        return bunch.target
    dtype = "category" if bunch.target.dtype == object else None
    return pd.Series(bunch.target, name=bunch.target_names[0], dtype=dtype)
