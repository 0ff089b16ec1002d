"""Models of the one column that fits best."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from sklearn.base import RegressorMixin

from sizeup.learners.base import Learner, ScaledTrainingData
from sizeup.learners.linear import LinearModel
from sizeup.learners.model_structures import format_coefficient
from sizeup.utils.arrays import FloatArray, standardise_columns


class SimpleLinearRegressor(LinearModel):
    """Least squares on the single column with the smallest squared error.

    Attributes
    ----------
    column_ : int
        The index of the column.
    coef_, intercept_
        The equation. The slopes of all other columns are 0.
    """

    def _fit_equation(self, data: ScaledTrainingData) -> FloatArray:
        correlations = standardise_columns(data.X).T @ standardise_columns(data.y)
        self.column_ = int(np.abs(correlations).round(12).argmax())
        x = data.X[:, self.column_]
        correlation = correlations[self.column_]
        slope = correlation * data.y.std() / x.std() if correlation else 0.0
        equation = np.zeros(len(correlations) + 1)
        equation[self.column_] = slope
        equation[-1] = data.y.mean() - slope * x.mean()
        return equation


class SimpleIsotonicRegressor(RegressorMixin, Learner):
    """The monotonic step function of one column with the smallest squared error.

    Attributes
    ----------
    column_ : int
        The index of the column.
    thresholds_ : ndarray of shape (n_steps - 1,)
        The boundaries between steps, halfway between training values.
    values_ : ndarray of shape (n_steps,)
        Each step's value.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit an increasing and a decreasing function of each column, and keep the best."""
        data = self._prepare_training_data(X, y)
        y_mean = data.y.mean()
        best_explained_sum = -1.0
        for column, values in enumerate(data.X.T):
            x, value_indices, counts = np.unique(values, return_inverse=True, return_counts=True)
            means = np.bincount(value_indices, data.y - y_mean) / counts
            for increasing in (True, False):
                steps = isotonic_regression(means, weights=counts, increasing=increasing)
                explained_sum = counts @ steps.x**2
                if explained_sum > best_explained_sum * (1 + 1e-9):
                    best_explained_sum = explained_sum
                    step_starts = steps.blocks[:-1]
                    midpoints = (x[step_starts[1:] - 1] + x[step_starts[1:]]) / 2
                    self.column_ = column
                    self.values_ = (steps.x[step_starts] + y_mean) * data.y_scale_factor
                    self.thresholds_ = midpoints * data.scale_factors[column]
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the value of each row's step."""
        X = self._validate_rows(X)
        return self.values_[np.searchsorted(self.thresholds_, X[:, self.column_], side="right")]

    def _format_model(self, feature_names: list[str]) -> Iterator[str]:
        name = feature_names[self.column_]
        conditions = [f"if {name} < {format_coefficient(bound)}" for bound in self.thresholds_]
        for condition, value in zip([*conditions, "otherwise"], self.values_, strict=True):
            yield f"{condition}: y = {format_coefficient(value)}"
