"""scikit-learn's multi-layer perceptrons, for use where `max_iter` is the intended early stop."""

from typing import Self

from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor

from sizeup.utils.warning_filters import ignore_warnings


class _QuietFitMixin:
    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        with ignore_warnings(ConvergenceWarning):
            return super().fit(X, y, sample_weight)  # type: ignore[misc]


class QuietMLPClassifier(_QuietFitMixin, MLPClassifier):
    """`MLPClassifier`, without a `ConvergenceWarning` at `max_iter`."""


class QuietMLPRegressor(_QuietFitMixin, MLPRegressor):
    """`MLPRegressor`, without a `ConvergenceWarning` at `max_iter`."""
