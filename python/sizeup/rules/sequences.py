"""Sequential patterns (Agrawal and Srikant 1995)."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import cast

import numpy as np
import pandas as pd
from scipy import sparse

from sizeup.io.table_reader import read
from sizeup.rules.items import Items, Itemset
from sizeup.rules.long_form import read_long_form
from sizeup.rules.search_limits import build_limit_error, compute_min_count
from sizeup.utils.argument_types import FileLike, FrameLike
from sizeup.utils.arrays import IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError
from sizeup.utils.validation import check_count, check_optional_count

_DEFAULT_PATTERN_LIMIT = 20_000

type Pattern = tuple[Itemset, ...]
type _Basket = Iterable[Hashable]


@entry_point
def sequential_patterns(
    sequences: FileLike | FrameLike,
    min_support: float = 0.05,
    *,
    long: tuple[str, str, str] | None = None,
    max_length: int | None = None,
    maximal: bool = False,
    limit: int = _DEFAULT_PATTERN_LIMIT,
) -> pd.DataFrame:
    """Find the sequences of itemsets that many customers bought in that order.

    Parameters
    ----------
    sequences : iterable, frame or file
        For each customer, a list of baskets in chronological order; or with `long`, a table.
    min_support : float, default=0.05
        The minimum fraction of the customers; above 1, their minimum number.
    long : (str, str, str), default=None
        The customer, time and item columns of the table.
    max_length : int, default=None
        The maximum number of items in a pattern.
    maximal : bool, default=False
        Whether to retain only the patterns that no other contains.
    limit : int, default=20_000
        The maximum number of patterns.

    Returns
    -------
    patterns : pandas.DataFrame
        Each `pattern`, a tuple of sorted tuples, with its `count` and `support`, the most frequent
        first.

    Raises
    ------
    InputError
        If the search exceeds `limit`.
    """
    check_optional_count("max_length", max_length)
    check_count("limit", limit, 1)
    try:
        if long is None:
            customers = [list(baskets) for baskets in cast(Iterable[Iterable[_Basket]], sequences)]
        else:
            customers = _read_customers(sequences, long)
    except TypeError as error:
        raise InputError(f"sequences must be a list of lists of baskets: {error}.") from error
    items = Items.from_baskets(basket for baskets in customers for basket in baskets)
    basket_customers = np.repeat(np.arange(len(customers)), list(map(len, customers)))
    search = _PatternSearch(items, basket_customers, compute_min_count(min_support, len(customers)))

    supports: dict[Pattern, int] = {}
    for pattern, support in search.iter_patterns(max_length):
        supports[pattern] = support
        if len(supports) > limit:
            raise build_limit_error("patterns", limit, "Raise min_support, lower max_length")
    retained_patterns = set(supports)
    if maximal:
        retained_patterns.difference_update(*map(_iter_subpatterns, supports))

    patterns = sorted(retained_patterns, key=lambda pattern: (-supports[pattern], pattern))
    named_patterns = [tuple(map(items.get_names, pattern)) for pattern in patterns]
    counts = np.array([supports[pattern] for pattern in patterns], np.int64)
    return pd.DataFrame(
        {
            "pattern": pd.Series(named_patterns, dtype=object),
            "count": counts,
            "support": counts / max(len(customers), 1),
        }
    )


def _read_customers(
    source: FileLike | FrameLike, column_names: Sequence[str]
) -> list[list[_Basket]]:
    """Group a long-form table into each customer's baskets, in chronological order."""
    frame = read_long_form(source, column_names, {}).set_axis(["customer", "time", "item"], axis=1)
    if pd.api.types.is_string_dtype(frame["time"]):
        frame["time"] = read(frame[["time"]], types={"time": "date"}).values[:, 0]
    if frame["time"].isna().any():
        raise InputError("Each time must be a number or a date.")
    baskets = frame.groupby(["customer", "time"])["item"].agg(list)
    return baskets.groupby(level=0).agg(list).tolist()


