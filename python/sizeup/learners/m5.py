"""Model trees, and the rules that are extracted from them."""

from collections.abc import Iterable, Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from sizeup import _core
from sizeup.learners.base import Learner, ScaledTrainingData
from sizeup.learners.model_structures import (
    Tree,
    evaluate_conjunction,
    format_conjunction,
    format_equation,
    unscale_conditions,
)
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.formatting import format_count
from sizeup.utils.validation import check_count, check_number


class _BaseM5(RegressorMixin, Learner):
    splits_columns = True
    coef_: FloatArray
    intercept_: FloatArray

    def __init__(self, *, min_samples_split: int = 4, smoothing: float = 15.0) -> None:
        self.min_samples_split = min_samples_split
        self.smoothing = smoothing

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow, prune and smooth the model."""
        check_count("min_samples_split", self.min_samples_split, 2)
        check_number("smoothing", self.smoothing, 0, 1e9)
        data = self._prepare_training_data(X, y)
        self.coef_, self.intercept_ = data.unscale_equations(self._fit_equations(data))
        return self

    def predict(self, X: ArrayLike) -> FloatArray:
        """Evaluate each row's equation."""
        X = self._validate_rows(X)
        indices = self._find_equation_indices(X)
        return np.einsum("ij,ij->i", X, self.coef_[indices]) + self.intercept_[indices]

    def _fit_equations(self, data: ScaledTrainingData) -> ArrayLike:
        """Fit the structure, and return a row of slopes and then an intercept for each equation."""
        raise NotImplementedError

    def _find_equation_indices(self, X: FloatArray) -> IntArray:
        raise NotImplementedError

    def _format_equation(self, index: int, row_count: int, feature_names: list[str]) -> str:
        equation = format_equation(self.coef_[index], self.intercept_[index], feature_names)
        return f"{equation}  ({format_count(row_count, 'row')})"


class M5PRegressor(_BaseM5):
    """A tree with a linear model in each leaf (Quinlan 1992; Wang and Witten 1997).

    It follows Weka's M5P, and its result does not depend on the units of any column.

    Parameters
    ----------
    min_samples_split : int, default=4
        A node with fewer rows is not split.
    smoothing : float, default=15.0
        The weight, in rows, of a parent's model when it is averaged with its child's.

    Attributes
    ----------
    tree_ : sizeup.learners.model_structures.Tree
        The nodes.
    n_leaves_ : int
        The number of leaves.
    coef_, intercept_ : ndarray
        Each leaf's equation, with smoothing applied.
    """

    def _fit_equations(self, data: ScaledTrainingData) -> FloatArray:
        node_arrays, equations = _core.fit_model_tree(
            data.X, data.y, self.min_samples_split, self.smoothing
        )
        self.tree_ = Tree(*node_arrays).unscale_thresholds(data.scale_factors)
        self.n_leaves_ = len(equations)
        return equations

    def _find_equation_indices(self, X: FloatArray) -> IntArray:
        return self.tree_.find_leaves(X)

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        row_counts = self.tree_.row_counts[self.tree_.is_leaf]
        return self.tree_.format_lines(
            feature_names, lambda leaf: self._format_equation(leaf, row_counts[leaf], feature_names)
        )


class M5RulesRegressor(_BaseM5):
    """A list of rules with linear models, each the largest leaf of a tree (Holmes et al. 1999).

    A row is predicted by the first rule that it satisfies. Each rule requires one tree, so the fit
    time is about quadratic in the row count.

    Parameters
    ----------
    min_samples_split, smoothing
        See `M5PRegressor`.

    Attributes
    ----------
    rules_ : list of list of Condition
        Each rule's conditions. The last rule has none.
    n_rules_ : int
        The number of rules.
    coverage_ : ndarray of int
        The number of training rows that each rule predicts.
    coef_, intercept_ : ndarray
        Each rule's equation.
    """

    def _fit_equations(self, data: ScaledTrainingData) -> ArrayLike:
        rules = _core.fit_model_rules(data.X, data.y, self.min_samples_split, self.smoothing)
        conjunctions, equations, row_counts = zip(*rules, strict=True)
        self.rules_ = [
            unscale_conditions(conditions, data.scale_factors) for conditions in conjunctions
        ]
        self.n_rules_ = len(rules)
        self.coverage_ = np.array(row_counts)
        return equations

    def _find_equation_indices(self, X: FloatArray) -> IntArray:
        rule_indices = np.empty(len(X), np.int64)
        for index in reversed(range(len(self.rules_))):  # Earlier rules overwrite later ones.
            rule_indices[evaluate_conjunction(self.rules_[index], X)] = index
        return rule_indices

    def _format_model(self, feature_names: list[str]) -> Iterator[str]:
        for index, conditions in enumerate(self.rules_):
            if conditions:
                yield f"if {format_conjunction(conditions, feature_names)}:"
            else:
                yield "otherwise:" if index else "always:"
            yield f"    {self._format_equation(index, int(self.coverage_[index]), feature_names)}"
