"""The first two steps of every pipeline: raw rows to typed values, and those to numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import config_context
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.impute import KNNImputer
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sizeup.data.frames import make_positional_names, make_unique_names, to_frame
from sizeup.data.schema import Column, Schema
from sizeup.preprocessing.encoding import Encoding
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import FloatArray, sample_row_indices

_MAX_IMPUTATION_ROWS = 1000


class SchemaTransformer(TransformerMixin, BaseEstimator):
    """A first step, which finds its columns in raw rows by name and ignores the others."""

    schema_: Schema
    feature_names_in_: NDArray[np.object_]

    def _record_input(self, X: object) -> None:
        names = list(getattr(X, "column_names", getattr(X, "columns", ())))
        if hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        if names and all(isinstance(name, str) for name in names):
            self.feature_names_in_ = np.array(names, dtype=object)
        self.n_features_in_ = len(names) or to_frame(X)[0].shape[1]

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return the names of the columns that are features."""
        check_is_fitted(self)
        return np.array([column.name for column in self.schema_.features], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        tags.input_tags.categorical = True
        return tags


class ApplySchema(SchemaTransformer):
    """Parses raw rows into typed values, as the table was parsed. It learns nothing from them.

    Parameters
    ----------
    schema : Schema
        The table's input columns.
    target : Column, default=None
        The table's target, for `TablePipeline` to parse `y` with.
    """

    def __init__(self, schema: Schema, target: Column | None = None) -> None:
        self.schema = schema
        self.target = target

    @property
    def schema_(self) -> Schema:  # type: ignore[override]
        return self.schema

    def fit(self, X: FrameLike, y: ArrayLike | None = None) -> Self:
        self._record_input(X)
        return self

    def transform(self, X: FrameLike) -> FloatArray:
        return self.schema.apply(X)

    def __sklearn_is_fitted__(self) -> bool:
        return True


class Encode(TransformerMixin, BaseEstimator):
    """Imputes missing values and encodes categories as indicators.

    Parameters
    ----------
    categorical : sequence of bool
        Which columns hold level codes.
    date_indices : sequence of int, default=()
        The columns of dates. Each adds its weekday as a category, unless it is weekly or monthly.
    standardise : bool, default=True
        Whether numbers are standardised, or keep their units.
    order_levels : bool, default=False
        Whether levels are ordered by a numeric target, as regression trees need.
    impute_by_neighbours : bool, default=False
        Whether a missing number gets the mean of the nearest rows, and no indicator. A clusterer
        needs that: the median may lie in another cluster.
    schema : Schema, default=None
        Names the output columns. Without `standardise`, the output is then a frame, so that a tree
        or rule prints in the table's terms.
    """

    def __init__(
        self,
        categorical: Sequence[bool],
        *,
        date_indices: Sequence[int] = (),
        standardise: bool = True,
        order_levels: bool = False,
        impute_by_neighbours: bool = False,
        schema: Schema | None = None,
    ) -> None:
        self.categorical = categorical
        self.date_indices = date_indices
        self.standardise = standardise
        self.order_levels = order_levels
        self.impute_by_neighbours = impute_by_neighbours
        self.schema = schema

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        values = np.asarray(X, float)
        targets = np.asarray(y, float).ravel() if self.order_levels else None
        self.n_features_in_ = values.shape[1]
        categorical = np.asarray(self.categorical, bool)
        self.encoding_ = Encoding.fit(values, categorical, targets, self.date_indices)
        self.imputer_ = None
        if self.impute_by_neighbours and self.encoding_.has_missing.any():
            no_indicators = np.zeros_like(self.encoding_.has_missing)
            self.encoding_ = replace(self.encoding_, has_missing=no_indicators)
            reference_indices = sample_row_indices(len(values), _MAX_IMPUTATION_ROWS)
            reference_rows = self._encode_with_missing(values[reference_indices])
            self.imputer_ = KNNImputer(keep_empty_features=True).fit(reference_rows)
        return self

    def _encode_with_missing(self, values: FloatArray) -> FloatArray:
        encoded = self.encoding_.apply(values)
        missing_mask = np.isnan(values[:, ~self.encoding_.categorical])
        encoded[:, : missing_mask.shape[1]][missing_mask] = np.nan
        return encoded

    def transform(self, X: ArrayLike) -> FloatArray | pd.DataFrame:
        check_is_fitted(self)
        values = np.asarray(X, float)
        if self.imputer_ is not None:
            with config_context(working_memory=32, transform_output="default"):
                return self.imputer_.transform(self._encode_with_missing(values))
        encoded = self.encoding_.apply(values, self.standardise)
        if self.schema is None or self.standardise:
            return encoded
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(encoded, index, list(self.get_feature_names_out()), copy=False)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return a name such as 'age', 'age is missing' or 'town is Oslo' for each column."""
        check_is_fitted(self)
        if self.schema is None:
            output_count = self.encoding_.apply(np.empty((0, self.n_features_in_))).shape[1]
            return np.array(make_positional_names(output_count), dtype=object)
        names = self.encoding_.build_names(self.schema.features)
        return np.array(make_unique_names(names), dtype=object)
