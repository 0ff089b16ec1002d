"""The first step of a pipeline that is made of scikit-learn's own encoders."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from sizeup.data.frames import make_unique_names, to_frame
from sizeup.data.schema import Column, Schema
from sizeup.io.table_reader import read
from sizeup.preprocessing.transformers import SchemaTransformer
from sizeup.preprocessing.weekdays import build_weekday_column, compute_weekdays, resolves_weekdays
from sizeup.utils.argument_types import FrameLike


class ColumnParser(SchemaTransformer):
    """Parse raw rows into a frame of numbers and categories, for scikit-learn's own encoders.

    New rows are parsed exactly as the training rows were. Dates become days since 1970, and an
    unseen level becomes a missing value.

    Parameters
    ----------
    types : Schema or dict, default=None
        The `schema` of a table, or the type of each column that is not a number. With a dict, the
        levels and formats are those of the rows passed to `fit`.
    drop : sequence of str, default=()
        Columns to exclude, if the rows have them.
    decimal : {".", ","}, default=None
        The decimal mark of numbers that are text. If None, it is detected.
    dayfirst : bool, default=None
        Whether 03/04/2020 is in April. If None, it is detected.
    weekdays : bool, default=False
        Whether each date adds its weekday as a category, unless it is weekly or monthly.

    Attributes
    ----------
    schema_ : Schema
        How each column is parsed.
    """

    def __init__(
        self,
        types: Schema | Mapping[str, str] | None = None,
        *,
        drop: Sequence[str] = (),
        decimal: str | None = None,
        dayfirst: bool | None = None,
        weekdays: bool = False,
    ) -> None:
        self.types = types
        self.drop = drop
        self.decimal = decimal
        self.dayfirst = dayfirst
        self.weekdays = weekdays

    def fit(self, X: FrameLike, y: ArrayLike | None = None) -> Self:
        """Infer the schema from `X`, unless `types` is a schema. `y` is ignored."""
        self._record_input(X)
        self.schema_ = self.types if isinstance(self.types, Schema) else self._infer_schema(X)
        self.weekday_columns_: dict[int, Column] = {}
        if self.weekdays:
            values = self.schema_.apply(X)
            for index, column in enumerate(self.schema_.features):
                if column.column_type == "date" and resolves_weekdays(values[:, index]):
                    self.weekday_columns_[index] = build_weekday_column(column)
        return self

    def _infer_schema(self, X: FrameLike) -> Schema:
        names = to_frame(X)[0].columns
        types = dict.fromkeys(names, "number")
        if isinstance(self.types, Mapping):
            types.update(self.types)
        drop = names.intersection(list(self.drop))
        table = read(X, types=types, drop=drop, decimal=self.decimal, dayfirst=self.dayfirst)
        return table.schema

    def transform(self, X: FrameLike) -> pd.DataFrame:
        """Parse raw rows into a frame with the columns of `get_feature_names_out`."""
        check_is_fitted(self)
        values = self.schema_.apply(X)
        row_index = X.index if isinstance(X, pd.DataFrame) else None
        frame = self.schema_.build_frame(values, row_index)
        names = self.get_feature_names_out()[values.shape[1] :]
        for name, (index, column) in zip(names, self.weekday_columns_.items(), strict=True):
            frame[name] = column.decode(compute_weekdays(values[:, index]))
        return frame

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return the names of the features, and then those of the weekdays."""
        weekday_names = [column.name for column in self.weekday_columns_.values()]
        names = make_unique_names([*super().get_feature_names_out(), *weekday_names])
        return np.array(names, dtype=object)
