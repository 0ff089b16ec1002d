"""Trees pruned by their error on a holdout set (Quinlan 1987), as Weka's REPTree."""

from collections.abc import Iterable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin

from sizeup import _core
from sizeup.learners.base import ScaledTrainingData, format_label
from sizeup.learners.holdout import HoldoutPrunedLearner
from sizeup.learners.model_structures import Tree, format_coefficient
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.formatting import format_count


class _BaseREPTree(HoldoutPrunedLearner):
    values_: FloatArray

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Grow the tree, prune it on a holdout set, and compute the leaf values from all rows."""
        data, holdout_mask = self._split_training_data(X, y)
        tree = Tree(*_core.fit_pruned_tree(data.X, data.y, holdout_mask, self.min_samples_leaf))
        leaves = tree.find_leaves(data.X)
        self.tree_ = tree.unscale_thresholds(data.scale_factors)
        self.n_nodes_ = len(tree.left_children)
        self.leaf_row_counts_ = np.bincount(leaves)
        self.values_ = self._compute_leaf_values(leaves, data)
        return self

    def _predict_leaf_values(self, X: ArrayLike) -> FloatArray:
        X = self._validate_rows(X)
        return self.values_[self.tree_.find_leaves(X)]

    def _format_model(self, feature_names: list[str]) -> Iterable[str]:
        return self.tree_.format_lines(feature_names, self._format_leaf)

    def _format_leaf(self, leaf: int) -> str:
        row_count = self.leaf_row_counts_[leaf]
        return f"{self._format_leaf_value(leaf)}  ({format_count(row_count, 'row')})"

    def _compute_leaf_values(self, leaves: IntArray, data: ScaledTrainingData) -> FloatArray:
        raise NotImplementedError

    def _format_leaf_value(self, leaf: int) -> str:
        raise NotImplementedError


class REPTreeRegressor(RegressorMixin, _BaseREPTree):
    """A regression tree, pruned by its error on a holdout set.

    Parameters
    ----------
    min_samples_leaf : int, default=2
        A node whose best split leaves fewer rows on either side is a leaf.
    n_folds : int, default=3
        The holdout set is one of this many folds.
    random_state : int or RandomState, default=None
        The seed of the holdout set.

    Attributes
    ----------
    tree_ : sizeup.learners.model_structures.Tree
        The nodes.
    n_nodes_ : int
        The number of nodes, including leaves.
    values_ : ndarray of shape (n_leaves,)
        Each leaf's mean target.
    leaf_row_counts_ : ndarray of shape (n_leaves,)
        Each leaf's number of training rows.
    """

    def predict(self, X: ArrayLike) -> FloatArray:
        """Predict the mean of each row's leaf."""
        return self._predict_leaf_values(X)

    def _compute_leaf_values(self, leaves: IntArray, data: ScaledTrainingData) -> FloatArray:
        return np.bincount(leaves, data.y) / self.leaf_row_counts_ * data.y_scale_factor

    def _format_leaf_value(self, leaf: int) -> str:
        return f"y = {format_coefficient(self.values_[leaf])}"


class REPTreeClassifier(ClassifierMixin, _BaseREPTree):
    """A classification tree that splits by entropy, pruned by its error on a holdout set.

    The parameters and attributes are those of `REPTreeRegressor`, except that `values_` holds each
    leaf's class proportions.
    """

    def predict_proba(self, X: ArrayLike) -> FloatArray:
        """Predict the class proportions of each row's leaf."""
        return self._predict_leaf_values(X)

    def predict(self, X: ArrayLike) -> NDArray[np.generic]:
        """Predict the most frequent class of each row's leaf."""
        class_indices = self._predict_leaf_values(X).argmax(axis=1)
        return self.classes_[class_indices]

    def _compute_leaf_values(self, leaves: IntArray, data: ScaledTrainingData) -> FloatArray:
        counts = np.zeros((len(self.leaf_row_counts_), len(self.classes_)))
        np.add.at(counts, (leaves, data.y), 1)
        return counts / self.leaf_row_counts_[:, None]

    def _format_leaf_value(self, leaf: int) -> str:
        proportions = self.values_[leaf]
        return f"{format_label(self.classes_[proportions.argmax()])}, {proportions.max():.0%}"
