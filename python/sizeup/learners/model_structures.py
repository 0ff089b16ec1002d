"""Conditions, equations and trees: their representation, evaluation and formatting."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from sizeup import _core
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray


class Condition(NamedTuple):
    """The test `X[:, column] > threshold`, or its negation if `above` is false."""

    column: int
    threshold: float
    above: bool

    def evaluate_rows(self, X: FloatArray) -> BoolArray:
        return (X[:, self.column] > self.threshold) == self.above

    def to_text(self, feature_names: Sequence[str]) -> str:
        operator = ">" if self.above else "<="
        return f"{feature_names[self.column]} {operator} {format_coefficient(self.threshold)}"


def unscale_conditions(
    conditions: Sequence[tuple[int, float, bool]], scale_factors: FloatArray
) -> list[Condition]:
    """Convert conditions on scaled columns to conditions in the columns' original units."""
    return [
        Condition(column, float(threshold * scale_factors[column]), above)
        for column, threshold, above in conditions
    ]


def evaluate_conjunction(conditions: Sequence[Condition], X: FloatArray) -> BoolArray:
    """Return whether each row satisfies every condition."""
    is_satisfied = np.ones(len(X), bool)
    for condition in conditions:
        is_satisfied &= condition.evaluate_rows(X)
    return is_satisfied


def format_conjunction(conditions: Sequence[Condition], feature_names: Sequence[str]) -> str:
    """Join conditions, with only the last and hence tightest bound on each side of a column."""
    tightest = {(condition.column, condition.above): condition for condition in conditions}
    return " and ".join(condition.to_text(feature_names) for condition in tightest.values())


def format_coefficient(value: float) -> str:
    significant_digits = 5 if abs(value) < 1e5 else 10
    return f"{value:.{significant_digits}g}"


def format_equation(slopes: FloatArray, intercept: float, feature_names: Sequence[str]) -> str:
    terms = [f"y = {format_coefficient(intercept)}"]
    for slope, name in zip(slopes, feature_names, strict=True):
        if slope:
            sign = "-" if slope < 0 else "+"
            variable = name if name.isidentifier() else f"[{name}]"
            terms.append(f"{sign} {format_coefficient(abs(slope))} * {variable}")
    return " ".join(terms)


@dataclass(frozen=True, eq=False)
class Tree:
    """A binary tree as arrays of nodes, each after its parent. `_core` fills them by position.

    A row goes to the node `left_children[node]` if its value in `column_indices[node]` is at most
    `thresholds[node]`, and otherwise to the node after that one. In a leaf, `left_children` is 0.
    """

    column_indices: IntArray
    thresholds: FloatArray
    left_children: IntArray
    row_counts: IntArray
    impurities: FloatArray

    @property
    def is_leaf(self) -> BoolArray:
        return self.left_children == 0

    @property
    def _leaf_indices(self) -> IntArray:
        """For each node that is a leaf, its index among the leaves."""
        return np.cumsum(self.is_leaf) - 1

    def unscale_thresholds(self, scale_factors: FloatArray) -> Tree:
        """Return the tree with thresholds in the columns' original units."""
        return replace(self, thresholds=self.thresholds * scale_factors[self.column_indices])

    def find_leaves(self, X: FloatArray) -> IntArray:
        """Return the index, among the leaves, of each row's leaf."""
        nodes = _core.find_leaves(X, self.column_indices, self.thresholds, self.left_children)
        return self._leaf_indices[nodes]

    def format_lines(
        self, feature_names: Sequence[str], format_leaf: Callable[[int], str]
    ) -> Iterator[str]:
        """Yield a line for each branch, indented by its depth."""
        leaf_indices = self._leaf_indices
        stack = [(0, 0, "always")]
        while stack:
            node, depth, condition_text = stack.pop()
            line = "|  " * (depth - 1) + condition_text
            left_child = int(self.left_children[node])
            if left_child == 0:
                yield f"{line}: {format_leaf(int(leaf_indices[node]))}"
                continue
            if depth:
                yield line
            for child, above in ((left_child + 1, True), (left_child, False)):
                condition = Condition(self.column_indices[node], self.thresholds[node], above)
                stack.append((child, depth + 1, condition.to_text(feature_names)))
