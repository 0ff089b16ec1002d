"""K*, an instance-based learner with a separate scale for each query and column."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, is_classifier

from sizeup import _core
from sizeup.learners.base import Learner
from sizeup.utils.arrays import FloatArray
from sizeup.utils.formatting import format_count
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_number


class _BaseKStar(Learner):
    def __init__(
        self, *, blend: float = 0.2, least_rate: float = 0.005, n_jobs: int | None = None
    ) -> None:
        self.blend = blend
        self.least_rate = least_rate
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Store the training rows."""
        check_number("blend", self.blend, 0, 1)
        check_number("least_rate", self.least_rate, 0)
        data = self._prepare_training_data(X, y)
        self.columns_ = np.ascontiguousarray(data.X.T)
        self.scale_factors_ = data.scale_factors
        self.y_scale_factor_ = data.y_scale_factor
        if is_classifier(self):
            class_indices = np.arange(len(self.classes_))
            self.outputs_ = (data.y == class_indices[:, None]).astype(float)
        else:
            self.outputs_ = data.y[None]
        return self

    def _compute_weighted_means(self, X: ArrayLike) -> FloatArray:
        X = self._validate_rows(X)
        with np.errstate(over="ignore"):
            # Beyond the training range, a larger distance does not change the relative weights.
            queries = (X / self.scale_factors_).clip(-2, 2)
            min_rates = (self.least_rate * self.scale_factors_).clip(max=1e100)
        thread_count = resolve_thread_count(self.n_jobs)
        return _core.predict_kstar(
            self.columns_, self.outputs_, queries, self.blend, min_rates, thread_count
        )

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        return [f"K* over {format_count(self.columns_.shape[1], 'row')}, blend {self.blend:.0%}"]


class KStarRegressor(RegressorMixin, _BaseKStar):
    """The mean of all training targets, weighted by closeness (Cleary and Trigg 1995).

    In each column, a row's weight is exp(-2 × rate × distance), and the weights are multiplied.

    Parameters
    ----------
    blend : float, default=0.2
        Each rate is chosen so that this fraction of the rows is effective: 0 uses only the nearest
        row, and 1 weights all rows equally.
    least_rate : float, default=0.005
        Weka's lower bound on the rate, which affects columns that range over thousands. With 0,
        the result does not depend on units.
    n_jobs : int, default=None
        The number of threads; by default `OMP_NUM_THREADS` or every core.
    """

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the weighted mean for each row."""
        return self._compute_weighted_means(X)[:, 0] * self.y_scale_factor_


class KStarClassifier(ClassifierMixin, _BaseKStar):
    """The classifier of `KStarRegressor`, which documents the parameters."""

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Predict each class's fraction of the total weight."""
        return self._compute_weighted_means(X).clip(max=1)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        """Predict the class with the largest weight."""
        class_indices = self._compute_weighted_means(X).argmax(axis=1)
        return self.classes_[class_indices]
