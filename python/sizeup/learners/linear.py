"""Linear models that select their columns or their rows."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from sizeup import _core
from sizeup.learners.base import Learner, ScaledTrainingData, WeakRegressor, resolve_random_state
from sizeup.learners.model_structures import format_equation
from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.validation import check_count

_MAX_STANDARDISED_SLOPE = 1.5
"""A larger standardised slope is treated as a sign of collinearity, as in `_core`."""
_MAX_BATCH_SIZE = 100
_MAX_BATCH_RESIDUALS = 2**22
_MEDIAN_TO_STD = 1.4826
"""The ratio of the standard deviation to the median absolute deviation of a normal variable."""


class LinearModel(RegressorMixin, Learner):
    """A model of one linear equation, stored in `coef_` and `intercept_`."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the equation."""
        data = self._prepare_training_data(X, y)
        self.coef_, intercept = data.unscale_equations(self._fit_equation(data))
        self.intercept_ = float(intercept)
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Evaluate the equation for each row."""
        return self._validate_rows(X) @ self.coef_ + self.intercept_

    def _fit_equation(self, data: ScaledTrainingData) -> ArrayLike:
        """Return the slopes and then the intercept, for the scaled data."""
        raise NotImplementedError

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        return [format_equation(self.coef_, self.intercept_, feature_names)]


class StepwiseLinearRegressor(LinearModel):
    """Least squares with backward elimination: Weka's LinearRegression, and the model in M5.

    It removes the column with the largest standardised slope while that is above 1.5, and then the
    column with the smallest while Akaike's criterion decreases. If the first step leaves as many
    columns as rows, the criterion is undefined, and only the intercept remains.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The slopes, which are 0 for removed columns.
    intercept_ : float
        The intercept.
    """

    def _fit_equation(self, data: ScaledTrainingData) -> list[float]:
        return _core.fit_linear_model(data.X, data.y, True)


class LeastMedianSquaresRegressor(WeakRegressor, LinearModel):
    """Least squares without the outliers that a robust fit detects (Rousseeuw and Leroy 1987).

    Parameters
    ----------
    n_trials : int, default=2000
        The number of small random subsets of rows to fit. The fit with the least median squared
        residual over all rows determines which rows are outliers.
    subset_size : int, default=4
        The row count of each subset. Weka uses 4 for any number of columns; robustness to outliers
        in many columns requires one more than the column count.
    random_state : int or RandomState, default=None
        The seed of the subsets.

    Attributes
    ----------
    coef_, intercept_
        The final equation.
    inlier_mask_ : ndarray of bool
        The rows that the final equation was fitted to.
    """

    def __init__(
        self, *, n_trials: int = 2000, subset_size: int = 4, random_state: RandomStateLike = None
    ) -> None:
        self.n_trials = n_trials
        self.subset_size = subset_size
        self.random_state = random_state

    def _fit_equation(self, data: ScaledTrainingData) -> list[float]:
        check_count("n_trials", self.n_trials, 1)
        check_count("subset_size", self.subset_size, 2)
        X = data.X - data.X[0]
        y = data.y - data.y[0]
        row_count, column_count = X.shape
        rng = resolve_random_state(self.random_state)
        subsets = rng.randint(row_count, size=(self.n_trials, self.subset_size))
        median, residuals = _find_least_median_fit(X, y, subsets)
        degrees_of_freedom = max(row_count - column_count - 1, 1)
        small_sample_factor = 1 + 5 // degrees_of_freedom  # Weka also uses integer division.
        residual_scale = _MEDIAN_TO_STD * small_sample_factor * median
        self.inlier_mask_ = residuals <= 2.5 * residual_scale + 1e-7 * np.abs(y).max()
        return _core.fit_linear_model(data.X[self.inlier_mask_], data.y[self.inlier_mask_], False)


def _find_least_median_fit(
    X: FloatArray, y: FloatArray, subsets: IntArray
) -> tuple[float, FloatArray]:
    """Return the least median absolute residual of any subset's fit, and that fit's residuals."""
    row_count = len(X)
    median_index = row_count // 2
    augmented_columns = np.column_stack([X, np.ones(row_count), -y]).T
    best_median = np.inf
    best_residuals = np.zeros(row_count)
    batch_size = int(np.clip(_MAX_BATCH_RESIDUALS // row_count, 8, _MAX_BATCH_SIZE))
    for start in range(0, len(subsets), batch_size):
        batch = subsets[start : start + batch_size]
        residuals = _fit_subsets(X[batch], y[batch]) @ augmented_columns
        np.abs(residuals, out=residuals)
        # Only a fit with most of its residuals below the best median can improve on it.
        candidates = residuals[np.count_nonzero(residuals < best_median, axis=1) > median_index]
        if len(candidates):
            medians = np.partition(candidates, median_index, axis=1)[:, median_index]
            best_median = medians.min()
            best_residuals = candidates[medians.argmin()]
    return best_median, best_residuals


def _fit_subsets(X: FloatArray, y: FloatArray) -> FloatArray:
    """Return each subset's slopes, its intercept, and a 1 that multiplies the negated target.

    `X` has the axes subset, row and column. With fewer rows than columns, ridge regression is
    cheapest in its dual form.
    """
    x_means = X.mean(axis=1)
    y_means = y.mean(axis=1)
    X = X - x_means[:, None]
    y = (y - y_means[:, None])[..., None]
    norms = np.sqrt(np.einsum("trc,trc->tc", X, X))
    norms[norms < 1e-13] = np.inf
    X /= norms[:, None]
    max_slopes = _MAX_STANDARDISED_SLOPE * np.linalg.norm(y, axis=(1, 2))
    slopes = np.zeros(norms.shape)
    pending = np.arange(len(X))
    while len(pending):
        subsets = X[pending]
        gram = subsets @ subsets.mT + 1e-8 * np.eye(X.shape[1])
        slopes[pending] = (subsets.mT @ np.linalg.solve(gram, y[pending]))[..., 0]
        pending = pending[np.abs(slopes[pending]).max(axis=1) > max_slopes[pending]]
        collinear_columns = np.abs(slopes[pending]).argmax(axis=1)
        X[pending, :, collinear_columns] = 0
    slopes /= norms
    intercepts = y_means - (slopes * x_means).sum(axis=1)
    return np.column_stack([slopes, intercepts, np.ones(len(X))])
