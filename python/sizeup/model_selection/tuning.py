"""Hyperparameter tuning by cross-validation within the training rows."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone, is_classifier
from sklearn.model_selection import BaseCrossValidator, GridSearchCV, ParameterGrid
from sklearn.svm import SVC
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from sizeup.model_selection.folds import assign_stratified_folds, iter_splits
from sizeup.utils.arrays import FloatArray, IntArray

type HyperparameterGrid = Mapping[str, Sequence[object]]

_INNER_FOLD_COUNT = 3


class InnerFolds(BaseCrossValidator):
    """Three shuffled folds. Each training set has every class, however few rows a class has."""

    def __init__(self, stratify: bool, seed: int = 0) -> None:
        self.stratify = stratify
        self.seed = seed

    def split(
        self, X: ArrayLike | None, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Iterator[tuple[IntArray, IntArray]]:
        targets = np.asarray(y)
        order = np.random.default_rng(self.seed).permutation(len(targets))
        if self.stratify:
            strata = np.unique(targets, return_inverse=True)[1].ravel()
        else:
            strata = np.zeros(len(targets), int)
        shuffled_folds = assign_stratified_folds(strata[order], _INNER_FOLD_COUNT)
        folds = shuffled_folds[np.argsort(order)]
        if folds.max() < 0:  # No row can be held out.
            return iter([(order, order)])
        return iter_splits(folds)

    def get_n_splits(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> int:
        return len(list(self.split(X, y)))


def _score_negative_brier(model: BaseEstimator, X: FloatArray, y: ArrayLike) -> float:
    # scikit-learn's Brier scorer raises an error if a test fold lacks a class.
    one_hot_targets = np.asarray(y)[:, None] == model.classes_
    squared_errors = (model.predict_proba(X) - one_hot_targets) ** 2
    return -float(squared_errors.sum(axis=1).mean())


class TunedSearch(GridSearchCV):
    """A grid search whose `score` is its model's, accuracy or R², and not the tuning metric."""

    def score(self, X: ArrayLike, y: ArrayLike | None = None, **params: object) -> float:
        check_is_fitted(self)
        return self.best_estimator_.score(X, y, **params)


def build_grid_search(model: BaseEstimator, grid: HyperparameterGrid, seed: int) -> TunedSearch:
    """Wrap `model` in a search for the lowest squared error, or Brier score, on inner folds."""
    is_classification = is_classifier(model)
    scoring = _score_negative_brier if is_classification else "neg_mean_squared_error"
    return TunedSearch(model, dict(grid), scoring=scoring, cv=InnerFolds(is_classification, seed))


class _ValidationResult(NamedTuple):
    """The held-out performance of one grid point. The lowest tuple is the best."""

    error_count: int
    log_loss: float
    temperature: float


class TunedSVC(ClassifierMixin, BaseEstimator):
    """A support vector classifier with probabilities, tuned on inner folds.

    The held-out decision values that select the hyperparameters also fit a softmax temperature
    (Guo et al. 2017), so probabilities need no further fits and always agree with `predict`.

    Parameters
    ----------
    grid : dict, default=None
        Candidate values of the parameters of `sklearn.svm.SVC`.
    seed : int, default=0
        Seed for shuffling the inner folds.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The class labels.
    svc_ : SVC
        The best candidate, refitted on all rows.
    temperature_ : float
        The divisor of the decision values before the softmax.
    """

    def __init__(self, grid: HyperparameterGrid | None = None, seed: int = 0) -> None:
        self.grid = grid
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        values, targets = validate_data(self, X, y)
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        splits = list(InnerFolds(stratify=True, seed=self.seed).split(values, labels))
        candidates = [SVC(**parameters) for parameters in ParameterGrid(dict(self.grid or {}))]
        results = [_validate_candidate(svc, values, labels, splits) for svc in candidates]
        best_index = min(range(len(candidates)), key=results.__getitem__)
        self.svc_ = candidates[best_index].fit(values, labels)
        self.temperature_ = results[best_index].temperature
        return self

    def decision_function(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        return self.svc_.decision_function(validate_data(self, X, reset=False))

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        check_is_fitted(self)
        scores = _compute_class_scores(self.svc_, validate_data(self, X, reset=False))
        return softmax(scores / self.temperature_, axis=1)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]


def _validate_candidate(
    svc: SVC, X: FloatArray, labels: IntArray, splits: list[tuple[IntArray, IntArray]]
) -> _ValidationResult:
    fold_scores = []
    for train, test in splits:
        fitted_svc = clone(svc).fit(X[train], labels[train])
        fold_scores.append(_compute_class_scores(fitted_svc, X[test]))
    scores = np.concatenate(fold_scores)
    y_true = np.concatenate([labels[test] for _, test in splits])
    error_count = int(np.count_nonzero(scores.argmax(axis=1) != y_true))
    log_loss, temperature = _fit_temperature(scores, y_true)
    return _ValidationResult(error_count, log_loss, temperature)


def _compute_class_scores(svc: SVC, X: FloatArray) -> FloatArray:
    """Compute decision values with one column for each class, also for two classes."""
    scores = svc.decision_function(X)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else np.asarray(scores)


def _fit_temperature(scores: FloatArray, y_true: IntArray) -> tuple[float, float]:
    """Return the minimum log loss and its temperature, above 0 by label smoothing (Platt 1999)."""
    row_count, class_count = scores.shape
    targets = (np.eye(class_count)[y_true] * row_count + 1) / (row_count + class_count)

    def compute_log_loss(log_temperature: float) -> float:
        log_probabilities = log_softmax(scores / np.exp(log_temperature), axis=1)
        return -float((targets * log_probabilities).sum())

    optimum = minimize_scalar(compute_log_loss, bounds=(-5, 5), method="bounded")
    return float(optimum.fun), float(np.exp(optimum.x))
