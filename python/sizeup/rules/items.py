"""Rows encoded as sets of items, for the support-counting kernel."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import combinations
from typing import Any, Self, SupportsInt

import numpy as np
import pandas as pd

from sizeup import _core
from sizeup.data.notes import Note
from sizeup.rules.discretisation import Attribute, DiscretisedTable
from sizeup.rules.formatting import format_range
from sizeup.rules.rule import ContingencyTable, Rule
from sizeup.utils.arrays import BoolArray, IntArray
from sizeup.utils.errors import InputError
from sizeup.utils.formatting import quote
from sizeup.utils.parallel import resolve_thread_count

type Itemset = tuple[int, ...]
type Taxonomy = Mapping[str, object] | Mapping[int, object] | Mapping[Hashable, object]
"""Each item's parent, or its list of parents."""
type _CodeRange = tuple[int, int]
"""The first and the last code of adjacent bins."""


@dataclass(frozen=True, eq=False)
class Items:
    """Transactions whose items are indices into `names`. Its length is the number of rows."""

    names: list[Hashable]
    baskets: _core.Baskets
    index: pd.Index
    attributes: IntArray | None = None
    """For a table, the attribute index of each item."""
    ancestors: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """The more general items that each item implies."""
    targets: Sequence[int] = ()
    """The items that a conclusion may contain. If empty, it may contain any."""
    notes: Sequence[Note] = ()

    def __len__(self) -> int:
        return len(self.baskets)

    @classmethod
    def from_baskets(
        cls, baskets: Iterable[Iterable[Hashable]], taxonomy: Taxonomy | None = None
    ) -> Self:
        """Encode lists of items. With a `taxonomy`, add the ancestors of each basket's items."""
        index = baskets.index if isinstance(baskets, pd.Series) else None
        ancestor_names = _find_ancestors(taxonomy or {})
        try:
            if ancestor_names:
                baskets = [_add_ancestors(basket, ancestor_names) for basket in baskets]
            encoded_baskets, names = _core.Baskets.from_iterables(baskets, _sort_item_names)
        except TypeError as error:
            raise InputError(f"Expected baskets of names or numbers: {error}.") from error
        item_by_name = {name: item for item, name in enumerate(names)} if ancestor_names else {}
        ancestors = {
            item_by_name[name]: [item_by_name[ancestor] for ancestor in lineage]
            for name, lineage in ancestor_names.items()
            if name in item_by_name
        }
        if index is None:
            index = pd.RangeIndex(len(encoded_baskets))
        return cls(names, encoded_baskets, index, ancestors=ancestors)

    @classmethod
    def from_indicators(cls, indicators: pd.DataFrame) -> Self:
        """Encode a boolean frame that has a column for each item."""
        item_count = indicators.shape[1]
        padded_items = np.where(
            indicators.to_numpy(bool), np.arange(item_count, dtype=np.int32), -1
        )
        baskets = _core.Baskets(np.ascontiguousarray(padded_items, np.int32), item_count)
        return cls(list(indicators.columns.tolist()), baskets, indicators.index)

    @classmethod
    def from_table(cls, table: DiscretisedTable, max_merged_count: int = 0) -> Self:
        """Encode each value of each attribute as an item.

        Adjacent bins that together have at most `max_merged_count` rows are an item too.
        """
        names: list[Hashable] = []
        item_columns = []
        item_attributes: list[int] = []
        ancestors: dict[int, list[int]] = {}
        targets = range(0)
        for attribute_index, attribute in enumerate(table.all_attributes):
            is_target = attribute is table.target
            first_item = len(names)
            item_columns.append(attribute.codes + first_item)
            names += attribute.texts
            merged_bins = {} if is_target else _merge_adjacent_bins(attribute, max_merged_count)
            for (low, high), text in merged_bins.items():
                is_in_range = (low <= attribute.codes) & (attribute.codes <= high)
                item_columns.append(np.where(is_in_range, len(names), -1).astype(np.int32))
                names.append(text)
            if merged_bins:
                single_bins = [(code, code) for code in range(len(attribute.texts))]
                ancestors |= _find_enclosing_ranges([*single_bins, *merged_bins], first_item)
            item_attributes += [attribute_index] * (len(names) - first_item)
            if is_target:
                targets = range(first_item, len(names))
        baskets = _core.Baskets(np.stack(item_columns, axis=1, dtype=np.int32), len(names))
        attributes = np.array(item_attributes)
        return cls(names, baskets, table.index, attributes, ancestors, targets, table.notes)

    @cached_property
    def supports(self) -> IntArray:
        """The number of rows that contain each item."""
        return self.count_support([(item,) for item in range(len(self.names))])[:, 0]

    def list_exclusive_pairs(self) -> list[tuple[int, int]]:
        """List the pairs that no itemset may contain: an item and its ancestor, or two ranges."""
        if self.attributes is None:
            return [
                (item, ancestor)
                for item, ancestors in self.ancestors.items()
                for ancestor in ancestors
            ]
        attributes = self.attributes
        return [
            (first, second)
            for first, second in combinations(self.ancestors, 2)
            if attributes[first] == attributes[second]
        ]

    def count_support(
        self,
        itemsets: Sequence[Sequence[int]],
        extra_items: Sequence[int] = (),
        row_mask: BoolArray | None = None,
    ) -> IntArray:
        """Count the support of each itemset (column 0), and its support with each extra item."""
        return self.baskets.count_support(itemsets, extra_items, row_mask, resolve_thread_count())

    def get_names(self, itemset: Iterable[int]) -> tuple[Hashable, ...]:
        return tuple(self.names[item] for item in itemset)

    def build_rule(
        self,
        conditions: Itemset,
        conclusion: Itemset,
        totals: tuple[SupportsInt, SupportsInt, SupportsInt],
        details: Mapping[str, object] | None = None,
        text: str = "",
    ) -> Rule:
        """Build a rule. `totals` are the supports of both sides, `conditions` and `conclusion`."""
        return Rule(
            self.get_names(conditions),
            self.get_names(conclusion),
            ContingencyTable.from_totals(*totals, len(self)),
            partial(self._find_supporting_rows, conditions + conclusion),
            details or {},
            text,
        )

    def _find_supporting_rows(self, itemset: Itemset) -> pd.Index:
        return self.index[self.baskets.compute_support_mask(itemset)]


