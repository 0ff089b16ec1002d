"""Measures as a scikit-learn transformer, for building meta-models."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from sizeup.data.sample import MAX_CANONICAL_ROWS
from sizeup.data.table import Table
from sizeup.data.target import Task
from sizeup.io.read_options import TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.measures.engine.summaries import DEFAULT_SUMMARIES
from sizeup.measures.presets import select_measures
from sizeup.measures.profile import profile
from sizeup.utils.argument_types import FrameLike, VectorLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError

type TableCollection = Iterable[TableLike | tuple[FrameLike, VectorLike]]


class MetaFeatures(TransformerMixin, BaseEstimator):
    """Transform a list of tables into a frame with one row per table and one column per measure.

    A table is a `Table`, a pair `(X, y)`, or a path or frame that has the column `target`.
    Undefined values are NaN.

    Parameters
    ----------
    measures : str or sequence of str, default="default"
        Presets, groups or names of measures.
    target : str or int, default=None
        The column to predict in paths and frames; -1 is the last.
    summaries, distance, max_rows, seed, n_jobs
        As in :func:`sizeup.profile`.

    Attributes
    ----------
    names_ : list of str
        The output columns: the selected measures for the tasks of the tables passed to `fit`.
    """

    def __init__(
        self,
        measures: str | Sequence[str] = "default",
        *,
        target: str | int | None = None,
        summaries: str | Sequence[str] = DEFAULT_SUMMARIES,
        distance: str = "gower",
        max_rows: int | None = MAX_CANONICAL_ROWS,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.measures = measures
        self.target = target
        self.summaries = summaries
        self.distance = distance
        self.max_rows = max_rows
        self.seed = seed
        self.n_jobs = n_jobs

    @entry_point
    def fit(self, X: TableCollection, y: object = None) -> Self:
        """Select the output columns from the tasks of the tables.

        Parameters
        ----------
        X : iterable of tables
        y : ignored

        Returns
        -------
        self : MetaFeatures
        """
        tasks = {table.task for table in self._iter_tables(X)}
        self.names_ = self._select_names(tasks)
        return self

    @entry_point
    def transform(self, X: TableCollection) -> pd.DataFrame:
        """Compute the measures of each table.

        Parameters
        ----------
        X : iterable of tables

        Returns
        -------
        values : pandas.DataFrame
            One row per table, with the columns `names_`.
        """
        check_is_fitted(self)
        rows = [self._measure_table(table, self.names_) for table in self._iter_tables(X)]
        return self._build_frame(rows)

    @entry_point
    def fit_transform(self, X: TableCollection, y: object = None) -> pd.DataFrame:
        """Fit and transform in one pass, so that each table is read once.

        Parameters
        ----------
        X : iterable of tables
        y : ignored

        Returns
        -------
        values : pandas.DataFrame
            One row per table, with the columns `names_`.
        """
        tasks = set()
        rows = []
        for table in self._iter_tables(X):
            tasks.add(table.task)
            rows.append(self._measure_table(table, self.measures))
        self.names_ = self._select_names(tasks)
        return self._build_frame(rows)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[np.object_]:
        """Return `names_` as an array. `input_features` is ignored."""
        check_is_fitted(self)
        return np.array(self.names_, dtype=object)

    def _iter_tables(self, X: TableCollection) -> Iterator[Table]:
        if isinstance(X, str | Table | pd.DataFrame) or not isinstance(X, Iterable):
            raise InputError(
                f"X must be a list of tables; got a {type(X).__name__}. "
                "For a single table, use sizeup.profile."
            )
        for source in X:
            if isinstance(source, tuple):
                yield resolve_table(*source)
            elif isinstance(source, Table):
                yield source
            else:
                yield resolve_table(source, target=self.target)

    def _select_names(self, tasks: set[Task]) -> list[str]:
        """Return the names of the measures that are selected for at least one of `tasks`."""
        if not tasks:
            raise InputError("X is empty: it must contain at least one table.")
        applicable_names = {
            measure.name
            for task in tasks
            for measure in select_measures(self.measures, task, self.summaries)
        }
        return [
            measure.name
            for measure in select_measures(self.measures, None, self.summaries)
            if measure.name in applicable_names
        ]

    def _measure_table(self, table: Table, measures: str | Sequence[str]) -> pd.Series:
        return profile(
            table,
            measures=measures,
            summaries=self.summaries,
            distance=self.distance,
            max_rows=self.max_rows,
            seed=self.seed,
            n_jobs=self.n_jobs,
        ).values

    def _build_frame(self, rows: list[pd.Series]) -> pd.DataFrame:
        return pd.DataFrame([row.reindex(self.names_) for row in rows], columns=self.names_)
