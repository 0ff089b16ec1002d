"""The shared parts of sizeup's estimators: input validation, seeding, scaling and printing."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, RegressorMixin, clone, is_classifier
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sizeup.utils.argument_types import RandomStateLike
from sizeup.utils.arrays import FloatArray, IntArray, compute_scale_factors
from sizeup.utils.errors import InputError

_PIPELINE_HINT = (
    "For missing values and categories, use sizeup.learners.pipeline(table, estimator)."
)
_INPUT_ATTRIBUTES = {"n_features_in_", "feature_names_in_", "classes_"}
"""Validation sets these before fitting, so they do not show that `fit` succeeded."""


def resolve_random_state(random_state: RandomStateLike) -> np.random.RandomState:
    """Resolve `random_state` as scikit-learn does, except that None avoids the global generator."""
    if random_state is None:
        return np.random.RandomState()
    try:
        return check_random_state(random_state)
    except ValueError as error:
        raise InputError(f"random_state is invalid: {error}") from error


def clone_with_seed(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Return an unfitted copy, with `seed` in every nested `random_state` that is None."""
    model = clone(estimator)
    seeds = {
        name: seed
        for name, value in model.get_params().items()
        if name.endswith("random_state") and value is None
    }
    return model.set_params(**seeds)


def validate_arrays(estimator: BaseEstimator, X: object, *, reset: bool = True) -> FloatArray:
    """Validate `X` as scikit-learn does, and return it as float64 in C order."""
    if _is_valid_matrix(estimator, X, reset):
        return _accept_matrix(estimator, X)
    try:
        return validate_data(estimator, X, dtype=np.float64, order="C", reset=reset)
    except ValueError as error:
        raise InputError(_describe_validation_error(X, error)) from error


def validate_training_arrays(
    estimator: BaseEstimator, X: object, y: object, *, y_numeric: bool = False
) -> tuple[FloatArray, NDArray[np.generic]]:
    """Validate `X` as `validate_arrays` does, together with its targets `y`."""
    if _is_valid_matrix(estimator, X, reset=True) and _is_finite_float_array(y):
        targets = np.asarray(y)
        if targets.shape == np.asarray(X).shape[:1]:
            return _accept_matrix(estimator, X), targets
    try:
        return validate_data(estimator, X, y, dtype=np.float64, order="C", y_numeric=y_numeric)
    except ValueError as error:
        raise InputError(_describe_validation_error(X, error)) from error


def _is_valid_matrix(estimator: BaseEstimator, X: object, reset: bool) -> bool:
    """Return whether scikit-learn's checks can be skipped.

    On a small table they take longer than fitting a tree, and bagging repeats them ten times.
    """
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.size > 0
        and not hasattr(estimator, "feature_names_in_")
        and (reset or X.shape[1] == estimator.n_features_in_)
        and _is_finite_float_array(X)
    )


def _is_finite_float_array(array: object) -> bool:
    return (
        type(array) is np.ndarray and array.dtype == np.float64 and bool(np.isfinite(array).all())
    )


def _accept_matrix(estimator: BaseEstimator, X: object) -> FloatArray:
    matrix = np.ascontiguousarray(X)
    estimator.n_features_in_ = matrix.shape[1]
    return matrix


def _describe_validation_error(X: object, error: ValueError) -> str:
    """Return the message for invalid input, with a hint if `X` has missing values or text."""
    import pandas as pd

    try:
        values = np.asarray(X)
    except ValueError:  # The rows differ in length.
        return str(error)
    if values.ndim != 2:
        return str(error)
    if pd.isna(values).any():  # scikit-learn's message would recommend its own estimators.
        return f"Input X contains NaN. {_PIPELINE_HINT}"
    if _has_non_numeric_text(values):
        return f"{error} {_PIPELINE_HINT}"
    return str(error)


def _has_non_numeric_text(values: NDArray[np.generic]) -> bool:
    if values.dtype.kind not in "OSUT":
        return False
    try:
        values.astype(np.float64)
    except (TypeError, ValueError) as error:  # Objects other than text raise TypeError.
        return isinstance(error, ValueError)
    return False


class ScaledTrainingData:
    """Training data divided by powers of two, which is exact and keeps squares in range.

    Integer targets are class indices, and are not scaled.
    """

    def __init__(self, X: FloatArray, y: FloatArray | IntArray) -> None:
        self.scale_factors = compute_scale_factors(X)
        self.X = X / self.scale_factors
        self.y_scale_factor = 1.0
        self.y: NDArray[Any] = y
        if y.dtype.kind == "f":
            self.y_scale_factor = float(compute_scale_factors(np.asarray(y, np.float64)))
            self.y = y / self.y_scale_factor

    def unscale_equations(self, equations: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """Split rows of slopes and then an intercept into both, in the data's original units."""
        coefficients = np.asarray(equations) * self.y_scale_factor
        slopes = coefficients[..., :-1] / self.scale_factors
        return slopes, coefficients[..., -1]


class Learner(BaseEstimator):
    """An estimator that prints its model once it is fitted."""

    def describe(self) -> str:
        """Return the fitted model as text, with the column names that were passed to `fit`."""
        check_is_fitted(self)
        default_names = (f"x{index}" for index in range(self.n_features_in_))
        names = getattr(self, "feature_names_in_", default_names)
        return "\n".join(self._format_model([format_label(name) for name in names]))

    def __str__(self) -> str:
        return self.describe() if self.__sklearn_is_fitted__() else repr(self)

    def __sklearn_is_fitted__(self) -> bool:
        return any(name.endswith("_") and name not in _INPUT_ATTRIBUTES for name in vars(self))

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        """Return the lines of `describe`."""
        raise NotImplementedError

    def _prepare_training_data(self, X: ArrayLike, y: ArrayLike) -> ScaledTrainingData:
        """Validate and scale training data. Class labels become indices into `classes_`."""
        is_classification = is_classifier(self)
        matrix, targets = validate_training_arrays(self, X, y, y_numeric=not is_classification)
        if not is_classification:
            return ScaledTrainingData(matrix, targets.astype(np.float64))
        check_classification_targets(targets)
        self.classes_, class_indices = np.unique(targets, return_inverse=True)
        return ScaledTrainingData(matrix, class_indices.astype(np.int64))

    def _validate_rows(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return validate_arrays(self, X, reset=False)


class WeakRegressor(RegressorMixin, Learner):
    """A regressor that is too simple, by design, for the scores that `check_estimator` expects."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True
        return tags


def format_label(name: object) -> str:
    """Format a column name or class label, quoted only if it contains control characters."""
    text = str(name)
    return text if text.isprintable() else repr(text)
