"""Prediction of each algorithm's fit time on a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sizeup.metamodels.features import SIZE_MEASURES
from sizeup.metamodels.regressors.ridge import Ridge
from sizeup.metamodels.training_data import MetaTrainingData
from sizeup.model_selection.folds import DEFAULT_FOLD_COUNT
from sizeup.portfolio.registry import Algorithm, get_portfolio
from sizeup.utils.arrays import FloatArray

_KNOT_ROW_COUNTS = [500, 5000]
"""Fixed overheads dominate on small tables, so the slope in the row count changes at these."""


@dataclass(frozen=True, eq=False)
class RuntimeModel:
    """Regresses log seconds on the log shape of a table."""

    ridge: Ridge
    growth_exponents: FloatArray
    """Each algorithm's declared exponent of the row count, used beyond the training range."""
    training_fraction: float
    """The fraction of a table's rows in the fits that were timed."""

    @classmethod
    def fit(cls, training_data: MetaTrainingData, measures: pd.DataFrame) -> RuntimeModel:
        fit_seconds = training_data.fit_seconds
        log_seconds = np.log(fit_seconds.to_numpy() + 1e-4)
        ridge = Ridge.fit(_build_inputs(measures), log_seconds, training_data.weights, penalty=1.0)
        portfolio = get_portfolio(training_data.task)
        # A user's algorithm gets the default of `Algorithm`.
        exponents = [portfolio.get(name, Algorithm).time_exponent for name in fit_seconds.columns]
        is_clustering = training_data.task == "clustering"
        training_fraction = 1.0 if is_clustering else 1 - 1 / DEFAULT_FOLD_COUNT
        return cls(ridge, np.array(exponents), training_fraction)

    def predict_seconds(self, measures: pd.DataFrame, row_count: int) -> FloatArray:
        """Return the times of one fit to `row_count` rows, on one core of the benchmark machine."""
        table_row_count = row_count / self.training_fraction
        inputs = _build_inputs(measures.assign(**{"general.n_rows": table_row_count}))
        row_excess, column_excess = (inputs - self.ridge.input_max).clip(min=0)[0, :2]
        log_seconds = self.ridge.predict(inputs)[0]
        return np.exp(log_seconds + self.growth_exponents * row_excess + column_excess)


def _build_inputs(measures: pd.DataFrame) -> FloatArray:
    counts = measures.reindex(columns=[*SIZE_MEASURES, "general.n_classes"], fill_value=1.0)
    log_counts = np.log(counts.to_numpy(dtype=float))
    hinge_terms = (log_counts[:, :1] - np.log(_KNOT_ROW_COUNTS)).clip(min=0)
    return np.column_stack([log_counts, hinge_terms, measures["general.categorical_fraction"]])
