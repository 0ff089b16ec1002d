"""Frequent itemsets and association rules (Agrawal and Srikant 1994)."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from decimal import ROUND_DOWN, Context
from itertools import combinations, islice
from typing import Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sizeup.rules.discretisation import DiscretisationOptionsWithY
from sizeup.rules.interest import RuleSides, select_interesting_rules
from sizeup.rules.items import Items, Itemset, Taxonomy
from sizeup.rules.rule import Rules
from sizeup.rules.search_limits import build_limit_error, compute_min_count
from sizeup.rules.transactions import TransactionsLike, resolve_items
from sizeup.utils.argument_types import FrameLike
from sizeup.utils.arrays import IntArray
from sizeup.utils.entry_points import entry_point
from sizeup.utils.formatting import format_count, quote
from sizeup.utils.parallel import resolve_thread_count
from sizeup.utils.validation import check_count, check_number, check_optional_count

_DEFAULT_ITEMSET_LIMIT = 5_000_000
_DEFAULT_RULE_LIMIT = 200_000


@entry_point
def frequent_itemsets(
    transactions: TransactionsLike,
    min_support: float = 0.01,
    *,
    max_length: int | None = None,
    limit: int = _DEFAULT_ITEMSET_LIMIT,
    n_jobs: int | None = None,
    target: Hashable | None = None,
    task: str | None = None,
    baskets: bool | None = None,
    long: Sequence[str] | None = None,
    taxonomy: Taxonomy | None = None,
    context: FrameLike | None = None,
    max_support: float = 0,
    **options: Unpack[DiscretisationOptionsWithY],
) -> pd.DataFrame:
    """Find the itemsets that reach a minimum support.

    Parameters
    ----------
    transactions : iterable, frame, array, sparse matrix, file or Table
        Lists of items, which a frame or a file may pad to one length; a matrix of booleans or of
        0 and 1, with a column for each item; or a table.
    min_support : float, default=0.01
        The minimum fraction of the transactions; above 1, their minimum number.
    max_length : int, default=None
        The maximum number of items in an itemset.
    limit : int, default=5_000_000
        The maximum number of itemsets.
    n_jobs : int, default=None
        The number of threads. If None, `OMP_NUM_THREADS` or the number of cores.
    target, task : default=None
        For a table, as in `sizeup.read`. For baskets, `target` is an item.
    baskets : bool, default=None
        Whether `transactions` holds baskets or is a table. If None, it is detected.
    long : (str, str), default=None
        For a table with a row for each item of each basket: the basket and the item column.
    taxonomy : mapping, default=None
        Each item's parent, or list of parents.
    context : frame, default=None
        Virtual items: a row for each basket, such as its weekday. Rows are matched to baskets by
        index if possible, and otherwise in order of appearance.
    max_support : float, default=0
        In a table, adjacent bins are merged into items up to this fraction of the rows.
    **options
        Passed to `discretise`: `bins`, `cuts`, `max_columns` and the read options.

    Returns
    -------
    itemsets : pandas.DataFrame
        Each `itemset`, a sorted tuple, with its `count` and `support`, the most frequent first.

    Raises
    ------
    InputError
        If the search exceeds `limit`.
    """
    items = resolve_items(
        transactions,
        target=target,
        task=task,
        baskets=baskets,
        long=long,
        taxonomy=taxonomy,
        context=context,
        max_support=max_support,
        **options,
    )
    itemsets, counts = _mine_itemsets(items, items.names, min_support, max_length, limit, n_jobs)
    columns = {
        "itemset": pd.Series(itemsets, dtype=object, copy=False),
        "count": counts,
        "support": counts / max(len(items), 1),
    }
    return pd.DataFrame(columns, copy=False)


@entry_point
def association_rules(
    transactions: TransactionsLike,
    min_support: float = 0.01,
    min_confidence: float = 0.6,
    *,
    max_length: int | None = None,
    max_then: int | None = None,
    interest: float | None = None,
    improvement: float | None = None,
    limit: int = _DEFAULT_RULE_LIMIT,
    n_jobs: int | None = None,
    target: Hashable | None = None,
    task: str | None = None,
    baskets: bool | None = None,
    long: Sequence[str] | None = None,
    taxonomy: Taxonomy | None = None,
    context: FrameLike | None = None,
    max_support: float = 0,
    **options: Unpack[DiscretisationOptionsWithY],
) -> Rules:
    """Find the rules within the frequent itemsets that reach a minimum confidence.

    Parameters
    ----------
    transactions, min_support, max_length, n_jobs
        As in `frequent_itemsets`.
    min_confidence : float, default=0.6
        Of the transactions with a rule's conditions, the minimum fraction with its conclusion.
    max_then : int, default=None
        The maximum number of items in a conclusion.
    interest : float, default=None
        With a taxonomy or merged bins, retain a rule only if its support or confidence is at least
        this multiple of the value that is expected from its more general forms.
    improvement : float, default=None
        Retain a rule only if its confidence exceeds, by more than this, that of every rule with a
        proper subset of its conditions, including the empty set.
    limit : int, default=200_000
        The maximum number of itemsets, and of rules.
    target : default=None
        The column, or for baskets the item, to which conclusions are restricted.
    task, baskets, long, taxonomy, context, max_support, **options
        As in `frequent_itemsets`.

    Returns
    -------
    rules : Rules
        In descending order of confidence.

    Raises
    ------
    InputError
        If the search exceeds `limit`.
    """
    check_number("min_confidence", min_confidence, 0, 1)
    check_optional_count("max_then", max_then)
    check_number("interest", interest or 0, 0)
    check_number("improvement", improvement or 0, 0)
    items = resolve_items(
        transactions,
        target=target,
        task=task,
        baskets=baskets,
        long=long,
        taxonomy=taxonomy,
        context=context,
        max_support=max_support,
        **options,
    )
    item_indices = range(len(items.names))
    itemsets, counts = _mine_itemsets(items, item_indices, min_support, max_length, limit, n_jobs)
    supports: dict[Itemset, int] = dict(zip(itemsets, counts.tolist(), strict=True))
    supports[()] = len(items)

    candidates = _iter_confident_rules(supports, min_confidence, max_then, set(items.targets))
    if improvement is not None:
        candidates = (
            sides
            for sides in candidates
            if _compute_improvement(sides, supports) > improvement + 1e-12
        )
    selected_sides = list(islice(candidates, limit + 1))
    if len(selected_sides) > limit:
        remedy = "Raise min_support or min_confidence, lower max_length"
        raise build_limit_error("rules", limit, remedy)
    if interest is not None:
        selected_sides = select_interesting_rules(selected_sides, supports, items, interest)

    rules = []
    for conditions, conclusion in sorted(selected_sides):
        joint_support = supports[_merge_itemsets(conditions, conclusion)]
        totals = joint_support, supports[conditions], supports[conclusion]
        rules.append(items.build_rule(conditions, conclusion, totals))
    rules.sort(key=lambda rule: (-rule.accuracy, -rule.contingency_table.both))
    findings = [] if len(itemsets) else _describe_unreached_support(items, min_support)
    return Rules(rules, "Association rules", findings, items.notes)


def _mine_itemsets(
    items: Items,
    names: Sequence[Hashable],
    min_support: float,
    max_length: int | None,
    limit: int,
    n_jobs: int | None,
) -> tuple[NDArray[np.object_], IntArray]:
    """Return the frequent itemsets, as tuples of `names`, and their counts."""
    check_optional_count("max_length", max_length)
    check_count("limit", limit, 1)
    bounds = compute_min_count(min_support, len(items)), max_length or len(names), limit
    result = items.baskets.find_frequent_itemsets(
        names, bounds, items.list_exclusive_pairs(), resolve_thread_count(n_jobs)
    )
    if result is None:
        raise build_limit_error("itemsets", limit, "Raise min_support, lower max_length")
    return result


def _describe_unreached_support(items: Items, min_support: float) -> list[str]:
    """Return a finding with the highest support of any item, if there is an item."""
    if not items.names:
        return []
    item = int(items.supports.argmax())
    count = int(items.supports[item])
    # Rounded down, so that the value is reached if it is passed as min_support.
    support = Context(prec=3, rounding=ROUND_DOWN).divide(count, len(items))
    return [
        f"No itemset reaches min_support={min_support}. The highest support is {support:f} "
        f"({count:,} of {format_count(len(items), 'row')}), that of {quote(items.names[item])}."
    ]


def _merge_itemsets(first: Itemset, second: Itemset) -> Itemset:
    return tuple(sorted(first + second))


def _iter_confident_rules(
    supports: Mapping[Itemset, int],
    min_confidence: float,
    max_conclusion_length: int | None,
    target_items: set[int],
) -> Iterator[RuleSides]:
    """Extend conclusions level-wise: moving an item to one never increases the confidence."""
    for itemset, support in supports.items():
        conclusions: list[Itemset] = [
            (item,) for item in itemset if not target_items or item in target_items
        ]
        while conclusions and len(conclusions[0]) < len(itemset):
            confident_conclusions = []
            for conclusion in conclusions:
                conditions = tuple(item for item in itemset if item not in conclusion)
                if support >= min_confidence * supports[conditions] - 1e-9:
                    confident_conclusions.append(conclusion)
                    yield conditions, conclusion
            if len(conclusions[0]) == max_conclusion_length:
                break
            conclusions = [
                first + second[-1:]
                for first, second in combinations(confident_conclusions, 2)
                if first[:-1] == second[:-1]
            ]


def _compute_improvement(sides: RuleSides, supports: Mapping[Itemset, int]) -> float:
    """Subtract the best confidence of any subset of the conditions (Bayardo et al. 1999)."""
    conditions, conclusion = sides
    *subset_confidences, confidence = (
        supports[_merge_itemsets(subset, conclusion)] / supports[subset]
        for size in range(len(conditions) + 1)
        for subset in combinations(conditions, size)
    )
    return confidence - max(subset_confidences)