def _sort_item_names(names: list[Any]) -> list[Any]:
    """Remove missing values, and sort so that the item order is independent of the basket order."""
    present_names = [
        name for name in names if type(name) in (str, int) or pd.isna(name) is not True
    ]
    try:
        return sorted(present_names)
    except TypeError:
        return sorted(present_names, key=repr)


def _find_ancestors(taxonomy: Mapping[Any, object]) -> dict[Hashable, list[Hashable]]:
    """Compute the transitive closure of the taxonomy, breadth first."""
    ancestors = {}
    for name in taxonomy:
        lineage = [name]
        for member in lineage:
            entry = taxonomy.get(member, [])
            parents = list(entry) if isinstance(entry, list | set) else [entry]
            if name in parents:
                raise InputError(f"In the taxonomy, {quote(name)} is its own ancestor.")
            lineage += [parent for parent in parents if parent not in lineage]
        ancestors[name] = lineage[1:]
    return ancestors


def _add_ancestors(
    basket: Iterable[Hashable], ancestors: Mapping[Hashable, list[Hashable]]
) -> Iterable[Hashable]:
    if isinstance(basket, str):  # Unchanged, so that the kernel rejects it.
        return basket
    return [*basket, *(ancestor for name in basket for ancestor in ancestors.get(name, ()))]


def _merge_adjacent_bins(attribute: Attribute, max_count: int) -> dict[_CodeRange, str]:
    """Return the text of each union of some, but not all, bins with at most `max_count` rows."""
    if attribute.edges is None or not max_count:
        return {}
    edges = attribute.edges
    bin_count = len(edges) - 1
    bin_sizes = np.bincount(attribute.codes, minlength=len(attribute.texts))
    return {
        (low, high): format_range(attribute.column, edges[low], edges[high + 1])
        for low, high in combinations(range(bin_count), 2)
        if high - low + 1 < bin_count and bin_sizes[low : high + 1].sum() <= max_count
    }


def _find_enclosing_ranges(ranges: list[_CodeRange], first_item: int) -> dict[int, list[int]]:
    """Map the item of each range to those of the other ranges that contain it."""
    range_by_item = dict(enumerate(ranges, first_item))
    return {
        item: [
            other
            for other, (other_low, other_high) in range_by_item.items()
            if other != item and other_low <= low <= high <= other_high
        ]
        for item, (low, high) in range_by_item.items()
    }
