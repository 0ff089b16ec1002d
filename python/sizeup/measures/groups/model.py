"""The shape of an unpruned decision tree, which is grown until it fits every row."""

from functools import partial

import numpy as np

from sizeup import _core
from sizeup.data.target import SUPERVISED_TASKS
from sizeup.learners.model_structures import Tree
from sizeup.measures.engine.cache import MeasureRequest, request
from sizeup.measures.engine.citations import RIVOLLI
from sizeup.measures.engine.registry import CLASSIFICATION, Undefined, intermediate, measure
from sizeup.measures.engine.summaries import vector_measure
from sizeup.measures.intermediates.columns import normalise_columns, normalise_target
from sizeup.utils.arrays import FloatArray, IntArray

model_measure = partial(measure, tasks=SUPERVISED_TASKS, citation=RIVOLLI)
model_vector = partial(vector_measure, tasks=SUPERVISED_TASKS, citation=RIVOLLI)


@intermediate(normalise_columns, normalise_target, request)
def fit_full_tree(X: FloatArray, y: FloatArray | IntArray, request: MeasureRequest) -> Tree:
    return Tree(*_core.fit_full_tree(X, y, request.thread_count))


@intermediate(fit_full_tree)
def compute_node_depths(tree: Tree) -> IntArray:
    depths = np.zeros(len(tree.left_children), np.int64)
    nodes = np.zeros(1, np.int64)
    depth = 0
    while len(nodes):
        depths[nodes] = depth
        left_children = tree.left_children[nodes][~tree.is_leaf[nodes]]
        nodes = np.concatenate([left_children, left_children + 1])
        depth += 1
    return depths


@intermediate(fit_full_tree, compute_node_depths)
def select_leaf_depths(tree: Tree, depths: IntArray) -> IntArray:
    return depths[tree.is_leaf]


@model_measure("model.leaves", select_leaf_depths)
def count_leaves(leaf_depths: IntArray) -> float:
    """The number of leaves."""
    return len(leaf_depths)


@model_measure("model.nodes", select_leaf_depths)
def count_splits(leaf_depths: IntArray) -> float:
    """The number of splits."""
    return len(leaf_depths) - 1


@model_measure("model.nodes_per_attr", select_leaf_depths, normalise_columns)
def compute_splits_per_column(leaf_depths: IntArray, X: FloatArray) -> float:
    """Splits over columns."""
    return count_splits(leaf_depths) / X.shape[1]


@model_measure("model.nodes_per_inst", select_leaf_depths, normalise_columns)
def compute_splits_per_row(leaf_depths: IntArray, X: FloatArray) -> float:
    """Splits over rows."""
    return count_splits(leaf_depths) / len(X)


model_vector("model.tree_depth", compute_node_depths, meaning="Each node's depth.")(np.asarray)
model_vector("model.leaves_branch", select_leaf_depths, meaning="Each leaf's depth.")(np.asarray)


@model_vector("model.leaves_corrob", fit_full_tree)
def compute_leaf_corroboration(tree: Tree) -> FloatArray:
    """Each leaf's fraction of the rows."""
    return tree.row_counts[tree.is_leaf] / tree.row_counts[0]


@model_vector("model.tree_shape", select_leaf_depths)
def compute_tree_shape(leaf_depths: IntArray) -> FloatArray:
    """For each leaf, -p log p of the probability that a random walk ends there."""
    return leaf_depths * 0.5**leaf_depths


@model_vector("model.leaves_homo", select_leaf_depths)
def compute_leaf_homogeneity(leaf_depths: IntArray) -> FloatArray:
    """The number of leaves, over each leaf's tree_shape."""
    if len(leaf_depths) == 1:
        raise Undefined("the tree has no split")
    with np.errstate(divide="ignore", over="ignore"):
        return len(leaf_depths) / compute_tree_shape(leaf_depths)


@model_vector("model.tree_imbalance", select_leaf_depths)
def compute_tree_imbalance(leaf_depths: IntArray) -> FloatArray:
    """For each depth with leaves, p / 2^p of the probability that a random walk ends at it."""
    depths, leaf_counts = np.unique(leaf_depths, return_counts=True)
    probabilities = leaf_counts * 0.5**depths
    return probabilities * 0.5**probabilities


@model_vector(
    "model.leaves_per_class",
    fit_full_tree,
    normalise_columns,
    normalise_target,
    tasks=CLASSIFICATION,
)
def compute_leaves_per_class(tree: Tree, X: FloatArray, y: IntArray) -> FloatArray:
    """Each class's fraction of the leaves."""
    class_count = y.max() + 1
    # A code identifies a pair of a leaf and a class.
    codes, row_counts = np.unique(tree.find_leaves(X) * class_count + y, return_counts=True)
    most_frequent_first = codes[np.argsort(-row_counts, kind="stable")]
    _, first_index_of_leaf = np.unique(most_frequent_first // class_count, return_index=True)
    majority_classes = most_frequent_first[first_index_of_leaf] % class_count
    return np.bincount(majority_classes, minlength=class_count) / len(majority_classes)


@model_vector("model.nodes_per_level", fit_full_tree, compute_node_depths)
def count_splits_by_depth(tree: Tree, depths: IntArray) -> IntArray:
    """The number of splits at each depth."""
    return np.bincount(depths[~tree.is_leaf])


@model_vector("model.nodes_repeated", fit_full_tree)
def count_splits_by_column(tree: Tree) -> IntArray:
    """The number of splits on each column that is used."""
    _, split_counts = np.unique(tree.column_indices[~tree.is_leaf], return_counts=True)
    return split_counts


@model_vector("model.var_importance", fit_full_tree, normalise_columns)
def compute_column_importances(tree: Tree, X: FloatArray) -> FloatArray:
    """Each column's fraction of the decrease in impurity."""
    costs = tree.row_counts * tree.impurities
    split_mask = ~tree.is_leaf
    left_children = tree.left_children[split_mask]
    gains = costs[split_mask] - costs[left_children] - costs[left_children + 1]
    column_gains = np.bincount(tree.column_indices[split_mask], gains, X.shape[1])
    return column_gains / max(gains.sum(), 1e-12)
