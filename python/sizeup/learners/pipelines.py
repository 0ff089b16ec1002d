"""Pipelines that take a table's raw rows and raw target."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing
from sklearn.utils.metaestimators import available_if

from sizeup.data.frames import align_rows, to_frame
from sizeup.data.levels import match_levels
from sizeup.data.parsing.labels import FactorisedColumn, find_missing_labels
from sizeup.data.schema import Column
from sizeup.data.table import Table
from sizeup.preprocessing.transformers import ApplySchema, Encode
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote


class TablePipeline(Pipeline):
    """A `Pipeline` that also parses `y` as `sizeup.read` parsed the table's target.

    Amounts such as '$1,200' become numbers, the spellings of a class become one label, and rows
    without a target are excluded from `fit` and `score`.
    """

    def fit(self, X: FrameLike, y: ArrayLike | None = None, **params: object) -> Self:
        """Fit every step to the labelled rows."""
        X, y, params = self._select_labelled_rows(X, y, params, fitted_classes=())
        return super().fit(X, y, **params)

    @available_if(lambda self: hasattr(self.steps[-1][1], "score"))  # type: ignore[untyped-decorator]
    def score(
        self,
        X: FrameLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **params: object,
    ) -> float:
        """Return the final step's score on the labelled rows."""
        params["sample_weight"] = sample_weight
        X, y, params = self._select_labelled_rows(X, y, params, getattr(self, "classes_", ()))
        return super().score(X, y, **params)

    def _select_labelled_rows(
        self,
        X: FrameLike,
        y: ArrayLike | None,
        params: dict[str, object],
        fitted_classes: ArrayLike,
    ) -> tuple[FrameLike, ArrayLike | None, dict[str, object]]:
        first_step = self.steps[0][1]
        if y is None or not isinstance(first_step, ApplySchema) or first_step.target is None:
            return X, y, params
        if isinstance(X, pd.DataFrame):
            y = align_rows(y, X.index, "y")
            params = {name: align_rows(value, X.index, name) for name, value in params.items()}
        y_frame = to_frame(y)[0]
        if y_frame.shape[1] != 1:
            raise InputError(f"y must be one column, but its shape is {y_frame.shape}.")
        targets = _parse_target(first_step.target, y_frame.iloc[:, 0], fitted_classes)
        row_indices = np.flatnonzero(targets.notna())
        if len(row_indices) == 0:
            raise InputError(f"The target {quote(first_step.target.name)} is empty.")
        if len(row_indices) < len(targets):
            X = _safe_indexing(X, row_indices)
            params = dict(params)
            for name, value in params.items():
                shape = np.shape(value)  # type: ignore[call-overload]
                if shape[:1] == (len(targets),):  # One value for each row.
                    params[name] = _safe_indexing(value, row_indices)
        return X, targets.iloc[row_indices].infer_objects().to_numpy(), params


def _parse_target(target: Column, y: pd.Series, fitted_classes: ArrayLike) -> pd.Series:
    """Parse a numeric target, or map each class to one of its spellings in the user's data."""
    if not target.is_categorical:
        return pd.Series(target.parse_series(y, dates_are_days=True))
    labels = y.astype(object)
    if pd.api.types.infer_dtype(labels) not in ("string", "mixed", "mixed-integer"):
        has_fractions = y.dtype.kind == "f" and (y.dropna() % 1).any()
        # scikit-learn takes fractional labels for a regression target.
        return labels.map(str, na_action="ignore") if has_fractions else labels
    return _merge_spellings(target, labels, fitted_classes)


def _merge_spellings(target: Column, labels: pd.Series, fitted_classes: ArrayLike) -> pd.Series:
    """Spell each class as in `fitted_classes`, or else as it is most often spelt in `labels`."""
    column = FactorisedColumn.from_series(labels)
    codes = match_levels(target.name, target.levels, column)
    spellings: dict[float, object] = {}
    fitted_column = FactorisedColumn.from_series(pd.Series(fitted_classes, dtype=object))
    fitted_codes = match_levels(target.name, target.levels, fitted_column)
    for code, spelling in zip(fitted_codes, fitted_column.originals, strict=True):
        spellings.setdefault(code, spelling)
    for index in np.argsort(-column.counts, kind="stable"):
        spellings.setdefault(codes[index], column.originals[index])
    missing_labels = find_missing_labels(column.texts, column.has_blanks, is_target=True)
    merged_labels: list[object] = []
    for code, text, original in zip(codes, column.texts, column.originals, strict=True):
        if code < len(target.levels):
            merged_labels.append(spellings[code])
        else:
            merged_labels.append(None if text in missing_labels else original)
    return pd.Series(np.array([*merged_labels, None], dtype=object)[column.codes], dtype=object)


@entry_point
def pipeline(table: Table, model: BaseEstimator) -> TablePipeline:
    """Build an unfitted pipeline in which any estimator takes raw rows, parsed as `table` was.

    Parameters
    ----------
    table : Table
        Supplies the schema.
    model : estimator
        It receives named columns in their original units, with missing values imputed and
        categories as indicators, so that a tree or rule prints with the table's names.

    Returns
    -------
    pipeline : sklearn.pipeline.Pipeline
        With the steps "schema", "encode" and "model".
    """
    encode = Encode(
        tuple(table.schema.categorical.tolist()),
        date_indices=table.to_sample().date_indices,
        standardise=False,
        order_levels=table.task == "regression" and getattr(model, "splits_columns", False),
        schema=table.schema,
    )
    apply_schema = ApplySchema(table.schema, table.target_column)
    return TablePipeline([("schema", apply_schema), ("encode", encode), ("model", model)])
