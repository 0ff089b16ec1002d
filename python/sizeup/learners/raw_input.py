"""Estimators that take raw rows, and infer column types as `sizeup.read` does."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, column_or_1d, validate_data

from sizeup.data.frames import align_rows
from sizeup.data.table import Table
from sizeup.io.table_reader import read
from sizeup.utils.argument_types import FrameLike, VectorLike
from sizeup.utils.arrays import IntArray


class RawInputEstimator(BaseEstimator):
    """An estimator that accepts text, dates and missing values, and skips unlabelled rows."""

    def _read_training_table(self, X: FrameLike, y: VectorLike) -> tuple[Table, NDArray[Any]]:
        """Return the table, and its numeric targets or the indices of its labels in `classes_`."""
        rows, targets = validate_data(
            self, _check_rows(X, min_row_count=2), y, skip_check_array=True
        )
        if isinstance(rows, pd.DataFrame):
            targets = align_rows(targets, rows.index, "y")
            rows = rows.reset_index(drop=True)
        if not isinstance(targets, pd.Series):
            targets = pd.Series(column_or_1d(targets, warn=True))
        targets = targets.reset_index(drop=True)
        if not is_classifier(self):
            table = read(rows, targets, task="regression")
            return table, table.y
        if targets.dtype.kind == "f":
            check_classification_targets(targets.dropna())
        table = read(rows, targets, task="classification")
        codes = table.y.astype(int)
        labels = _find_most_frequent_spellings(codes, targets.iloc[table.index])
        self.classes_, class_indices = np.unique(labels, return_inverse=True)
        return table, class_indices[codes]

    def _validate_rows(self, X: FrameLike, fitted_attribute: str) -> FrameLike:
        """Validate rows to predict. The schema matches named columns later, in any order."""
        check_is_fitted(self, fitted_attribute)
        X = _check_rows(X, min_row_count=1)
        if hasattr(X, "columns") and hasattr(self, "feature_names_in_"):
            return X
        return validate_data(self, X, reset=False, skip_check_array=True)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.input_tags.string = True
        return tags


def _check_rows(X: FrameLike, min_row_count: int) -> FrameLike:
    """Return a frame or sparse matrix unchanged, and anything else as a validated 2-D array."""
    if hasattr(X, "columns") or sparse.issparse(X):
        return X
    return check_array(X, dtype=None, ensure_all_finite=False, ensure_min_samples=min_row_count)


def _find_most_frequent_spellings(codes: IntArray, labels: pd.Series) -> ArrayLike:
    """Return the most frequent label of each class code, in the order of the codes."""
    spelling_codes, spellings = pd.factorize(labels.array)
    spelling_counts = np.bincount(spelling_codes)
    rows_by_frequency = np.argsort(-spelling_counts[spelling_codes], kind="stable")
    _, first_indices = np.unique(codes[rows_by_frequency], return_index=True)
    return list(spellings[spelling_codes[rows_by_frequency[first_indices]]])
