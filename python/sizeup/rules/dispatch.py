"""`find_rules`: runs any of the rule learners with defaults that give a short list."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from sizeup.io.read_options import ReadOptions, TableLike
from sizeup.io.table_reader import resolve_table
from sizeup.rules.associations import association_rules
from sizeup.rules.cascade_model import DEFAULT_LINK_LIMIT, cascade
from sizeup.rules.discretisation import (
    DEFAULT_BIN_COUNT,
    Cuts,
    DiscretisationOptions,
    TableOptions,
    discretise,
)
from sizeup.rules.items import Taxonomy
from sizeup.rules.multiway_tree import encode_for_tree
from sizeup.rules.roughsets import RoughSet
from sizeup.rules.rule import Rules
from sizeup.rules.search_limits import compute_min_count
from sizeup.rules.transactions import TransactionsLike, resolve_items
from sizeup.rules.tree import RuleTreeClassifier
from sizeup.utils.argument_types import FrameLike, VectorLike
from sizeup.utils.entry_points import entry_point
from sizeup.utils.errors import InputError, build_unknown_name_error
from sizeup.utils.formatting import format_count, quote_list
from sizeup.utils.validation import check_optional_count

DEFAULT_RULE_COUNT = 15
_MIN_ROW_COUNT = 2
_MAX_COLUMN_COUNT = 50
"""The conjunctions of three conditions on this many columns stay within the search limits."""
_MAX_CASCADE_COLUMN_COUNT = 200
"""Higher, because the cascade model prunes its lattice."""
_ROUGH_SET_CONFIDENCES = (1, 0.9, 0.8, 0.7, 0.6)
_MAX_COVERING_CANDIDATES = 2000
_MAX_OVERLAP_FRACTION = 0.8


class MethodOptions(DiscretisationOptions, total=False):
    """The options of `discretise`, and those that only `association_rules` takes."""

    baskets: bool | None
    long: Sequence[str] | None
    taxonomy: Taxonomy | None
    context: FrameLike | None
    max_support: float


@entry_point
def find_rules(
    source: TransactionsLike,
    method: str = "tree",
    *,
    y: VectorLike | str | None = None,
    target: Hashable | None = None,
    task: str | None = None,
    top: int | None = DEFAULT_RULE_COUNT,
    sort: str | None = None,
    min_support: float | None = None,
    min_confidence: float | None = None,
    max_length: int | None = None,
    limit: int | None = None,
    interest: float | None = None,
    **options: Unpack[MethodOptions],
) -> Rules:
    """Find a short list of rules about a table, or about baskets.

    Parameters
    ----------
    source : Table or any source of `sizeup.read`
        For "association", also any form of baskets.
    method : {"tree", "roughset", "association", "cascade"}, default="tree"
        The rule learner.
    y, target, task : default=None
        As in `sizeup.read`. For baskets, `target` is an item.
    top : int or None, default=15
        The maximum number of rules. None retains all.
    sort : str, default=None
        The metric to sort by. If None, the method's own order is used.
    min_support, min_confidence, max_length, limit : default=None
        As in `association_rules`. None selects the method's default. "tree" takes no `limit`.
    interest : float, default=None
        As in `association_rules`, and only for "association".
    **options
        `bins`, `cuts` and (except for "tree") `max_columns`, as in `discretise`; the options of
        `sizeup.read`; and for "association" the basket options of `frequent_itemsets`.

    Returns
    -------
    rules : Rules
    """
    if method not in METHODS:
        raise build_unknown_name_error("method", method, METHODS)
    check_optional_count("top", top)
    arguments = {
        "y": y,
        "target": target,
        "task": task,
        "min_support": min_support,
        "min_confidence": min_confidence,
        "max_length": max_length,
        "limit": limit,
        "interest": interest,
        **options,
    }
    user_arguments = {name: value for name, value in arguments.items() if value is not None}
    return truncate_rules(METHODS[method](source, **user_arguments), top, sort)


def truncate_rules(rules: Rules, top: int | None, sort: str | None) -> Rules:
    """Sort by the metric `sort`, and retain the first `top` rules with a finding that says so."""
    if sort:
        rules = rules.sort(sort)
    if top is None or len(rules) <= top:
        return rules
    finding = (
        f"These are the first {top:,} of {format_count(len(rules), 'rule')}; "
        "top (--top) sets how many."
    )
    return replace(rules[:top], findings=[*rules.findings, finding])


def _find_tree_rules(
    source: TableLike,
    *,
    y: VectorLike | str | None = None,
    target: str | int | None = None,
    task: str | None = None,
    min_support: float = 0.02,
    min_confidence: float = 0,
    max_length: int = 4,
    bins: int = DEFAULT_BIN_COUNT,
    cuts: Cuts | None = None,
    **read_options: Unpack[ReadOptions],
) -> Rules:
    """Fit a tree to the discretised target, and return a rule for each leaf."""
    if unexpected_options := sorted(read_options.keys() & {"limit", "max_columns"}):
        raise InputError(f"method='tree' takes no {unexpected_options[0]}.")
    table = resolve_table(source, y, target=target, task=task, **read_options)
    discretised = discretise(table, bins=bins, cuts=cuts)
    target_attribute = discretised.require_target()
    used_codes, labels = np.unique(target_attribute.codes, return_inverse=True)

    min_samples_leaf = max(_MIN_ROW_COUNT, compute_min_count(min_support, table.n_rows))
    tree = RuleTreeClassifier("gain", max_depth=max_length, min_samples_leaf=min_samples_leaf)
    tree.classes_ = np.array(target_attribute.texts)[used_codes]
    tree.feature_names_in_ = np.array([column.name for column in table.schema.columns], object)
    tree.fit_table(table, labels, tree.classes_.tolist())
    encoded_rows = encode_for_tree(table.values, table.schema.categorical)
    rules = tree.extract_rules(encoded_rows, labels, table.index)

    accuracy = sum(rule.contingency_table.both for rule in rules) / table.n_rows
    majority_fraction = np.bincount(labels).max() / table.n_rows
    finding = (
        f"The tree's accuracy on its training rows is {accuracy:.0%}; "
        f"the majority class has {majority_fraction:.0%}."
    )
    rules = replace(rules, findings=[finding], notes=discretised.notes)
    return rules.where(confidence=min_confidence).sort("wracc")


def _find_rough_set_rules(
    source: TableLike,
    *,
    min_support: float = 0.02,
    min_confidence: float | None = None,
    max_length: int = 3,
    limit: int = 2_000_000,
    **options: Unpack[TableOptions],
) -> Rules:
    """Lower the confidence from 1, unless it is given, until the rules cover half of the rows."""
    options.setdefault("max_distinct_values", 5)
    options.setdefault("max_columns", _MAX_COLUMN_COUNT)
    table = discretise(source, **options)
    row_labels = table.index
    # Labels may repeat, so the search identifies rows by position.
    table = replace(table, index=pd.RangeIndex(len(row_labels)))

    rough_set = RoughSet(table)
    reduct = sorted(rough_set.reducts(greedy=True)[0])
    reduct_finding = (
        f"The columns determine the target in {rough_set.dependency():.0%} of the rows, and so "
        f"does a reduct of {format_count(len(reduct), 'column')}: {quote_list(reduct, 12)}."
    )

    majority_fraction = np.bincount(table.require_target().codes).max() / len(row_labels)
    min_lift = 1.05 if majority_fraction < 0.9 else 1
    confidences = _ROUGH_SET_CONFIDENCES if min_confidence is None else (min_confidence,)
    for confidence in confidences:
        if not confidence > 0.5:
            raise InputError(
                f"method='roughset' requires min_confidence above 0.5, not {confidence}."
            )
        candidates = RoughSet(table, beta=1 - confidence).rules(min_support, max_length, limit)
        candidates = candidates.where(lift=min_lift).sort("wracc")
        rules, covered_fraction = _select_covering_rules(candidates, row_labels)
        if covered_fraction >= 0.5:
            break
    coverage_finding = (
        f"Rules of confidence {confidence:.0%} or more hold for {covered_fraction:.0%} of the rows."
    )
    return replace(rules, findings=[reduct_finding, coverage_finding])


def _select_covering_rules(candidates: Rules, row_labels: pd.Index) -> tuple[Rules, float]:
    """Select rules in order, skipping those whose rows mostly support an earlier selected rule.

    The `rows` of a candidate are positions, and those of a selected rule are `row_labels`. Also
    return the fraction of the rows that support a selected rule.
    """
    covered_mask = np.zeros(len(row_labels), bool)
    selected_rules = []
    for rule in candidates.rules[:_MAX_COVERING_CANDIDATES]:
        row_indices = rule.rows.to_numpy()
        if covered_mask[row_indices].mean() <= _MAX_OVERLAP_FRACTION:
            covered_mask[row_indices] = True
            selected_rules.append(replace(rule, _find_rows=partial(row_labels.take, row_indices)))
    return replace(candidates, rules=selected_rules), float(covered_mask.mean())


def _find_association_rules(
    source: TransactionsLike,
    *,
    min_support: float | None = None,
    min_confidence: float = 0.5,
    max_length: int = 3,
    limit: int = 1_000_000,
    interest: float | None = None,
    **options: Unpack[MethodOptions],
) -> Rules:
    """Halve the support, unless it is given, until there are enough rules."""
    options.setdefault("max_columns", _MAX_COLUMN_COUNT)
    items = resolve_items(source, **options)
    supports = _list_decreasing_supports(len(items)) if min_support is None else [min_support]
    for support in supports:
        candidates = association_rules(
            items,
            support,
            min_confidence,
            max_length=max_length,
            max_then=1,
            interest=interest,
            improvement=0.05,
            limit=limit,
        )
        rules = _select_best_rule_per_itemset(candidates)
        if len(rules) >= DEFAULT_RULE_COUNT:
            break
    if not rules:
        return rules
    min_rows = format_count(compute_min_count(support, len(items)), "row")
    finding = f"Each holds in {min_rows} or more, and is more accurate than any simpler rule."
    return replace(rules, findings=[finding])


def _list_decreasing_supports(row_count: int) -> Iterable[float]:
    """List the distinct counts for 20% of the rows, 10%, 5% and so on."""
    counts = (compute_min_count(0.2 / 2**step, row_count) for step in range(9))
    return list(dict.fromkeys(max(_MIN_ROW_COUNT, count) for count in counts))


def _select_best_rule_per_itemset(rules: Rules) -> Rules:
    """Retain the rule with the highest phi coefficient of each itemset, and sort by phi."""
    ascending_rules = reversed(rules.sort("phi").rules)
    best_rules = {frozenset(rule.conditions + rule.then): rule for rule in ascending_rules}
    return replace(rules, rules=list(best_rules.values())).sort("phi")


def _find_cascade_rules(
    source: TableLike,
    *,
    min_support: float = 0.05,
    min_confidence: float = 0,
    max_length: int | None = None,
    limit: int = DEFAULT_LINK_LIMIT,
    **options: Unpack[TableOptions],
) -> Rules:
    """Lower `min_bss` from its strict published value until there is more than one rule."""
    options.setdefault("max_columns", _MAX_CASCADE_COLUMN_COUNT)
    table = discretise(source, **options)
    for divisor in (1, 3, 10):
        rules = cascade(
            table,
            min_support=min_support,
            threshold=0.1,
            min_bss=0.01 / divisor,
            max_length=max_length,
            max_sets=1,
            limit=limit,
        ).rules
        if len(rules) > 1:
            break
    return replace(rules.where(confidence=min_confidence), title="Cascade rules")


METHODS: dict[str, Callable[..., Rules]] = {
    "tree": _find_tree_rules,
    "roughset": _find_rough_set_rules,
    "association": _find_association_rules,
    "cascade": _find_cascade_rules,
}
