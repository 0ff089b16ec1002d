"""Multiway decision trees (Quinlan 1986, 1993), as a classifier and as rules."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from sizeup import _core
from sizeup.data.frames import align_rows
from sizeup.data.table import Table
from sizeup.learners.base import format_label
from sizeup.learners.raw_input import RawInputEstimator
from sizeup.rendering import plots
from sizeup.rules.formatting import find_short_threshold
from sizeup.rules.multiway_tree import MISSING_NUMBER, Condition, MultiwayTree, encode_for_tree
from sizeup.rules.rule import ContingencyTable, Rule, Rules
from sizeup.utils.argument_types import FrameLike, PathLike, VectorLike
from sizeup.utils.arrays import FloatArray, IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_number

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CRITERIA = ("gain_ratio", "gain", "gini")


class RuleTreeClassifier(ClassifierMixin, RawInputEstimator):
    """A decision tree with a branch for each level of a category, and two for a numeric threshold.

    It takes raw rows. A missing value is a level of its own, or in a numeric column follows the
    highest values. A level that a node did not see in training gets that node's prediction.
    `print` shows the tree.

    Parameters
    ----------
    criterion : {"gain_ratio", "gain", "gini"}, default="gain_ratio"
        The gain ratio of C4.5, the information gain of ID3, or the Gini index.
    max_depth : int, default=None
        The maximum number of tests on a path.
    min_samples_leaf : int, default=2
        A split requires two branches with at least this many rows.
    confidence : float or None, default=0.25
        The confidence level of C4.5's pruning. A lower value prunes more, and None disables it.
    n_jobs : int, default=None
        The number of threads for sorting. If None, `OMP_NUM_THREADS` or the number of cores.

    Attributes
    ----------
    classes_ : ndarray
        The class labels.
    tree_ : MultiwayTree
        The nodes, as arrays.
    """

    def __init__(
        self,
        criterion: str = "gain_ratio",
        *,
        max_depth: int | None = None,
        min_samples_leaf: int = 2,
        confidence: float | None = 0.25,
        n_jobs: int | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.confidence = confidence
        self.n_jobs = n_jobs

    @entry_point
    def fit(self, X: FrameLike, y: VectorLike) -> Self:
        """Grow and prune the tree.

        Parameters
        ----------
        X : frame or array-like of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)

        Returns
        -------
        self : RuleTreeClassifier
        """
        table, labels = self._read_training_table(X, y)
        outcomes = [f"{table.target} = {label}" for label in self.classes_]
        return self.fit_table(table, labels, outcomes)

    def fit_table(self, table: Table, labels: IntArray, outcomes: list[str]) -> Self:
        """Fit to a `Table`. `labels` are indices into `outcomes`, the texts of the conclusions."""
        if self.criterion not in _CRITERIA:
            raise build_unknown_name_error("criterion", self.criterion, _CRITERIA)
        check_count("min_samples_leaf", self.min_samples_leaf, 1)
        max_depth = table.n_rows if self.max_depth is None else self.max_depth
        check_count("max_depth", max_depth, 1)
        self.schema_ = table.schema
        self.outcomes_ = outcomes
        self.has_missing_ = np.asarray(np.isnan(table.values).any(axis=0))
        categorical = table.schema.categorical
        encoded_rows = encode_for_tree(table.values, categorical)
        node_arrays, class_counts = _core.fit_multiway_tree(
            encoded_rows,
            categorical.tolist(),
            labels.astype(np.int64),
            self.criterion,
            (self.min_samples_leaf, max_depth),
            resolve_thread_count(self.n_jobs),
        )
        tree = MultiwayTree(*node_arrays, class_counts.astype(np.int64), categorical)
        if self.confidence is not None:
            check_number("confidence", self.confidence, 1e-9, 0.5)
            tree = tree.prune_subtrees(self.confidence)
        self.tree_ = replace(tree, thresholds=_shorten_thresholds(tree, encoded_rows))
        return self

    def predict_proba(self, X: FrameLike) -> FloatArray:
        """Return the class proportions in the leaf of each row of `X`."""
        encoded_rows = self._encode_rows(X)
        counts = self.tree_.class_counts[self.tree_.find_terminal_nodes(encoded_rows)]
        return counts / counts.sum(axis=1, keepdims=True)

    def predict(self, X: FrameLike) -> np.ndarray:
        """Return the majority class in the leaf of each row of `X`."""
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]

    def rules(self, X: FrameLike, y: ArrayLike, about: object = None) -> Rules:
        """Build a rule for each leaf.

        Parameters
        ----------
        X, y : array-like
            The rows on which the accuracy and the coverage are counted.
        about : class label, default=None
            The class that every rule concludes. If None, the majority class of its leaf.

        Returns
        -------
        rules : Rules
        """
        if isinstance(X, pd.DataFrame):
            y = align_rows(y, X.index, "y")
        encoded_rows = self._encode_rows(X)
        row_count = len(encoded_rows)
        labels = pd.Index(self.classes_).get_indexer(pd.Index(np.ravel(y)))
        if len(labels) != row_count:
            raise InputError(f"X has {row_count:,} rows, but y has {len(labels):,} labels.")
        if about is not None and about not in self.classes_:
            raise build_unknown_name_error("class", about, map(str, self.classes_))
        index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(row_count)
        class_index = None if about is None else self.classes_.tolist().index(about)
        return self.extract_rules(encoded_rows, labels, index, class_index)

    def extract_rules(
        self,
        encoded_rows: FloatArray,
        labels: IntArray,
        index: pd.Index,
        class_index: int | None = None,
        include_inner_nodes: bool = False,
    ) -> Rules:
        """Do as `rules` does, given the output of `encode_for_tree` and class indices."""
        tree = self.tree_
        terminal_nodes = tree.find_terminal_nodes(encoded_rows)
        counts = self._count_labels(terminal_nodes, labels)
        rules = []
        for node, _ in tree.iter_nodes():
            if not (include_inner_nodes or tree.is_leaf(node)):
                continue
            label = int(tree.class_counts[node].argmax()) if class_index is None else class_index
            conditions = tuple(map(self._format_condition, tree.build_path(node)))
            cells = ContingencyTable.from_totals(
                counts[node, label], counts[node].sum(), counts[0, label], len(labels)
            )
            find_rows = partial(
                _find_supporting_rows, index, tree, terminal_nodes, labels, node, label
            )
            rules.append(Rule(conditions, (self.outcomes_[label],), cells, find_rows))
        return Rules(rules, "Rules of a tree", tree=self)

    def plot(self, path: PathLike | None = None) -> Figure:
        """Draw the tree.

        Parameters
        ----------
        path : str or path-like, default=None
            The file to save the figure to. Its suffix sets the format.

        Returns
        -------
        figure : matplotlib.figure.Figure
        """
        return plots.draw_and_save(lambda: plots.plot_tree(list(self._iter_node_texts())), path)

    def __str__(self) -> str:
        if not hasattr(self, "tree_"):
            return repr(self)
        lines = (
            "|   " * (depth - 1) + ": ".join(filter(None, texts))
            for depth, *texts in self._iter_node_texts()
        )
        return "\n".join(filter(None, lines))

    def _encode_rows(self, X: FrameLike) -> FloatArray:
        rows = self._validate_rows(X, "tree_")
        return encode_for_tree(self.schema_.apply(rows), self.schema_.categorical)

    def _count_labels(self, terminal_nodes: IntArray, labels: IntArray) -> IntArray:
        """Count the rows that reach each node, by label. The last column is for unseen labels."""
        parents = self.tree_.parents
        column_count = len(self.outcomes_) + 1
        cell_indices = terminal_nodes * column_count + labels % column_count
        flat_counts = np.bincount(cell_indices, minlength=len(parents) * column_count)
        counts = flat_counts.reshape(-1, column_count)
        for node in reversed(range(1, len(counts))):
            counts[parents[node]] += counts[node]
        return counts

    def _format_condition(self, condition: Condition) -> str:
        return condition.to_text(self.schema_.features, self.has_missing_)

    def _iter_node_texts(self) -> Iterator[tuple[int, str, str]]:
        """Yield each node's depth, the condition that leads to it, and a leaf's prediction."""
        check_is_fitted(self, "tree_")
        tree = self.tree_
        for node, depth in tree.iter_nodes():
            condition = self._format_condition(tree.build_condition(node)) if node else ""
            prediction = ""
            if tree.is_leaf(node):
                counts = tree.class_counts[node]
                outcome = self.outcomes_[counts.argmax()]
                prediction = format_label(f"{outcome} ({counts.max():,} of {counts.sum():,})")
            yield depth, format_label(condition), prediction


def _find_supporting_rows(
    index: pd.Index,
    tree: MultiwayTree,
    terminal_nodes: IntArray,
    labels: IntArray,
    node: int,
    label: int,
) -> pd.Index:
    subtree_nodes = [descendant for descendant, _ in tree.iter_nodes(node)]
    return index[np.isin(terminal_nodes, subtree_nodes) & (labels == label)]


def _shorten_thresholds(tree: MultiwayTree, encoded_rows: FloatArray) -> FloatArray:
    """Find equivalent thresholds on the training rows that are short enough to print exactly."""
    thresholds = tree.thresholds.copy()
    is_numeric_split = (tree.column_indices >= 0) & ~tree.categorical[tree.column_indices]
    for column_index in np.unique(tree.column_indices[is_numeric_split]):
        sorted_values = np.sort(encoded_rows[:, column_index])
        nodes = np.flatnonzero(tree.column_indices == column_index)
        ranks = sorted_values.searchsorted(thresholds[nodes], "right")
        lower_values = sorted_values[ranks - 1].tolist()
        upper_values = sorted_values[ranks].tolist()
        for node, lower, upper in zip(nodes, lower_values, upper_values, strict=True):
            is_missing_split = upper == MISSING_NUMBER
            thresholds[node] = lower if is_missing_split else find_short_threshold(lower, upper)
    return thresholds
