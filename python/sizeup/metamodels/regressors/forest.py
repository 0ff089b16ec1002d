"""Extra trees as plain arrays: stored without pickle, and queried without scikit-learn."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sizeup.utils.arrays import FloatArray, IntArray

_FOLD_COUNT = 10
"""The families are split into this many folds, and each tree is fitted without one of them."""
_TREES_PER_FOLD = 40


class RankTransform:
    """Maps values to twice their mid-ranks among the training values, which bounds outliers."""

    def __init__(self, training_values: FloatArray) -> None:
        self._sorted_columns = np.sort(training_values.T.round(9))

    def transform(self, values: FloatArray) -> IntArray:
        ranks = [
            sorted_column.searchsorted(column) + sorted_column.searchsorted(column, "right")
            for sorted_column, column in zip(self._sorted_columns, values.T.round(9), strict=True)
        ]
        return np.column_stack(ranks)


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees over integer inputs, with a row of nodes for each tree. A leaf is its own child.

    It predicts by weighting the training tables that share a leaf with a new one (Meinshausen
    2006), so the same weights identify the most similar tables.
    """

    column_indices: NDArray[np.int32]
    thresholds: NDArray[np.int32]
    child_offsets: NDArray[np.int32]
    """Each child's node index minus its parent's, which compresses well."""
    training_leaves: NDArray[np.int32]
    """The leaf of each training table in each tree; -1 in a tree that was fitted without it."""

    @classmethod
    def fit(
        cls,
        inputs: IntArray,
        targets: FloatArray,
        weights: FloatArray,
        families: IntArray,
        seed: int,
        *,
        max_features: float,
        min_samples_leaf: int = 1,
    ) -> tuple[Forest, FloatArray]:
        """Return the forest, and each table's similarity weights in the trees without its family.

        `max_features` and `min_samples_leaf` are as for scikit-learn's extra trees.
        """
        from sklearn import config_context
        from sklearn.tree import ExtraTreeRegressor

        rng = np.random.RandomState(seed)
        values = inputs.astype(np.float32)
        family_folds = rng.permutation(families.max() + 1) % _FOLD_COUNT
        table_folds = family_folds[families]
        tree_folds = np.arange(_FOLD_COUNT * _TREES_PER_FOLD) % (table_folds.max() + 1)
        is_held_out = table_folds[:, None] == tree_folds
        trees = []
        with config_context(skip_parameter_validation=True):
            for holdout_mask in is_held_out.T:
                regressor = ExtraTreeRegressor(
                    max_features=max_features, min_samples_leaf=min_samples_leaf, random_state=rng
                )
                regressor.fit(values, targets, weights * ~holdout_mask, check_input=False)
                trees.append(regressor.tree_)

        shape = (len(trees), max(tree.node_count for tree in trees))
        column_indices = np.zeros(shape, np.int32)
        thresholds = np.zeros(shape, np.int32)
        child_offsets = np.zeros((*shape, 2), np.int32)
        for index, tree in enumerate(trees):
            nodes = np.arange(tree.node_count)
            column_indices[index, nodes] = tree.feature.clip(min=0)
            thresholds[index, nodes] = np.floor(tree.threshold)
            children = np.column_stack([tree.children_left, tree.children_right])
            child_offsets[index, nodes] = np.where(children < 0, 0, children - nodes[:, None])
        leaves = np.column_stack([tree.apply(values) for tree in trees]).astype(np.int32)
        forest = cls(column_indices, thresholds, child_offsets, np.where(is_held_out, -1, leaves))
        holdout_leaves = np.where(is_held_out, leaves, -2)  # -2 matches no training leaf.
        return forest, forest.compute_similarity_weights(holdout_leaves, weights)

    def find_leaves(self, inputs: IntArray) -> NDArray[np.int32]:
        """Return the leaf of each table in each tree."""
        tables = np.arange(len(inputs))[:, None]
        trees = np.arange(len(self.column_indices))
        nodes = np.zeros((len(inputs), len(trees)), np.int32)
        while True:
            values = inputs[tables, self.column_indices[trees, nodes]]
            is_right = values > self.thresholds[trees, nodes]
            offsets = self.child_offsets[trees, nodes, is_right.astype(int)]
            if not offsets.any():
                return nodes
            nodes += offsets

    def compute_similarity_weights(
        self, leaves: NDArray[np.int32], weights: FloatArray
    ) -> FloatArray:
        """Return, for each row of `leaves`, the training tables' weights in its prediction."""
        return np.array([self._compute_row_weights(row, weights) for row in leaves])

    def _compute_row_weights(self, leaves: NDArray[np.int32], weights: FloatArray) -> FloatArray:
        tables, trees = np.divmod(np.flatnonzero(self.training_leaves == leaves), len(leaves))
        leaf_weights = np.bincount(trees, weights[tables])
        fractions = weights[tables] / leaf_weights[trees]
        return np.bincount(tables, fractions, len(weights)) / fractions.sum()