def _iter_subpatterns(pattern: Pattern) -> Iterator[Pattern]:
    """Yield `pattern` without each of its items in turn."""
    for index, itemset in enumerate(pattern):
        prefix = pattern[:index]
        suffix = pattern[index + 1 :]
        for item in itemset:
            remainder = tuple(other for other in itemset if other != item)
            yield (*prefix, remainder, *suffix) if remainder else prefix + suffix


class _PatternSearch:
    """A depth-first search that tracks the sorted indices of the baskets that end a pattern."""

    def __init__(self, items: Items, basket_customers: IntArray, min_count: int) -> None:
        self._basket_customers = basket_customers
        self._min_count = min_count
        # For each basket, the index after the last basket of its customer.
        self._customer_ends = np.searchsorted(basket_customers, basket_customers, "right")
        self._frequent_items = np.flatnonzero(items.supports >= min_count)
        item_baskets = [
            np.flatnonzero(items.baskets.compute_support_mask([item]))
            for item in self._frequent_items.tolist()
        ]
        indptr = np.cumsum([0, *map(len, item_baskets)])
        indices = np.concatenate([[], *item_baskets]).astype(int)
        data = np.ones(len(indices), bool)
        shape = len(items), len(item_baskets)
        self._incidence = sparse.csc_array((data, indices, indptr), shape).tocsr()

    def iter_patterns(self, max_length: int | None) -> Iterator[tuple[Pattern, int]]:
        """Yield each frequent pattern and its number of customers."""
        stack: list[tuple[Pattern, IntArray]] = [((), np.arange(len(self._basket_customers)))]
        while stack:
            for pattern, support, end_baskets in self._iter_extensions(*stack.pop()):
                yield pattern, support
                if sum(map(len, pattern)) != max_length:
                    stack.append((pattern, end_baskets))

    def _iter_extensions(
        self, pattern: Pattern, end_baskets: IntArray
    ) -> Iterator[tuple[Pattern, int, IntArray]]:
        """Extend `pattern` by an item in a new itemset, and then by one in its last itemset."""
        later_baskets = self._find_later_baskets(end_baskets) if pattern else end_baskets
        for item, support, baskets in self._iter_frequent_items(later_baskets, 0):
            yield (*pattern, (item,)), support, baskets
        if pattern:
            *prefix, itemset = pattern
            for item, support, baskets in self._iter_frequent_items(end_baskets, itemset[-1] + 1):
                yield (*prefix, (*itemset, item)), support, baskets

    def _find_later_baskets(self, baskets: IntArray) -> IntArray:
        """Find all the baskets that follow each customer's first one in `baskets`."""
        first_baskets = baskets[np.diff(self._basket_customers[baskets], prepend=-1) > 0]
        counts = self._customer_ends[first_baskets] - first_baskets - 1
        output_starts = counts.cumsum() - counts
        return np.arange(counts.sum()) + np.repeat(first_baskets + 1 - output_starts, counts)

    def _iter_frequent_items(
        self, baskets: IntArray, min_item: int
    ) -> Iterator[tuple[int, int, IntArray]]:
        """Yield each frequent item of `baskets` from `min_item` on, its support and baskets."""
        incidence = self._incidence[baskets].tocsc()
        column_count = incidence.shape[1]
        entry_baskets = baskets[incidence.indices]
        entry_columns = np.repeat(np.arange(column_count), np.diff(incidence.indptr))
        is_new_customer = np.diff(self._basket_customers[entry_baskets], prepend=-1) != 0
        is_new_column = np.diff(entry_columns, prepend=-1) != 0
        counts = np.bincount(entry_columns[is_new_customer | is_new_column], minlength=column_count)
        is_selected = (counts >= self._min_count) & (self._frequent_items >= min_item)
        for column in np.flatnonzero(is_selected):
            start, end = incidence.indptr[column : column + 2]
            yield int(self._frequent_items[column]), int(counts[column]), entry_baskets[start:end]
