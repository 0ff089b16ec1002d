"""`Table`: typed values with their schema."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.data.notes import Note
from sizeup.data.sample import Sample
from sizeup.data.schema import Column, Schema
from sizeup.data.target import Task
from sizeup.utils.arrays import FloatArray, IntArray


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Typed values with their schema, as returned by :func:`sizeup.read`.

    Attributes
    ----------
    name : str
        The name of the table in reports.
    task : {"classification", "regression", "unsupervised"}
        The task that the target defines.
    target : str or None
        The name of the target column.
    schema : Schema
        The type of every input column.
    values : ndarray of shape (n_rows, n_features)
        A column for each of `schema.features`: numbers, days since 1970 or level codes. A missing
        value is NaN.
    y : ndarray of shape (n_rows,)
        Numbers, or indices into `classes`. All zeros without a target.
    classes : tuple of str
        The class labels. Empty unless the task is classification.
    index : pandas.Index
        The row labels of the source.
    groups : ndarray of shape (n_rows,) or None
        A code that duplicate rows share. None unless rows repeat far more than by chance.
    notes : list of Note
        The findings of parsing and diagnostics.
    target_column : Column or None
        Parses raw values of the target.
    """

    name: str
    task: Task
    target: str | None
    schema: Schema
    values: FloatArray
    y: FloatArray
    classes: tuple[str, ...]
    index: pd.Index
    groups: IntArray | None
    notes: list[Note]
    target_column: Column | None = None

    @property
    def n_rows(self) -> int:
        """The number of rows."""
        return len(self.values)

    @property
    def n_features(self) -> int:
        """The number of input columns that are not excluded."""
        return int(self.values.shape[1])

    @property
    def types(self) -> dict[str, str]:
        """The type of every input column, including the excluded ones."""
        return {column.name: column.column_type for column in self.schema.columns}

    def to_sample(self) -> Sample:
        """Return all rows as a `Sample`, in the source's order and without a copy."""
        feature_types = [column.column_type for column in self.schema.features]
        boolean_mask = np.array([feature_type == "boolean" for feature_type in feature_types])
        date_mask = np.array([feature_type == "date" for feature_type in feature_types])
        true_codes = np.where(boolean_mask, 1.0, np.nan) if boolean_mask.any() else None
        return Sample(
            task=self.task,
            values=self.values,
            categorical=self.schema.categorical,
            y=self.y,
            groups=self.groups,
            row_indices=np.arange(self.n_rows),
            true_codes=true_codes,
            date_mask=date_mask if date_mask.any() else None,
        )

    def split(self) -> tuple[pd.DataFrame, pd.Series]:
        """Split the table into its features and its target.

        Returns
        -------
        X : pandas.DataFrame
            Numbers and categories. Dates are days since 1970.
        y : pandas.Series
            Class labels or numbers.
        """
        y = np.array(self.classes)[self.y.astype(int)] if self.classes else self.y
        features = self.schema.build_frame(self.values, self.index)
        return features, pd.Series(y, self.index, name=self.target)

    def __repr__(self) -> str:
        shape = f"{self.n_rows:,} rows × {self.n_features:,} features"
        return f"Table({self.name!r}, {self.task}, {shape}, {len(self.notes)} notes)"
