"""The cascade model's lattice. Nodes are itemsets, and a link adds one item to its upper node."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sizeup.rules.items import Items, Itemset
from sizeup.rules.search_limits import build_limit_error
from sizeup.utils.arrays import FloatArray, IntArray

BSS_TOLERANCE = 1e-9
_MAX_BATCH_COUNTS = 4_000_000
"""The number of support counts that are in memory at once."""


class Link(NamedTuple):
    """Adding `main_item` to `preconditions` shifts `shifted_attribute` by `bss`."""

    bss: float
    preconditions: Itemset
    main_item: int
    shifted_attribute: int

    @property
    def itemset(self) -> Itemset:
        return (*self.preconditions, self.main_item)


@dataclass(frozen=True, eq=False)
class Lattice:
    """A level-wise search for links. Thresholds are in rows, not fractions."""

    items: Items
    item_attributes: IntArray
    """The attribute of each item, in ascending order."""
    min_count: int
    min_own_bss: float
    """A node is expanded only if its last item has this BSS for that item's own attribute."""
    min_bss: float
    max_length: int | None
    limit: int

    def find_links(self) -> list[Link]:
        """Find the links that reach `min_bss` for the target, or else for any veiled attribute."""
        links: list[Link] = []
        evaluated_count = 0
        nodes = np.empty((1, 0), np.int64)
        while len(nodes) and nodes.shape[1] != self.max_length:
            next_nodes = []
            batch_count = 1 + len(nodes) * len(self.item_attributes) // _MAX_BATCH_COUNTS
            for upper_nodes in np.array_split(nodes, batch_count):
                upper_indices, main_items, own_bss = self._expand_nodes(upper_nodes)
                evaluated_count += len(main_items)
                if evaluated_count > self.limit:
                    remedy = "Raise min_support or threshold, lower max_length"
                    raise build_limit_error("links", self.limit, remedy)
                links += self._iter_strong_links(upper_nodes, upper_indices, main_items)
                lower_nodes = np.column_stack([upper_nodes[upper_indices], main_items])
                is_expandable = own_bss >= self.min_own_bss - BSS_TOLERANCE
                next_nodes.append(np.sort(lower_nodes[is_expandable]))
            nodes = np.unique(np.vstack(next_nodes), axis=0)
        return links

    def compute_bss(
        self, upper_counts: IntArray, lower_counts: IntArray, counted_items: IntArray
    ) -> FloatArray:
        """Compute the BSS of each attribute of `counted_items`, with a row for each link.

        The counts are those of `Items.count_support` for the two nodes of each link.
        """
        upper_fractions = upper_counts[:, 1:] / upper_counts[:, :1]
        differences = lower_counts[:, 1:] / lower_counts[:, :1] - upper_fractions
        return lower_counts[:, :1] / 2 * self._sum_by_attribute(differences**2, counted_items)

    def _sum_by_attribute(self, values: FloatArray, column_items: IntArray) -> FloatArray:
        first_columns = np.flatnonzero(np.diff(self.item_attributes[column_items], prepend=-1))
        return np.add.reduceat(values, first_columns, 1)

    def _expand_nodes(self, upper_nodes: IntArray) -> tuple[IntArray, IntArray, FloatArray]:
        """Return the upper node index, the main item and the own BSS of each frequent link."""
        condition_items = np.setdiff1d(np.arange(len(self.item_attributes)), self.items.targets)
        attributes = self.item_attributes[condition_items]
        counts = self.items.count_support(upper_nodes.tolist(), condition_items.tolist())
        lower_sizes = counts[:, 1:]
        fractions = lower_sizes / counts[:, :1]
        squared_sums = self._sum_by_attribute(fractions**2, condition_items)
        own_bss = lower_sizes / 2 * (1 - 2 * fractions + squared_sums[:, attributes])
        is_attribute_used = (self.item_attributes[upper_nodes][:, :, None] == attributes).any(
            axis=1
        )
        upper_indices, main_items = np.nonzero((lower_sizes >= self.min_count) & ~is_attribute_used)
        return upper_indices, main_items, own_bss[upper_indices, main_items]

    def _iter_strong_links(
        self, upper_nodes: IntArray, upper_indices: IntArray, main_items: IntArray
    ) -> Iterator[Link]:
        """Yield the links that reach `min_bss`, each with the attribute that shifts most."""
        counted_items = np.array(self.items.targets or range(len(self.item_attributes)))
        attributes = np.unique(self.item_attributes[counted_items])
        upper_counts = self.items.count_support(upper_nodes.tolist(), counted_items.tolist())
        batch_count = 1 + len(main_items) * len(counted_items) // _MAX_BATCH_COUNTS
        for batch in np.array_split(np.arange(len(main_items)), batch_count):
            lower_nodes = np.column_stack([upper_nodes[upper_indices[batch]], main_items[batch]])
            lower_counts = self.items.count_support(lower_nodes.tolist(), counted_items.tolist())
            bss = self.compute_bss(upper_counts[upper_indices[batch]], lower_counts, counted_items)
            is_condition = (self.item_attributes[lower_nodes][:, :, None] == attributes).any(axis=1)
            bss[is_condition] = -1
            for index in np.flatnonzero(bss.max(axis=1) >= self.min_bss - BSS_TOLERANCE):
                *preconditions, main_item = lower_nodes[index].tolist()
                best = bss[index].argmax()
                yield Link(bss[index, best], tuple(preconditions), main_item, int(attributes[best]))
