"""A regressor that consists of one conjunctive rule."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from sizeup import _core
from sizeup.learners.base import WeakRegressor
from sizeup.learners.holdout import HoldoutPrunedLearner
from sizeup.learners.model_structures import (
    Condition,
    evaluate_conjunction,
    format_coefficient,
    format_conjunction,
    unscale_conditions,
)
from sizeup.utils.arrays import BoolArray, FloatArray


class ConjunctiveRuleRegressor(WeakRegressor, HoldoutPrunedLearner):
    """One conjunction, with a mean for the rows that satisfy it and a mean for the others.

    Conditions are added greedily, and removed from the end while the last one does not lower the
    error on a holdout set.

    Parameters
    ----------
    min_samples_leaf, n_folds, random_state
        See `REPTreeRegressor`.

    Attributes
    ----------
    conditions_ : list of Condition
        The conditions. The list may be empty.
    means_ : ndarray of shape (2,)
        The prediction for rows that do not satisfy the rule, and for those that do.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the rule and prune it."""
        data, holdout_mask = self._split_training_data(X, y)
        train_mask = ~holdout_mask
        y_train = data.y[train_mask]
        conditions = _core.fit_conjunction(data.X[train_mask], y_train, self.min_samples_leaf)

        def compute_holdout_error(means: FloatArray, is_covered: BoolArray) -> float:
            residuals = means[is_covered.astype(int)] - data.y
            return (residuals[holdout_mask] ** 2).sum()

        # Element i of each list describes the rule of the first i conditions.
        is_covered = np.ones(len(data.y), bool)
        prefix_means = [np.full(2, y_train.mean())]
        errors = [compute_holdout_error(prefix_means[0], is_covered)]
        for condition in map(Condition._make, conditions):
            is_covered &= condition.evaluate_rows(data.X)
            uncovered_mean = data.y[train_mask & ~is_covered].mean()
            covered_mean = data.y[train_mask & is_covered].mean()
            prefix_means.append(np.array([uncovered_mean, covered_mean]))
            errors.append(compute_holdout_error(prefix_means[-1], is_covered))

        length = len(conditions)
        while length and holdout_mask.any() and errors[length] >= errors[length - 1] * (1 - 1e-9):
            length -= 1
        self.conditions_ = unscale_conditions(conditions[:length], data.scale_factors)
        self.means_ = prefix_means[length] * data.y_scale_factor
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict one of the two means for each row."""
        X = self._validate_rows(X)
        is_covered = evaluate_conjunction(self.conditions_, X)
        return self.means_[is_covered.astype(int)]

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        uncovered_mean, covered_mean = map(format_coefficient, self.means_)
        if not self.conditions_:
            return [f"always: y = {covered_mean}"]
        return [
            f"if {format_conjunction(self.conditions_, feature_names)}: y = {covered_mean}",
            f"otherwise: y = {uncovered_mean}",
        ]
