"""A multiway decision tree stored as arrays, with pruning, traversal and path extraction."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import betaincinv

from sizeup.data.schema import Column
from sizeup.rules.formatting import format_equality, format_range
from sizeup.utils.arrays import BoolArray, FloatArray, IntArray

MISSING_NUMBER = np.finfo(float).max
"""The encoding of a missing numeric value, which therefore follows the highest values."""


def encode_for_tree(values: FloatArray, categorical: BoolArray) -> FloatArray:
    """Add 1 to level codes, and replace NaN with level 0 or with `MISSING_NUMBER`."""
    encoded_rows = np.add(values, categorical, order="C")
    np.copyto(encoded_rows, np.where(categorical, 0, MISSING_NUMBER), where=np.isnan(values))
    return encoded_rows


class Condition(NamedTuple):
    """The test `low < value <= high` on an encoded column. For a category, `high` is the level."""

    column_index: int
    low: float
    high: float

    def to_text(self, columns: Sequence[Column], has_missing: BoolArray) -> str:
        column = columns[self.column_index]
        if column.is_categorical:
            level = self.high - 1 if self.high else np.nan
            return format_equality(column, level)
        text = format_range(column, self.low, self.high)
        if has_missing[self.column_index] and self.high == np.inf:
            return f"({text} or {column.name} is missing)"
        return text


@dataclass(frozen=True, eq=False)
class MultiwayTree:
    """Arrays indexed by node. A node follows its parent, and the root, 0, is its own parent."""

    parents: IntArray
    branch_values: IntArray
    """The level that leads to each node, or 0 and 1 for the two sides of a threshold."""
    column_indices: IntArray
    """The column that each node tests, or -1 for a leaf."""
    thresholds: FloatArray
    class_counts: IntArray
    categorical: BoolArray
    """Indexed by column."""

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parents]
        for node, parent in enumerate(self.parents[1:].tolist(), 1):
            children[parent].append(node)
        return children

    def is_leaf(self, node: int) -> bool:
        return self.column_indices[node] < 0

    def prune_subtrees(self, confidence: float) -> Self:
        """Replace subtrees with leaves whose pessimistic error is no higher (Quinlan 1993)."""
        leaf_errors = self._estimate_leaf_errors(confidence)
        node_count = len(leaf_errors)
        subtree_errors = [0.0] * node_count
        column_indices = self.column_indices.tolist()
        parents = self.parents.tolist()
        for node in reversed(range(node_count)):
            if column_indices[node] < 0 or leaf_errors[node] <= subtree_errors[node] + 1e-9:
                column_indices[node] = -1
                subtree_errors[node] = leaf_errors[node]
            subtree_errors[parents[node]] += subtree_errors[node]
        is_retained = [True] * node_count
        for node in range(1, node_count):
            is_retained[node] = is_retained[parents[node]] and column_indices[parents[node]] >= 0
        new_indices = np.cumsum(is_retained) - 1
        return replace(
            self,
            parents=new_indices[self.parents[is_retained]],
            branch_values=self.branch_values[is_retained],
            column_indices=np.array(column_indices)[is_retained],
            thresholds=self.thresholds[is_retained],
            class_counts=self.class_counts[is_retained],
        )

    def find_terminal_nodes(self, encoded_rows: FloatArray) -> IntArray:
        """Find each row's leaf, or the node at which its level has no branch."""
        # A branch is looked up by a key that packs its parent and its value.
        key_base = int(self.branch_values.max()) + 2
        branch_keys = (self.parents * key_base + self.branch_values)[1:]
        branch_keys = np.append(branch_keys, np.iinfo(np.int64).max)  # A sentinel.
        key_order = np.argsort(branch_keys)
        nodes = np.zeros(len(encoded_rows), np.int64)
        active_rows = np.flatnonzero(self.column_indices[nodes] >= 0)
        while len(active_rows):
            current_nodes = nodes[active_rows]
            columns = self.column_indices[current_nodes]
            values = encoded_rows[active_rows, columns]
            branch_values = np.where(
                self.categorical[columns],
                values.clip(0, key_base - 1),
                values > self.thresholds[current_nodes],
            )
            row_keys = current_nodes * key_base + branch_values.astype(np.int64)
            branches = key_order[branch_keys.searchsorted(row_keys, sorter=key_order)]
            has_branch = branch_keys[branches] == row_keys
            active_rows = active_rows[has_branch]
            nodes[active_rows] = branches[has_branch] + 1
            active_rows = active_rows[self.column_indices[nodes[active_rows]] >= 0]
        return nodes

    def iter_nodes(self, root: int = 0) -> Iterator[tuple[int, int]]:
        """Yield each node of the subtree at `root` and its depth, in pre-order."""
        stack = [(root, 0)]
        while stack:
            node, depth = stack.pop()
            yield node, depth
            stack += [(child, depth + 1) for child in reversed(self.children[node])]

    def build_condition(self, node: int) -> Condition:
        """Build the condition of the branch that leads to `node`."""
        parent = self.parents[node]
        value = int(self.branch_values[node])
        column_index = int(self.column_indices[parent])
        if self.categorical[column_index]:
            return Condition(column_index, value - 1, value)
        threshold = float(self.thresholds[parent])
        if value:
            return Condition(column_index, threshold, np.inf)
        return Condition(column_index, -np.inf, threshold)

    def build_path(self, node: int) -> list[Condition]:
        """Build the conditions from the root to `node`, intersecting those on the same column."""
        conditions = []
        while node:
            conditions.append(self.build_condition(node))
            node = self.parents[node]
        condition_by_column: dict[int, Condition] = {}
        for condition in reversed(conditions):
            column_index, low, high = condition
            previous = condition_by_column.get(column_index, condition)
            condition_by_column[column_index] = Condition(
                column_index, max(previous.low, low), min(previous.high, high)
            )
        return list(condition_by_column.values())

    def _estimate_leaf_errors(self, confidence: float) -> list[float]:
        """Compute the binomial upper confidence limit of each node's error count as a leaf."""
        row_counts = self.class_counts.sum(axis=1)
        majority_counts = self.class_counts.max(axis=1)
        # The limit is computed once for each distinct pair of counts.
        key_base = row_counts[0] + 1
        keys, key_indices = np.unique(row_counts * key_base + majority_counts, return_inverse=True)
        totals, successes = np.divmod(keys, key_base)
        error_rates = betaincinv(totals - successes + 1, successes, 1 - confidence)
        return (totals * error_rates)[key_indices].tolist()
